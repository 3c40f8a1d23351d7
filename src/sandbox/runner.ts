import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { causeOf } from "../base/errors.ts";
import { packagePath } from "../base/paths.ts";
import { type Backend, CLOSE_INHERITED, type Launch, type Mount } from "./backends/backend.ts";
import { MachineFault } from "./health/machine-fault.ts";
import type { Limits } from "./limits.ts";

const SCRIPT = readFileSync(packagePath("assets", "runner.sh"), "utf8");
// The script arrives on stdin, and so stays out of the process list.
const BOOTSTRAP = ["bash", "--norc", "-c", 'LC_ALL=C read -r -N "$1" script && eval "$script"', "init"];
const EXIT_CODE_DIGITS = 3;
const START_TIMEOUT_MS = 120_000;
/** How long a runner may take to obey before its whole sandbox is destroyed. */
const GRACE_MS = 2000;
const MAX_COMPLAINT_LENGTH = 2000;

/** A live sandbox with `assets/runner.sh` in it. A command costs a fork there, not a new sandbox. */
export class Runner {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<void>;
  #pid: number | undefined;
  #complaint = "";
  #alive = true;
  #outsideEnd: string | undefined;
  #current: Readonly<{ read(chunk: Buffer): void; abandon(): void }> | undefined;
  #deadline: NodeJS.Timeout | undefined;

  static async start(backend: Backend, mounts: readonly Mount[], limits: Limits): Promise<Runner> {
    const script = `${CLOSE_INHERITED}\n${resourceLimits(backend, limits)} || exit\n${SCRIPT}`;
    const launch = backend.launch([...BOOTSTRAP, String(Buffer.byteLength(script))], mounts, limits);
    const runner = new Runner(launch);
    runner.#child.stdin.write(script);
    runner.#destroyAfter(START_TIMEOUT_MS);
    if ((await runner.execute("", () => {})) === 0) {
      try {
        runner.#pid = launch.findFirstProcess ? await launch.findFirstProcess() : runner.#child.pid;
        return runner;
      } catch (error) {
        await runner.stop();
        throw error;
      }
    }
    await runner.stop();
    const complaint = runner.#complaint.trim() || "no answer";
    throw new MachineFault(`The ${backend.kind} sandbox does not start: ${backend.redact?.(complaint) ?? complaint}`);
  }

  private constructor(launch: Launch) {
    // Detached, so that Ctrl-C reaches us alone and an attempt is not blamed for it.
    this.#child = spawn(launch.program, launch.args, { env: launch.env, cwd: "/", detached: true });
    this.#child.on("error", (error) => this.#complain(causeOf(error)));
    // A runner that is gone shows as "close".
    this.#child.stdin.on("error", () => {});
    this.#child.stdout.on("data", (chunk: Buffer) => this.#current?.read(chunk));
    this.#child.stderr.on("data", (chunk: Buffer) => this.#complain(chunk.toString()));
    this.#closed = new Promise((resolve) => {
      this.#child.on("close", async (exitCode, signal) => {
        // Nothing inside can signal process 1, which exits with 0 when a command kills the shell behind it.
        if (exitCode !== 0 && !this.#child.killed) this.#outsideEnd = signal ?? `exit code ${exitCode}`;
        this.#alive = false;
        clearTimeout(this.#deadline);
        if (exitCode !== 0) await launch.destroy?.().catch(() => {});
        this.#current?.abandon();
        resolve();
      });
    });
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** How it ended, if neither we nor a command ended it. */
  get outsideEnd(): string | undefined {
    return this.#outsideEnd;
  }

  /** The process of the host from which all those of the sandbox descend, if we can see it. */
  get pid(): number | undefined {
    return this.#alive ? this.#pid : undefined;
  }

  /** Resolves once the command and all its children are gone: to the exit code, or to null if the runner died. */
  execute(command: string, onOutput: (chunk: Buffer) => void): Promise<number | null> {
    const marker = randomBytes(16).toString("hex");
    // The end of a chunk may be the start of the marker.
    let held: Buffer = Buffer.alloc(0);
    return new Promise((resolve) => {
      const finish = (outputEnd: number, exitCode: number | null): void => {
        onOutput(held.subarray(0, outputEnd));
        this.#current = undefined;
        clearTimeout(this.#deadline);
        resolve(exitCode);
      };
      const read = (chunk: Buffer): void => {
        held = Buffer.concat([held, chunk]);
        const start = held.indexOf(marker);
        const end = start + marker.length + EXIT_CODE_DIGITS;
        if (start >= 0 && end <= held.length) {
          finish(start, Number.parseInt(held.toString("latin1", end - EXIT_CODE_DIGITS, end), 10) || 0);
          return;
        }
        const safe = Math.max(0, held.length - marker.length - EXIT_CODE_DIGITS);
        onOutput(held.subarray(0, safe));
        held = held.subarray(safe);
      };
      this.#current = { read, abandon: () => finish(held.length, null) };
      if (this.#alive) this.#child.stdin.write(`${marker} ${Buffer.byteLength(command)}\n${command}`);
      else this.#current.abandon();
    });
  }

  /** Ends the running command, if there is one. */
  cancel(): void {
    if (this.#current === undefined) return;
    this.#child.stdin.write("\n");
    this.#destroyAfter(GRACE_MS);
  }

  async stop(): Promise<void> {
    this.#child.stdin.end();
    this.#destroyAfter(GRACE_MS);
    await this.#closed;
  }

  #destroyAfter(delayMs: number): void {
    clearTimeout(this.#deadline);
    if (this.#alive) this.#deadline = setTimeout(() => this.#child.kill("SIGKILL"), delayMs);
  }

  #complain(text: string): void {
    this.#complaint = (this.#complaint + text).slice(0, MAX_COMPLAINT_LENGTH);
  }
}

function resourceLimits({ capsTotals, sharesAccount }: Backend, limits: Limits): string {
  const { memoryBytes, limitsReservations, fileBytes, processes } = limits;
  const memoryLimit = limitsReservations ? ` -d ${Math.ceil(memoryBytes / 1024)}` : "";
  const processLimit = capsTotals || sharesAccount ? "" : ` -u ${processes}`;
  return `ulimit -c 0${memoryLimit} -f ${Math.ceil(fileBytes / 1024)}${processLimit}`;
}
