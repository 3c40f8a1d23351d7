import { basename, extname } from "node:path";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { importUserModule } from "../../base/user-modules.ts";
import type { Agent } from "./agent.ts";
import { baseline } from "./baseline.ts";
import { CODING_AGENT_NAMES } from "./program.ts";
import { react } from "./react.ts";

export interface LoadedAgent {
  readonly name: string;
  /** Of the code, unless the agent is built in. It does not cover what that code imports. */
  readonly digest?: string;
  readonly run: Agent;
}

export function builtInAgent(name: string): LoadedAgent | undefined {
  if (name === "react") return { name, run: react };
  return name === "baseline" ? { name, run: baseline } : undefined;
}

/** `choice` is a built-in agent's name, the path of a module whose default export is an agent, or an agent. */
export async function loadAgent(choice: string | Agent): Promise<LoadedAgent> {
  if (typeof choice === "string") return builtInAgent(choice) ?? loadAgentFile(choice);
  return { name: ownName(choice.name || "custom"), digest: digestOf(String(choice)), run: choice };
}

export async function loadAgentFile(path: string): Promise<LoadedAgent> {
  if (!(await exists(path))) {
    const names = ["react", "baseline", ...CODING_AGENT_NAMES].map((name) => `"${name}"`);
    throw new InputError(`Unknown agent "${path}". Give ${names.join(", ")}, or the path of a .ts or .js file.`);
  }
  const { value: run, digest } = await importUserModule(path, "agent");
  if (typeof run !== "function") {
    throw new InputError(`${path} is not an agent: its default export must be a function that takes the context.`);
  }
  return { name: ownName(basename(path, extname(path))), digest, run: run as Agent };
}

/** A user's scaffold is never recorded under the name of one of ours. */
export function ownName(name: string): string {
  return builtInAgent(name) || CODING_AGENT_NAMES.includes(name) ? `custom-${name}` : name;
}
