import { messageOf, WorkError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import { VERSION } from "../../base/version.ts";
import { keepTrying } from "../../base/waiting.ts";
import type { Agent } from "../agents/agent.ts";
import type { Program } from "../agents/program.ts";
import type { Model } from "../models/model.ts";
import type { Spec } from "../settings.ts";
import type { AnonymisedTask } from "../task/anonymise/anonymised-task.ts";
import type { SandboxFactory } from "../task/sandbox-factory.ts";
import { runTry, type TryResult } from "./run-try.ts";
import type { AttemptLog } from "./session.ts";

/** An attempt whose sandbox fails this often, on a machine that seems well each time, stays errored. */
const TRIES_ON_A_READY_MACHINE = 3;
const MOST_TRIES = 10;
/** A full disk that other attempts or a passing job caused is free again by then. Any other needs a person. */
const MACHINE_WAIT_MS = 60_000;

/** This machine can make no attempts until someone mends it. */
export class MachineDown extends WorkError {}

/** The log of one try at an attempt. */
export interface TryLog extends AttemptLog {
  finish(result: TryResult): Promise<void>;
  close(): Promise<void>;
}

interface Parts {
  readonly spec: Spec;
  readonly agent: Agent | Program;
  readonly model: Model | undefined;
  readonly sandboxes: SandboxFactory;
  readonly reporter: Reporter;
}

interface Assignment {
  /** What warnings call the sample. */
  readonly name?: string;
  readonly signal: AbortSignal;
  loadTask(): Promise<AnonymisedTask>;
  beginTry(): Promise<TryLog>;
}

/** Makes one run's attempts on this machine, for the local pool and for a queue's worker alike. */
export class Attempter {
  private recovery: Promise<boolean> | undefined;

  constructor(private readonly parts: Parts) {}

  /** What a run records of the machine that made an attempt. */
  get environment(): Record<string, string> {
    const { sandboxes, model } = this.parts;
    return { mizan: VERSION, ...sandboxes.environment, ...(model && { server: model.server }) };
  }

  /** Gives the result of the last try. A try that the machine spoiled is followed by another. */
  async attempt(assignment: Assignment): Promise<TryResult> {
    for (let [tries, unexplained] = [1, 0]; ; tries++) {
      const result = await this.tryOnce(assignment);
      if (!result.isMachineFault) return result;
      this.recovery ??= this.recover(assignment.signal).finally(() => {
        this.recovery = undefined;
      });
      if (!(await this.recovery)) unexplained++;
      if (unexplained === TRIES_ON_A_READY_MACHINE || tries === MOST_TRIES) return result;
      this.parts.reporter.warn(`${assignment.name ?? "An attempt"} is made again. ${result.outcome.problem}`);
    }
  }

  private async tryOnce({ name, signal, loadTask, beginTry }: Assignment): Promise<TryResult> {
    const { spec, model, sandboxes } = this.parts;
    const agent = typeof this.parts.agent === "function" ? this.parts.agent : this.parts.agent.begin();
    const program = typeof agent === "function" ? undefined : agent;
    let isUnbuildable = false;
    const onUnbuildable = (): void => {
      isUnbuildable = true;
    };
    // A program's failures of cargo are not seen as they happen.
    const opening = { name, signal, onUnbuildable, checksFirst: model === undefined || program !== undefined };
    const openSandbox = async () => sandboxes.open(await loadTask(), { ...opening, ...(await program?.additions()) });
    const log = await beginTry();
    try {
      const result = { ...(await runTry({ ...spec, agent, model, signal, log, openSandbox })), isUnbuildable };
      await log.finish(result);
      return result;
    } finally {
      await log.close();
    }
  }

  /** Waits until the machine is ready, and says whether it was not at first. */
  private async recover(signal: AbortSignal): Promise<boolean> {
    const { sandboxes, reporter } = this.parts;
    let wasDown = false;
    const onWait = (error: unknown): void => {
      wasDown = true;
      reporter.warn(`Waiting for this machine, for at most a minute: ${messageOf(error)}`);
    };
    const checkReady = () => sandboxes.checkReady();
    await keepTrying(checkReady, () => true, { limitMs: MACHINE_WAIT_MS, signal, onWait }).catch((cause: unknown) => {
      signal.throwIfAborted();
      throw new MachineDown(`This machine cannot make attempts: ${messageOf(cause)}`, { cause });
    });
    return wasDown;
  }
}
