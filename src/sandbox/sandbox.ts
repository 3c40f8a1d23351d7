export type SandboxKind = "bubblewrap" | "docker" | "podman";
export type SandboxChoice = SandboxKind | "auto";

export interface CommandOptions {
  readonly timeoutMs: number;
  /** Ends the command and its children; `run` then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /**
   * Marks a long-running program that runs commands of its own, such as a coding agent. It gives what those have
   * printed, where faults of the machine show. Such a program may print any amount, and a command of its that takes
   * too much memory is ended alone.
   */
  innerOutput?(): string;
}

export interface CommandResult {
  /** "killed": it passed a limit on memory or disk, or broke its shell. The last line of `output` says which. */
  readonly ending: "exited" | "timed-out" | "output-limit" | "killed";
  /** Null unless the command exited by itself. */
  readonly exitCode: number | null;
  /** Stdout and stderr together. Long output is cut on character boundaries, and the cut is marked. */
  readonly output: string;
}

export type FileResult =
  | Readonly<{ kind: "text"; text: string }>
  | Readonly<{ kind: "missing" }>
  /** A link, a pipe, a huge file, or not UTF-8. */
  | Readonly<{ kind: "refused"; reason: string }>;

/** One attempt's private machine, with the crate in `/workspace`. Only a broken sandbox throws. */
export interface Sandbox {
  run(command: string, options: CommandOptions): Promise<CommandResult>;
  /** Does now the shared work that `run` would first do for this command, so that a caller can keep it off the clock. */
  prepareFor?(command: string, options: Pick<CommandOptions, "signal">): Promise<void>;
  /** Reads a file that lies directly in the workspace, without trusting what the agent left there. */
  readFile(name: string): Promise<FileResult>;
  /**
   * Throws if the sandbox is broken, or was at some time, through no doing of the agent. The attempt then says nothing
   * about the model. Once `run` or `readFile` has thrown for such a fault, so does this.
   */
  checkHealth(): Promise<void>;
  /** Hides the host's names, as `run` does, in what a long-running program's own `command` has printed. */
  redact(text: string, command?: string): string;
  close(): Promise<void>;
}
