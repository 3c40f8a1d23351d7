import { randomUUID } from "node:crypto";
import { WorkError } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import type { Checker } from "../dataset/triggers/triggers.ts";
import { INSTALL_RUST, installCommand } from "../sandbox/backends/install-commands.ts";
import type { Need } from "../sandbox/doctor.ts";
import { openVerifier } from "./verifier.ts";

const CRATE = {
  "Cargo.toml": '[package]\nname = "trial"\nversion = "0.0.0"\nedition = "2021"\n',
  "src/lib.rs":
    "pub fn freed() -> u8 { let block = Box::new(1); let at: *const u8 = &*block; drop(block); unsafe { at.read_volatile() } }\n",
};

/** What `mizan doctor` tries beside the needs of a run. */
export const CHECKER_NEEDS: readonly Need[] = [
  {
    need: "ASan",
    purpose: 'verifying labels and proofs with the checker "asan"',
    check: (_, options) => tryChecker("asan", options),
    // Some distributions build Rust without the sanitizers.
    fix: () => INSTALL_RUST,
  },
  {
    need: "valgrind",
    purpose: 'verifying labels and proofs with the checker "valgrind", as the starter dataset does',
    check: (_, options) => tryChecker("valgrind", options),
    fix: () => installCommand("valgrind"),
  },
];

async function tryChecker(checker: Checker, options: WorkOptions): Promise<string> {
  const files = Object.entries(CRATE).map(([path, text]) => ({ path, content: Buffer.from(text) }));
  // A new text each time, so that no cached outcome answers.
  const text = `// ${randomUUID()}\nfn main() { subject::freed(); }\n`;
  const program = { text, checker, features: [], flags: [], edition: "2021", isTrusted: true };
  const verifier = await openVerifier({ signal: options.signal });
  const running = verifier.runPrograms({ crateFolder: "samples/trial", files, support: [] }, [program]);
  const [outcome] = await running.finally(verifier.close);
  if (outcome?.kind === "fault") return "finds a use after free in the sandbox";
  throw new WorkError(outcome?.kind === "unchecked" ? outcome.cause : "it misses a use after free");
}
