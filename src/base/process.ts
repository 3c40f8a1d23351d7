import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { causeOf, WorkError } from "./errors.ts";

export interface ProgramOptions {
  readonly cwd?: string;
  /** The whole environment; ours if left out. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Uint8Array;
  readonly signal?: AbortSignal;
}

export interface ProgramResult {
  /** Null if a signal ended the program. */
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a trusted program without a shell. A non-zero exit is a result; only a failure to start throws. */
export function runProgram(program: string, args: readonly string[], options: ProgramOptions = {}) {
  const { cwd, env, input, signal } = options;
  return new Promise<ProgramResult>((resolve, reject) => {
    signal?.throwIfAborted();
    // A closing terminal signals the whole process group. If we outlive that, so must our children.
    const child = spawn(program, args, { cwd, env, signal, detached: process.listenerCount("SIGHUP") > 0 });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A program may exit before it has read its input; its exit code tells the story.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (cause) => {
      // A process that outlives the program, as bubblewrap's helper can, would hold the pipes and us with them.
      child.stdout.destroy();
      child.stderr.destroy();
      if (signal?.aborted) reject(signal.reason);
      else reject(new WorkError(`Cannot run ${program}: ${causeOf(cause)}. Try "mizan doctor".`, { cause }));
    });
    child.on("close", (exitCode) => {
      resolve({ exitCode, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() });
    });
  });
}

/** The full path of a program on the PATH. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find(isExecutableFile);
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
