import { basename, extname } from "node:path";
import { distinct } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import { ownName } from "../agents/load-agent.ts";
import { EXACT_VERSION, flagOf, type ReasoningEffort, type Spec } from "../settings.ts";
import type { CodingAgent } from "./coding-agent.ts";
import { CODING_AGENTS } from "./coding-agents.ts";
import { shownFolder } from "./mounts.ts";

interface ProgramChoice {
  readonly model?: string;
  readonly agent?: unknown;
  readonly agentVersion?: string;
  readonly agentCommand?: string;
  readonly agentName?: string;
  readonly mount?: readonly string[];
  readonly reasoningEffort?: ReasoningEffort;
  readonly commandTimeLimit?: number;
  readonly stream?: boolean;
  readonly reporter?: Reporter;
}

/** A program writes its own requests, so a run must not record these as if they had held. */
const OWN_AGENT_ONLY = ["temperature", "maxOutputTokens", "providerOptions"];
/** These start a program, and do not name it. */
const LAUNCHER = /^(-.*|\w+=.*|exec|env|nice|(ba)?sh|python[\d.]*|perl|node)$/;

/** Checks the options that name a program, and gives what a run and its workers know of it. */
export function chooseProgram(options: ProgramChoice): Spec["agent"] {
  const { agent, agentCommand, agentVersion, commandTimeLimit, reasoningEffort, reporter } = options;
  const known = typeof agent === "string" ? CODING_AGENTS.get(agent) : undefined;
  if (agent !== undefined && agentCommand !== undefined)
    throw new InputError("Give either --agent or --agent-command.");
  if (known === undefined && agentVersion !== undefined) {
    throw new InputError(`--agent-version needs --agent with one of: ${[...CODING_AGENTS.keys()].join(", ")}.`);
  }
  const [forCommand] = (["mount", "agentName"] as const).filter((name) => options[name]?.length);
  if (agentCommand === undefined && forCommand) throw new InputError(`${flagOf(forCommand)} needs --agent-command.`);

  const who = known?.name ?? "--agent-command";
  const [unheeded] = Object.entries(options).filter(
    ([name, value]) => OWN_AGENT_ONLY.includes(name) && value !== undefined,
  );
  if (unheeded)
    throw new InputError(`${who} writes its own requests, so ${flagOf(unheeded[0])} cannot apply. Drop it.`);
  if (options.stream === false)
    throw new InputError(`${who} writes its own requests, so --no-stream cannot apply. Drop it.`);
  if (reasoningEffort !== undefined && !known?.efforts.includes(reasoningEffort)) {
    const taken = known?.efforts.length ? `only ${known.efforts.join(", ")} as its` : "no";
    throw new InputError(`${who} takes ${taken} --reasoning-effort.`);
  }
  if (commandTimeLimit !== undefined) reporter?.warn(`${who} times its own commands. Only --time-limit holds.`);
  return known === undefined ? commandOf(options) : codingAgentOf(known, options);
}

function codingAgentOf({ name, providers, version }: CodingAgent, { model, agentVersion = version }: ProgramChoice) {
  if (!providers.some((provider) => model?.startsWith(`${provider}/`))) {
    const forms = providers.map((provider) => `${provider}/NAME`).join(" or ");
    throw new InputError(`${name} needs --model ${forms}. With --base-url, any server of that protocol will do.`);
  }
  if (!EXACT_VERSION.test(agentVersion)) {
    throw new InputError(
      `--agent-version must be one exact version, such as ${version}, so that the run can be repeated.`,
    );
  }
  return { name, version: agentVersion };
}

function commandOf({ agentCommand = "", agentName, mount = [] }: ProgramChoice): Spec["agent"] {
  const command = agentCommand.replaceAll("\r\n", "\n").trim();
  if (command === "" || command.includes("\0")) throw new InputError("--agent-command is empty, or holds a NUL.");
  if (agentName !== undefined && !/^[\w.+-]{1,60}$/.test(agentName)) {
    throw new InputError("--agent-name must be up to 60 letters, digits, dots and dashes.");
  }
  const word = command.split(/\s+/).find((candidate) => !LAUNCHER.test(candidate)) ?? "";
  const file = basename(word.replace(/["']/g, ""));
  const name = agentName ?? /^[\w.+-]{1,60}$/.exec(basename(file, extname(file)))?.[0] ?? "command";
  return { name: ownName(name), command, mounts: distinct(mount.map((folder) => shownFolder(folder).target)).sort() };
}
