import type { AttemptParts } from "../attempt/run-command.ts";
import type { SandboxAdditions } from "../task/task-sandbox.ts";

/** Known here by name alone, so that other runs need not load their code. */
export const CODING_AGENT_NAMES: readonly string[] = ["claude-code", "codex", "gemini-cli"];

/** An agent that runs inside the sandbox: a coding agent, or the user's command. */
export interface Program {
  begin(): ProgramTry;
}

export interface ProgramTry {
  additions(): Promise<SandboxAdditions>;
  /** Runs the program to its end, and ends the attempt. */
  run(parts: AttemptParts): Promise<void>;
}
