import { InputError } from "../../base/errors.ts";
import { MIB } from "../limits.ts";

/** What one run of cargo, rustc or rustfmt may use, with all that it starts. */
export interface BuildLimits {
  /** For each process. */
  readonly memoryBytes: number;
  readonly totalMemoryBytes: number;
  /** For each process. CPU time gives the same result on a busy machine. */
  readonly cpuSeconds: number;
  /** For a run that neither computes nor prints. */
  readonly idleSeconds: number;
  readonly wallSeconds: number;
  readonly printedBytes: number;
  /** For each file. */
  readonly fileBytes: number;
  readonly writtenBytes: number;
}

export type Resource = "memory" | "time" | "output";

/** `jobs` is the number of compilers that the run may start at once. */
export function buildLimits(jobs = 1): BuildLimits {
  const memoryBytes = setting("MIZAN_COMPILER_MEMORY_MIB", 2048) * MIB;
  const seconds = setting("MIZAN_COMPILER_SECONDS", 60);
  return {
    memoryBytes,
    totalMemoryBytes: memoryBytes * (jobs + 1),
    cpuSeconds: seconds,
    idleSeconds: seconds,
    wallSeconds: 30 * seconds,
    printedBytes: 64 * MIB,
    fileBytes: 1024 * MIB,
    writtenBytes: 8192 * MIB,
  };
}

export function describeLimit(program: string, resource: Resource): string {
  return `${program} passed its limit on ${resource}`;
}

export function tellsOfLimit(reason: string): boolean {
  return / passed its limit on (memory|time|output)\b/.test(reason);
}

function setting(name: string, otherwise: number): number {
  const text = process.env[name];
  if (!text) return otherwise;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InputError(`${name} must be a whole number above 0, not ${JSON.stringify(text)}.`);
}
