import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { messageOf, WorkError } from "../base/errors.ts";
import { removeTree } from "../base/temporary-folder.ts";
import { type Backend, DEPENDENCIES, HOME, type Mount, WORKSPACE } from "./backends/backend.ts";
import { type Bridge, type BridgePlan, openBridge } from "./bridge/bridge.ts";
import { CommandOutput } from "./command-output.ts";
import { DiskHealth } from "./health/disk-health.ts";
import { type KernelCounts, kernelCounts } from "./health/kernel-counts.ts";
import { MachineFault } from "./health/machine-fault.ts";
import { killLargest, usageOfTree } from "./health/process-usage.ts";
import { diskWatch, processExcess, WATCH_INTERVAL_MS } from "./health/watchdog.ts";
import { checkParts, type HostPart, hostPart } from "./host-parts.ts";
import { DEFAULT_LIMITS, type Limits } from "./limits.ts";
import { Runner } from "./runner.ts";
import type { CommandOptions, CommandResult, FileResult, Sandbox } from "./sandbox.ts";
import { mountsShowing, type ShownPath } from "./shown-folders.ts";
import { readUntrustedFile } from "./untrusted-file.ts";
import { FILE_TIME, type FileEntry, writeTree } from "./write-tree.ts";

export interface SandboxPlan {
  /** A host path that does not exist yet. It holds all that commands can write, until the sandbox is closed. */
  readonly folder: string;
  readonly workspace: readonly FileEntry[];
  readonly home?: readonly FileEntry[];
  /** A host folder to show read-only as `/deps`. */
  readonly dependencies?: string;
  readonly shown?: readonly ShownPath[];
  readonly bridge?: BridgePlan;
  readonly limits?: Partial<Limits>;
}

type Stop = Readonly<{ ending: CommandResult["ending"]; why?: string }>;

/** Longer delays overflow Node's timers, which then fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const KILLED = /\bKilled\b|SIGKILL|signal: 9/;
const NO_FORK = /Resource temporarily unavailable|can't start new thread/;
/** In a container: succeeds if it has run into its own cap on memory, in either version of cgroups. */
const AT_OWN_CAP = "cd /sys/fs/cgroup; grep -qE '^(oom )?[1-9]' memory.events memory/memory.failcnt";

/** Where the sandbox's `/workspace` is on the host. */
export function workspaceOf(folder: string): string {
  return join(folder, "workspace");
}

export async function openSandbox(backend: Backend, plan: SandboxPlan): Promise<Sandbox> {
  const limits = { ...DEFAULT_LIMITS, ...plan.limits };
  let bridge: Bridge | undefined;
  try {
    const mounts = layOut(backend, plan);
    bridge = plan.bridge && (await openBridge(join(plan.folder, "bridge"), plan.bridge, backend.owner));
    mounts.push(...(plan.shown ?? []).flatMap((path) => mountsShowing(path, backend.owner)), ...(bridge?.mounts ?? []));
    if (backend.owner === undefined) makeMountPoints(mounts, join(plan.folder, "tmp"));
    const parts = [...backend.parts(), ...ownParts(plan)];
    checkParts(parts);
    const runner = await Runner.start(backend, mounts, limits);
    return new LiveSandbox(backend, plan.folder, mounts, parts, limits, runner, bridge);
  } catch (error) {
    bridge?.close();
    await removeTree(plan.folder);
    throw error;
  }
}

export async function withSandbox<T>(backend: Backend, plan: SandboxPlan, use: (sandbox: Sandbox) => Promise<T>) {
  const sandbox = await openSandbox(backend, plan);
  return use(sandbox).finally(() => sandbox.close());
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
  // A back end's own /dev/shm would be read-only, or live in memory without a limit.
  const sharedMemory = { source: join(folder, "tmp"), target: "/dev/shm" };
  return [...[...places, sharedMemory].map(({ source, target }) => ({ source, target, writable: true })), ...shared];
}

/** An engine would make the folders above a mount under an account of its own, and only root could remove them. */
function makeMountPoints(mounts: readonly Mount[], hostTmp: string): void {
  for (const { target } of mounts.filter((mount) => mount.target.startsWith("/tmp/"))) {
    mkdirSync(join(hostTmp, relative("/tmp", dirname(target))), { recursive: true });
  }
}

function ownParts({ folder, dependencies, shown = [], bridge }: SandboxPlan): HostPart[] {
  // The agent cannot reach this file, and whatever cleans old files out of the workspace takes it too.
  const witness = join(folder, "witness");
  writeFileSync(witness, "");
  utimesSync(witness, FILE_TIME, FILE_TIME);
  return [
    // No agent can remove a mount point.
    hostPart("the workspace", workspaceOf(folder), true),
    hostPart("the sandbox's home folder", join(folder, "home"), true),
    hostPart("the sandbox's /tmp", join(folder, "tmp"), true),
    hostPart("files from the workspace", witness),
    ...(dependencies === undefined ? [] : [hostPart("the dependencies from the cache", dependencies)]),
    // The user may go on working in these.
    ...shown.map(({ source }) => hostPart("a folder that the sandbox shows", source, true)),
    ...(bridge === undefined ? [] : [hostPart("the gateway's socket", join(folder, "bridge"))]),
  ];
}

