import { isDeepStrictEqual } from "node:util";
import type { SampleSource } from "../../dataset/sample.ts";
import type { Outcome } from "../outcome.ts";
import { STACK_OVERFLOW } from "../reports.ts";
import type { Program } from "../run-programs.ts";
import { dependencyNames, SUBJECT } from "../subject-crate.ts";
import { isSafetyError } from "../verdict.ts";
import type { Verifier } from "../verifier.ts";
import type { ProofFlag } from "./proof-flags.ts";
import type { ProofResult } from "./proof-result.ts";
import { featuresOf, flagsOfText, hasUnsafeCode, refusalOf, withLibraryName } from "./proof-text.ts";

/** A program that nobody has reviewed, and the crate that it is written for. */
export interface Proof {
  readonly text: string;
  readonly source: SampleSource;
  /** What the program calls the crate. The default is "subject". */
  readonly libraryName?: string;
  readonly level?: string;
}

/** The same program, in the names of the sample's twin. */
export type TwinProof = Proof & Readonly<{ sample: string }>;

const NOTHING = { checker: null, report: null, flags: [], twin: null };

export function refused(detail: string): ProofResult {
  return { ...NOTHING, result: "refused", detail };
}

/** Runs a proof under the checkers, and on the twin if it shows a fault. */
export async function checkProof(verifier: Verifier, proof: Proof, twinProof?: TwinProof): Promise<ProofResult> {
  const refusal = refusalOf(proof.text);
  if (refusal !== undefined) return refused(refusal);
  const { outcome } = await runUntrusted(verifier, proof);
  if (outcome.kind === "rejected") return { ...refused(describe(outcome)), report: outcome.message };
  if (outcome.kind !== "fault") {
    const isOpen = outcome.kind === "unchecked" && outcome.ending === undefined;
    return { ...NOTHING, result: isOpen ? "unchecked" : "not-shown", detail: describe(outcome) };
  }
  const onTwin = twinProof && (await runUntrusted(verifier, twinProof)).outcome;
  const isSafe = !proof.source.files.some(
    ({ path, content }) => path.endsWith(".rs") && hasUnsafeCode(Buffer.from(content).toString()),
  );
  return {
    result: "shown",
    detail: outcome.fault,
    checker: outcome.checker,
    report: outcome.report,
    flags: [
      ...flagsOfTwin(onTwin),
      ...(isSafe ? (["crate-is-safe"] as const) : []),
      ...flagsOfText(proof.text, proof.libraryName ?? SUBJECT, dependencyNames(proof.source)),
    ],
    twin: twinProof && onTwin ? { sample: twinProof.sample, detail: describe(onTwin) } : null,
  };
}

/** Tries the checkers in turn until one finds a fault. Gives the program that decided. The text must not be refused. */
export async function runUntrusted(
  verifier: Verifier,
  { text, source, libraryName = SUBJECT, level }: Proof,
): Promise<Readonly<{ program: Program; outcome: Outcome }>> {
  const run = async (checker: Program["checker"], flags: readonly string[] = []) => {
    const own = { text: withLibraryName(text, libraryName), features: featuresOf(text), edition: "2021", level };
    const program = { ...own, checker, flags, isTrusted: false };
    return { program, outcome: (await verifier.runPrograms(source, [program]))[0] as Outcome };
  };
  // AddressSanitizer has no stack probes, so a large frame can land in other memory. A plain build has them.
  const unlessOverflow = async (found: Awaited<ReturnType<typeof run>>) => {
    const plain = await run("ub-checks");
    return isDeepStrictEqual(plain.outcome, STACK_OVERFLOW) ? plain : found;
  };
  // Each of these has the precondition checks as well.
  const first = await run("asan");
  if (first.outcome.kind === "fault") return first.outcome.checker === "asan" ? unlessOverflow(first) : first;
  const ending = first.outcome.kind === "unchecked" ? first.outcome.ending : undefined;
  if (first.outcome.kind === "rejected" || ending === "limit") return first;
  // A debug build traps where code is declared unreachable. An optimised one runs on into the fault.
  const optimised = ending === "crash" ? await run("asan", ["-Copt-level=2"]) : undefined;
  if (optimised?.outcome.kind === "fault") return unlessOverflow(optimised);
  const second = await run("valgrind");
  const isDecisive = second.outcome.kind === "fault" || (second.outcome.kind === "unchecked" && !second.outcome.ending);
  return isDecisive ? second : first;
}

function flagsOfTwin(outcome: Outcome | undefined): ProofFlag[] {
  if (outcome?.kind === "fault") return ["also-on-twin"];
  // Any other error is a difference in names, which says nothing of the fault.
  const isStoppedByFix = outcome?.kind === "rejected" && outcome.codes.every(isSafetyError);
  return outcome?.kind === "clean" || isStoppedByFix ? [] : ["not-compared"];
}

export function describe(outcome: Outcome): string {
  switch (outcome.kind) {
    case "fault":
      return `it shows ${outcome.fault}`;
    case "clean":
      return `it ${outcome.detail}`;
    case "rejected":
      return `it does not compile: ${outcome.message.split("\n", 1).join("")}`;
    case "unchecked":
      return outcome.cause;
  }
}
