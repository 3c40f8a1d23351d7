import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

export interface Measurement {
  readonly wallSeconds: number;
  /** User and system time of the command and all that it started. */
  readonly cpuSeconds: number;
  /** The peak resident size of the command's own process. */
  readonly peakMegabytes: number;
}

export interface MeasureOptions {
  readonly cwd?: string;
  /** Added to ours. */
  readonly env?: NodeJS.ProcessEnv;
  /** Any other exit code is an error. Only 0 by default. */
  readonly exitCodes?: readonly number[];
}

const TICKS_PER_SECOND = 100;
const POLL_MS = 50;

/** Runs one command to its end. It reads `/proc`, and counts every child that ends meanwhile: run one at a time. */
export async function measure(
  program: string,
  args: readonly string[],
  options: MeasureOptions = {},
): Promise<Measurement> {
  const { cwd, env, exitCodes = [0] } = options;
  const [cpuBefore, startedAt] = [cpuOfChildren(), performance.now()];
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
  let [lastWords, peakMegabytes] = ["", 0];
  child.stderr.on("data", (chunk) => {
    lastWords = `${lastWords}${chunk}`.slice(-2000);
  });
  const poll = setInterval(() => {
    peakMegabytes = Math.max(peakMegabytes, peakOf(child.pid));
  }, POLL_MS);
  const [exitCode] = await once(child, "close").finally(() => clearInterval(poll));
  const wallSeconds = (performance.now() - startedAt) / 1000;
  if (!exitCodes.includes(exitCode))
    throw new Error(`${program} ${args.join(" ")} ended with ${exitCode}:\n${lastWords}`);
  return { wallSeconds, cpuSeconds: cpuOfChildren() - cpuBefore, peakMegabytes };
}

/** Takes turns between the commands, so that a change in load hits all alike, and gives the median run of each. */
export async function medians<T extends Measurement>(
  rounds: number,
  ...runs: readonly (() => Promise<T>)[]
): Promise<T[]> {
  const results = runs.map((): T[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of runs.entries()) results[index]?.push(await run());
  }
  return results.flatMap((all) => all.sort((a, b) => a.wallSeconds - b.wallSeconds)[all.length >> 1] ?? []);
}

function cpuOfChildren(): number {
  const status = readFileSync("/proc/self/stat", "utf8");
  const [user, system] = status
    .slice(status.lastIndexOf(")") + 2)
    .split(" ")
    .slice(13, 15);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

function peakOf(pid: number | undefined): number {
  try {
    const kibibytes = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return (Number(kibibytes ?? 0) * 1024) / 1e6;
  } catch {
    // It ended just now.
    return 0;
  }
}
