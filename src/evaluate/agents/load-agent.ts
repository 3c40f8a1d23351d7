import { basename, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { readUserText } from "../../base/user-files.ts";
import type { Agent } from "./agent.ts";
import { baseline } from "./baseline.ts";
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
    throw new InputError(`Unknown agent "${path}". Give "react", "baseline", or the path of a .ts or .js file.`);
  }
  const digest = digestOf((await readUserText(path)).replaceAll("\r\n", "\n"));
  const run = defaultExportOf(await importFile(path));
  if (typeof run !== "function") {
    throw new InputError(`${path} is not an agent: its default export must be a function that takes the context.`);
  }
  return { name: ownName(basename(path, extname(path))), digest, run: run as Agent };
}

/** A user's scaffold is never recorded under the name of one of ours. */
function ownName(name: string): string {
  return builtInAgent(name) ? `custom-${name}` : name;
}

async function importFile(path: string): Promise<unknown> {
  const url = pathToFileURL(resolve(path)).href;
  try {
    if (/\.[cm]?js$/.test(path)) return await import(url);
    const { tsImport } = await import("tsx/esm/api");
    return await tsImport(url, import.meta.url);
  } catch (cause) {
    throw new InputError(`Cannot load the agent ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** Outside a package of type "module", TypeScript compiles to CommonJS, and the export lies one level deeper. */
function defaultExportOf(module: unknown): unknown {
  const inner = (value: unknown) =>
    typeof value === "object" && value !== null && "default" in value ? value.default : undefined;
  return inner(inner(module)) ?? inner(module);
}
