import { spawn } from "node:child_process";
import { causeOf, WorkError } from "../../base/errors.ts";
import type { ProgramOptions, ProgramResult } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { usageOfTree } from "../health/process-usage.ts";
import { type BuildLimits, buildLimits, type Resource } from "./build-limits.ts";
import { type BuildCommand, confineBuild } from "./confined-build.ts";

export interface LimitedResult extends ProgramResult {
  /** The limit that the program, or one that it started, passed. Never set for a kill from outside. */
  readonly exceeded?: Resource;
}

type Command = Readonly<{ program: string; args: readonly string[] }>;
type Options = Omit<ProgramOptions, "input">;

/** A shell's exit codes for SIGXCPU and SIGXFSZ. */
const EXIT_CODES: Readonly<Record<number, Resource>> = { 152: "time", 153: "output" };
/** What is printed when the kernel refuses a process more. Anchored, because diagnostics quote the source. */
const SIGNS: readonly (readonly [Resource, RegExp])[] = [
  ["time", /^ *process didn't exit successfully: .*\(signal: 24\b/m],
  ["output", /^ *process didn't exit successfully: .*\(signal: 25\b/m],
  ["memory", /^ *(memory allocation of \d+ bytes failed|(rustc-)?LLVM ERROR: out of memory)/m],
  ["memory", /^ *(out of memory$|(cargo:warning=)?(cc1\w*: out of memory|virtual memory exhausted))/m],
  ["memory", /^(mmap failed to allocate stack|note: rustc unexpectedly overflowed its stack)/m],
  ["memory", /^(error\[E0080\]: |\{"\$message_type":"diagnostic","message":")tried to allocate more memory/m],
];
const WAITS_FOR_LOCK = /Blocking waiting for file lock on .*\n$/;
/** A run that gets less than this share of a core does nothing. */
const LEAST_CPU_SHARE = 0.005;

/** Runs cargo or rustc on a sample: within limits, and in a sandbox if there is one. */
export async function runBuild(command: BuildCommand, { reporter, signal }: WorkOptions, limits = buildLimits()) {
  // The shell that sets the limits may drop a variable such as `CARGO_BIN_EXE_my-tool`.
  const odd = Object.entries(command.env ?? {}).flatMap(([name, value]) => (/\W/.test(name) ? `${name}=${value}` : []));
  const inner = odd.length > 0 ? { program: "env", args: ["--", ...odd, command.program, ...command.args] } : command;
  const confined = await confineBuild({ ...command, ...underLimits(inner, limits) }, reporter);
  return supervise(confined, { cwd: confined.cwd, env: confined.env, signal }, limits);
}

/** Runs a tool that executes no code of a sample, within limits. */
export function runLimited(program: string, args: readonly string[], options: Options, limits = buildLimits()) {
  return supervise(underLimits({ program, args }, limits), options, limits);
}

function underLimits({ program, args }: Command, { memoryBytes, cpuSeconds, fileBytes }: BuildLimits): Command {
  // A hard limit on CPU time ends in SIGKILL, which could not be told from a kill from outside.
  const limits = ["-c 0", `-d ${memoryBytes / 1024}`, `-S -t ${cpuSeconds}`, `-f ${fileBytes / 512}`];
  const script = [
    // If the system refuses a limit, its own is lower already.
    ...limits.map((limit) => `ulimit ${limit} 2>/dev/null`),
    // Our end of the input closes when we die, however we do, and the process group then goes too.
    "exec 3<&0 </dev/null",
    "{ read -r _ <&3; kill -9 0; } >/dev/null 2>&1 &",
    // No `exec`: the first process of a sandbox would ignore the signals by which the kernel enforces a limit.
    '"$@" 3<&-',
    "exit $?",
  ];
  return { program: "/bin/sh", args: ["-c", script.join("\n"), "sh", program, ...args] };
}

/** Enforces the limits that the kernel does not: those on a whole tree of processes, and on the clock. */
function supervise({ program, args }: Command, { cwd, env, signal }: Options, limits: BuildLimits) {
  return new Promise<LimitedResult>((resolve, reject) => {
    signal?.throwIfAborted();
    const child = spawn(program, args, { cwd, env, detached: true });
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    let printedBytes = 0;
    let stoppedFor: Resource | undefined;
    const stop = (resource?: Resource): void => {
      stoppedFor ??= resource;
      child.kill("SIGKILL");
      for (const stream of child.stdio) stream?.destroy();
    };
    const keepIn = (chunks: Buffer[]) => (chunk: Buffer) => {
      printedBytes += chunk.length;
      if (printedBytes > limits.printedBytes) stop("output");
      else chunks.push(chunk);
    };
    child.stdout.on("data", keepIn(stdout));
    child.stderr.on("data", keepIn(stderr));

    const excessOf = watch(limits);
    const timer = setInterval(() => {
      // Cargo's wait for another cargo says nothing of this sample.
      const isWaiting = WAITS_FOR_LOCK.test(stderr.at(-1)?.toString() ?? "");
      const excess = excessOf(child.pid ?? 0, printedBytes, isWaiting);
      if (excess) stop(isWaiting ? undefined : excess);
    }, 1000);
    const abort = (): void => stop();
    signal?.addEventListener("abort", abort);

    child.on("error", (cause) => {
      reject(new WorkError(`Cannot run ${program}: ${causeOf(cause)}. Try "mizan doctor".`, { cause }));
    });
    child.on("close", (code) => {
      clearInterval(timer);
      signal?.removeEventListener("abort", abort);
      if (signal?.aborted) return reject(signal.reason);
      const exitCode = stoppedFor ? null : code;
      const result = { exitCode, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
      resolve({ ...result, exceeded: stoppedFor ?? refusedResource(result) });
    });
  });
}

/** Gives a check to call each second. It counts its calls, so the time for which we were suspended does not count. */
function watch(limits: BuildLimits): (pid: number, printedBytes: number, isWaiting: boolean) => Resource | undefined {
  let seconds = 0;
  let active = { seconds, cpuSeconds: 0, printedBytes: 0 };
  return (pid, printedBytes, isWaiting) => {
    if (++seconds > limits.wallSeconds) return "time";
    const usage = usageOfTree(pid);
    if (usage === undefined) return undefined;
    if (usage.memoryBytes > limits.totalMemoryBytes) return "memory";
    if (usage.writtenBytes > limits.writtenBytes) return "output";
    const hasComputed = Math.abs(usage.cpuSeconds - active.cpuSeconds) > LEAST_CPU_SHARE * limits.idleSeconds;
    if (isWaiting || hasComputed || printedBytes > active.printedBytes) {
      active = { seconds, cpuSeconds: usage.cpuSeconds, printedBytes };
    }
    return seconds - active.seconds >= limits.idleSeconds ? "time" : undefined;
  };
}

function refusedResource({ exitCode, stderr }: ProgramResult): Resource | undefined {
  if (exitCode === 0 || exitCode === null) return undefined;
  return EXIT_CODES[exitCode] ?? SIGNS.find(([, sign]) => sign.test(stderr))?.[0];
}
