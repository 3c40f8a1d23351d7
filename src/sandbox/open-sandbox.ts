import { existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { WorkError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { type Backend, DEPENDENCIES, HOME, type Mount, WORKSPACE } from "./backend.ts";
import { CommandOutput } from "./command-output.ts";
import { DEFAULT_LIMITS, type Limits } from "./limits.ts";
import { Runner } from "./runner.ts";
import type { CommandOptions, CommandResult, FileResult, Sandbox } from "./sandbox.ts";
import { type FileEntry, removeTree, writeTree } from "./scratch.ts";
import { readUntrustedFile } from "./untrusted-file.ts";
import { diskWatch, processExcess, WATCH_INTERVAL_MS } from "./watchdog.ts";

export interface SandboxPlan {
  /** A host path that does not exist yet. It holds all that commands can write, until the sandbox is closed. */
  readonly folder: string;
  readonly workspace: readonly FileEntry[];
  readonly home?: readonly FileEntry[];
  /** A host folder to show read-only as `/deps`. */
  readonly dependencies?: string;
  readonly limits?: Partial<Limits>;
}

type Stop = Readonly<{ ending: CommandResult["ending"]; why?: string }>;

/** Longer delays overflow Node's timers, which then fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Where the sandbox's `/workspace` is on the host. */
export function workspaceOf(folder: string): string {
  return join(folder, "workspace");
}

export async function openSandbox(backend: Backend, plan: SandboxPlan): Promise<Sandbox> {
  const limits = { ...DEFAULT_LIMITS, ...plan.limits };
  try {
    const mounts = layOut(backend, plan);
    return new LiveSandbox(backend, plan.folder, mounts, limits, await Runner.start(backend, mounts, limits));
  } catch (error) {
    await removeTree(plan.folder);
    throw error;
  }
}

function layOut({ owner }: Backend, { folder, workspace, home = [], dependencies }: SandboxPlan): Mount[] {
  mkdirSync(folder);
  const places = [
    { source: workspaceOf(folder), target: WORKSPACE, files: workspace },
    { source: join(folder, "home"), target: HOME, files: home },
    { source: join(folder, "tmp"), target: "/tmp", files: [] },
  ];
  for (const { source, files } of places) writeTree(source, files, owner);
  const shared = dependencies === undefined ? [] : [{ source: dependencies, target: DEPENDENCIES, writable: false }];
  // A back end's own would be read-only, or live in memory without a limit.
  const sharedMemory = { source: join(folder, "tmp"), target: "/dev/shm" };
  return [...[...places, sharedMemory].map(({ source, target }) => ({ source, target, writable: true })), ...shared];
}

class LiveSandbox implements Sandbox {
  readonly #diskExcess: () => Promise<string | undefined>;
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(
    private readonly backend: Backend,
    private readonly folder: string,
    private readonly mounts: readonly Mount[],
    private readonly limits: Limits,
    private runner: Runner,
  ) {
    this.#diskExcess = diskWatch(folder, limits);
  }

  run(command: string, options: CommandOptions): Promise<CommandResult> {
    return this.#inTurn(async () => {
      if (command.includes("\0")) return { ending: "exited", exitCode: 2, output: "A command cannot hold a NUL byte." };
      // The files are on the host, so a command that broke the runner has cost nothing but itself.
      if (!this.runner.alive) this.runner = await Runner.start(this.backend, this.mounts, this.limits);
      options.signal?.throwIfAborted();
      const result = await this.#supervise(command, options);
      options.signal?.throwIfAborted();
      return result;
    });
  }

  readFile(name: string): Promise<FileResult> {
    return this.#inTurn(async () => {
      // A folder on the way could be a link.
      if (name !== basename(name)) throw new WorkError(`${name} does not lie directly in the workspace.`);
      const workspace = workspaceOf(this.folder);
      const file = await readUntrustedFile(join(workspace, name), this.limits.answerBytes);
      // No agent can remove a mount point, so the lack of an answer would not be its doing.
      if (file.kind === "missing" && !(await exists(workspace))) {
        throw new WorkError(`Another program removed the workspace ${workspace}.`);
      }
      return file;
    });
  }

  checkHealth(): Promise<void> {
    return this.#inTurn(async () => {
      const lost = this.mounts.find(({ source }) => !existsSync(source));
      if (lost !== undefined) throw new WorkError(`Another program removed the sandbox's ${lost.target}.`);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.runner.cancel();
    await this.#queue;
    await this.runner.stop();
    await removeTree(this.folder);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => {
      if (this.#closed) throw new WorkError("The sandbox is closed.");
      return work();
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #supervise(command: string, { timeoutMs, signal }: CommandOptions): Promise<CommandResult> {
    if (this.#closed) throw new WorkError("The sandbox is closed.");
    const output = new CommandOutput(this.limits.shownBytes);
    let stopped: Stop | undefined;
    let running = true;
    const stop = (ending: Stop["ending"], why?: string): void => {
      if (stopped !== undefined || !running) return;
      stopped = { ending, why };
      this.runner.cancel();
    };
    const abort = (): void => stop("killed");
    const timer = setTimeout(stop, Math.min(timeoutMs, MAX_TIMEOUT_MS), "timed-out");
    const endWatch = this.#watch((why) => stop("killed", why));
    signal?.addEventListener("abort", abort);
    const exitCode = await this.runner.execute(command, (chunk) => {
      output.add(chunk);
      if (output.bytes > this.limits.outputBytes) stop("output-limit");
    });
    running = false;
    clearTimeout(timer);
    endWatch();
    signal?.removeEventListener("abort", abort);

    if (stopped === undefined && exitCode !== null) return { ending: "exited", exitCode, output: `${output}` };
    const { ending, why } = stopped ?? { ending: "killed", why: "it killed the shell that ran it" };
    return {
      ending,
      exitCode: null,
      output: `${output}${why === undefined ? "" : `\n[The command was ended: ${why}.]`}`,
    };
  }

  /** Watches the totals until the returned function is called. */
  #watch(onExcess: (why: string) => void): () => void {
    const pid = this.backend.capsTotals ? undefined : this.runner.pid;
    let measuring = false;
    const timer = setInterval(async () => {
      const excess = pid === undefined ? undefined : processExcess(pid, this.limits);
      if (excess !== undefined) onExcess(excess);
      if (measuring) return;
      measuring = true;
      // A measurement that fails is taken again at the next tick.
      const diskExcess = await this.#diskExcess().catch(() => undefined);
      measuring = false;
      if (diskExcess !== undefined) onExcess(diskExcess);
    }, WATCH_INTERVAL_MS);
    return () => clearInterval(timer);
  }
}
