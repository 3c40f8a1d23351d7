import { WorkError } from "../base/errors.ts";

/** The machine kept a tool from judging the code. It must never pass for "does not build": a retry may succeed. */
export class NoVerdict extends WorkError {}

/** Also valid for `grep -E`. The bound keeps it linear on whatever a build script prints. */
export const MACHINE_FAULT =
  /signal: (9|15), SIG[A-Z]+|[A-Za-z ]{1,40}\(os error (12|28|122)\)|: No space left on device$/m;
const NEEDS_NETWORK =
  /--offline|offline mode|failed to download|download of .* failed|spurious network error|network failure/i;
const UNBUILT = /^error: (?:could not compile|failed to run custom build command for) `([\w-]+)/gm;

/** Cargo's complaint, without the progress and warnings before it. */
export function cargoError(stderr: string): string {
  const lines = stderr.slice(Math.max(0, stderr.search(/^error/m))).split("\n");
  return lines
    .map((line) => line.trim().replace(/^error: /, ""))
    .filter((line) => line !== "" && line !== "Caused by:")
    .slice(0, 6)
    .map((line) => line.slice(0, 300))
    .join(" ");
}

/** What shows that a compiler or a build script was killed, or ran out of room. */
export function machineFaultIn(stderr: string): string | undefined {
  return MACHINE_FAULT.exec(stderr)?.[0].replace(/^[: ]+/, "");
}

/** Whether cargo failed because it could not reach a registry or a repository. */
export function needsNetwork(stderr: string): boolean {
  return NEEDS_NETWORK.test(stderr);
}

/** The packages that failed, in an order that does not depend on cargo's schedule. */
export function unbuiltPackages(stderr: string): string[] {
  return [...new Set([...stderr.matchAll(UNBUILT)].flatMap(([, name]) => name ?? []))].sort();
}