class LiveSandbox implements Sandbox {
  readonly #disk: DiskHealth;
  #fault: MachineFault | undefined;
  readonly #diskExcess: () => Promise<string | undefined>;
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(
    private readonly backend: Backend,
    private readonly folder: string,
    private readonly mounts: readonly Mount[],
    private readonly parts: readonly HostPart[],
    private readonly limits: Limits,
    private runner: Runner,
    private readonly bridge: Bridge | undefined,
  ) {
    this.#diskExcess = diskWatch(folder, limits);
    this.#disk = new DiskHealth(folder, limits.diskBytes, () => usageOfTree(this.runner.pid ?? 0)?.writtenBytes ?? 0);
  }

  run(command: string, options: CommandOptions): Promise<CommandResult> {
    return this.#inTurn(async () => {
      if (command.includes("\0")) return { ending: "exited", exitCode: 2, output: "A command cannot hold a NUL byte." };
      options.signal?.throwIfAborted();
      const execute = () => this.#execute(command, options);
      const result = await this.#guarded(() => this.#disk.during(command, execute, options.innerOutput));
      options.signal?.throwIfAborted();
      return { ...result, output: this.redact(result.output, command) };
    });
  }

  readFile(name: string): Promise<FileResult> {
    return this.#inTurn(async () => {
      // A folder on the way could be a link.
      if (name !== basename(name)) throw new WorkError(`${name} does not lie directly in the workspace.`);
      const path = join(workspaceOf(this.folder), name);
      const file = await this.#guarded(() => readUntrustedFile(path, this.limits.answerBytes));
      return file.kind === "text" ? { kind: "text", text: this.redact(file.text) } : file;
    });
  }

  checkHealth(): Promise<void> {
    return this.#inTurn(() => this.#guarded(async () => {}));
  }

  redact(text: string, command?: string): string {
    return this.backend.redact?.(text, command) ?? text;
  }

  async close(): Promise<void> {
    if (!this.#closed) this.bridge?.close();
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

  /** After one fault of the machine all calls fail, since the agent may have been misled by it. */
  async #guarded<T>(work: () => Promise<T>): Promise<T> {
    if (this.#fault !== undefined) throw this.#fault;
    try {
      // Checked on failure too: a removed host file explains it better than the error does.
      return await work().finally(() => checkParts(this.parts));
    } catch (cause) {
      this.#fault = new MachineFault(this.redact(messageOf(cause)), { cause });
      throw this.#fault;
    }
  }

  async #execute(command: string, options: CommandOptions): Promise<CommandResult> {
    // The files are on the host, so a runner that ended between two commands has cost nothing.
    await this.#revive();
    const before = kernelCounts();
    const result = await this.#supervise(command, options);
    const { alive, outsideEnd } = this.runner;
    if (outsideEnd !== undefined) {
      throw new MachineFault(`The ${this.backend.kind} sandbox was ended from outside (${outsideEnd}).`);
    }
    await this.#checkHostLimits({ ...result, output: result.output + (options.innerOutput?.() ?? "") }, before);
    // An engine that has gone away may look like a killed shell, but starts no new one.
    if (!alive && !this.#closed) await this.#revive();
    return result;
  }

  async #revive(): Promise<void> {
    if (!this.runner.alive) this.runner = await Runner.start(this.backend, this.mounts, this.limits);
  }

  /** Blames the host only if the output and the kernel's counts agree: an agent can fake one, other programs the other. */
  async #checkHostLimits({ exitCode, output }: CommandResult, before: KernelCounts): Promise<void> {
    const { alive } = this.runner;
    const { capsTotals } = this.backend;
    const wasKilled = !alive || exitCode === 137 || KILLED.test(output);
    if (wasKilled && kernelCounts().oomKills > before.oomKills) {
      const isOwn = capsTotals && (!alive || (await this.runner.execute(AT_OWN_CAP, () => {})) === 0);
      if (!isOwn) throw new MachineFault("The machine ran out of memory, and killed a process of the sandbox.");
    }
    if (!capsTotals && (!alive || NO_FORK.test(output)) && kernelCounts().refusedForks > before.refusedForks) {
      throw new MachineFault("The machine's limit on processes kept a command from starting one.");
    }
  }

  async #supervise(command: string, { timeoutMs, signal, innerOutput }: CommandOptions): Promise<CommandResult> {
    if (this.#closed || signal?.aborted) return { ending: "killed", exitCode: null, output: "" };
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
    const endWatch = this.#watch((why) => stop("killed", why), innerOutput !== undefined);
    signal?.addEventListener("abort", abort);
    const exitCode = await this.runner.execute(command, (chunk) => {
      output.add(chunk);
      if (output.bytes > this.limits.outputBytes && innerOutput === undefined) stop("output-limit");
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
  #watch(onExcess: (why: string) => void, isLongRunning: boolean): () => void {
    const pid = this.backend.capsTotals ? undefined : this.runner.pid;
    let measuring = false;
    const timer = setInterval(async () => {
      const excess = pid === undefined ? undefined : processExcess(pid, this.limits);
      if (pid !== undefined && isLongRunning && excess?.endsWith("memory")) killLargest(pid);
      else if (excess !== undefined) onExcess(excess);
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
