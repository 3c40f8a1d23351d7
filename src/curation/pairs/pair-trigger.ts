import { InputError, WorkError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { CHECKERS, type Checker } from "../../dataset/triggers/triggers.ts";
import type { Outcome } from "../../verify/outcome.ts";
import { isSafetyError } from "../../verify/verdict.ts";
import { openVerifier } from "../../verify/verifier.ts";

/** A program, and its entry in `triggers.json` but for the fields that choose a file and samples. */
export interface PairTrigger {
  readonly text: string;
  readonly facts: Readonly<{ checker: Checker; error_code?: string; shows?: string; origin?: string }>;
}

type Twins = Readonly<Record<"vulnerable" | "fixed", readonly SourceEntry[]>>;

/** Finds the checker under which the program in `file` tells the twins apart, and throws if there is none. */
export async function tryTrigger(file: string, text: string, twins: Twins, work: WorkOptions): Promise<PairTrigger> {
  const verifier = await openVerifier({ reporter: work.reporter, signal: work.signal });
  const run = async (files: readonly SourceEntry[], checker: Checker): Promise<Outcome> => {
    const program = { text, checker, features: [], flags: [], edition: "2021", level: "crate", isTrusted: true };
    const [outcome] = await verifier.runPrograms({ crateFolder: "samples/draft", files, support: [] }, [program]);
    return outcome ?? { kind: "unchecked", cause: "it was not run" };
  };
  try {
    const misses: string[] = [];
    for (const checker of checkersFor(text)) {
      const before = await run(twins.vulnerable, checker);
      if (before.kind === "rejected") {
        throw new InputError(`${file} does not compile with the vulnerable twin: ${before.message}`);
      }
      if (before.kind !== "fault") {
        misses.push(`${checker}: ${before.kind === "clean" ? before.detail : before.cause}`);
        continue;
      }
      const after = await run(twins.fixed, checker);
      if (after.kind === "fault") throw new WorkError(`${file} gives the same on the fixed twin: ${after.fault}.`);
      if (after.kind === "unchecked") throw new WorkError(`Cannot run ${file} on the fixed twin: ${after.cause}`);
      const code = after.kind === "rejected" ? rejectionCode(file, after.codes, work) : undefined;
      return { text, facts: { checker: before.checker, error_code: code } };
    }
    throw new WorkError(`${file} shows no memory fault on the vulnerable twin (${misses.join("; ")}).`);
  } finally {
    await verifier.close();
  }
}

/** A fixed twin is confirmed by errors of safety, and by the one other error that its trigger's entry names. */
function rejectionCode(file: string, codes: readonly string[], { reporter }: WorkOptions): string | undefined {
  const others = codes.filter((code) => !isSafetyError(code));
  if (others.length > 1 || others.includes("")) {
    reporter?.warn(
      `The fixed twin will stay unchecked: it rejects ${file} with ${codes.map((code) => code || "an error without a code").join(", ")}. ` +
        "Write the program so that only what the fix changed fails to compile.",
    );
  }
  return others.find(Boolean) ?? codes.find(Boolean);
}

/** Any change of an API passes the checker "compile", so a program has to ask for it. */
function checkersFor(text: string): Checker[] {
  const named = CHECKERS.find((checker) => new RegExp(`^\\s*//\\s*checker:\\s*${checker}\\b`).test(text));
  return named === undefined ? ["asan", "valgrind"] : [named];
}
