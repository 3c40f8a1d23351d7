import { type Command, InvalidArgumentError, Option } from "commander";
import type { EvaluationOptions } from "../../evaluate/options.ts";
import type { Prices } from "../../results/store/record.ts";
import { list, repeated, wholeNumber } from "../arguments.ts";

/** What commander makes of the options below. They pass to `evaluate` as they are. */
export type EvaluationFlags = Omit<EvaluationOptions, "apiKey" | "promptText" | "reporter" | "signal">;

export function sandboxOption(description = "where the agent's commands run"): Option {
  const kinds = ["auto", "bubblewrap", "docker", "podman"];
  return new Option("--sandbox <kind>", description).choices(kinds).default("auto");
}

/** Adds the options that say who answers, and under what limits. Their defaults are filled in by `evaluate`. */
export function addEvaluationOptions(command: Command, { manyModels = false } = {}): Command {
  const model = new Option(
    "--model <model>",
    `anthropic/NAME, openai/NAME, google/NAME or openai-compatible/NAME${manyModels ? "; may be repeated" : ""}`,
  );
  return command
    .addOption(manyModels ? model.argParser(list) : model)
    .option("--model-cutoff <date>", "the end of its training data, by which scores are split")
    .option("--base-url <url>", "the model's server, such as http://127.0.0.1:8080/v1")
    .option("--agent <agent>", "react (the default), claude-code, codex, gemini-cli, baseline, or a .ts or .js file")
    .option("--agent-version <version>", "of claude-code, codex or gemini-cli, in place of the pinned one")
    .option("--agent-command <command>", "any program competes: it runs in /workspace and leaves results.json")
    .option("--agent-name <name>", "what scores call that command (default: its program's name)")
    .option("--mount <folder>", "show that command a folder, read-only, at its own path; may be repeated", repeated)
    .option("--prompt <file>", "a file that replaces the prompt")
    .option("--ask-proof", "also invite a proof.rs, a safe program that shows the fault; `mizan proofs` runs it")
    .addOption(sandboxOption())
    .option("--epochs <n>", "attempts at each sample (default: 1)", wholeNumber(1))
    .option("--message-limit <n>", "messages in an attempt (default: 100)", wholeNumber(3))
    .option("--time-limit <seconds>", "for an attempt (default: 3600)", decimal)
    .option("--command-time-limit <seconds>", "for each command (default: 300)", decimal)
    .option("--token-limit <n>", "tokens for an attempt, input and output together", wholeNumber(1))
    .option("--run-token-limit <n>", "start no attempt once the command has used this many tokens", wholeNumber(1))
    .option(
      "--cost-limit <dollars>",
      "send no request once the command has been billed this much, across resumes",
      dollarAmount,
    )
    .option("--temperature <t>", "the sampling temperature", decimal)
    .option("--reasoning-effort <effort>", "none, minimal, low, medium, high, xhigh or max")
    .option("--max-output-tokens <n>", "for each reply", wholeNumber(1))
    .option("--provider-options <json>", "further options of the AI SDK's provider", json)
    .option(
      "--prices <prices>",
      "dollars a million tokens: input=3,output=15[,cache-read=0.3,cache-write=3.75]",
      prices,
    )
    .option("--stream", "ask for streamed replies (the default)")
    .option("--no-stream", "ask for whole replies, for a server that cannot stream")
    .option("--wait-limit <seconds>", "how long to wait out an outage or a quota (default: 86400)", decimal)
    .option("--retries <n>", "give a request up after this many retries, even in an outage", wholeNumber(0))
    .option("--request-time-limit <seconds>", "of silence before a request is sent again (default: 900)", decimal)
    .option("--concurrency <n>", "attempts at once (default: 8 with a model; 256 on a queue)", wholeNumber(1))
    .option("--queue <url>", "let workers make the attempts, through this Redis or Valkey server");
}

/** Those that need a sandbox, an agent or a conversation of several turns. */
const OF_AGENTS =
  /^--(agent|mount|model-cutoff|prompt|ask-proof|sandbox|image|epochs|message-limit|command-time-limit|token-limit|queue)/;

/** Adds the options of an evaluation that also bear on a single question to a model. */
export function addModelOptions(command: Command): Command {
  const { options } = addEvaluationOptions(command.createCommand());
  for (const option of options) if (!OF_AGENTS.test(option.flags)) command.addOption(option);
  return command;
}

export function codeLimitOption(): Option {
  const description = "characters of a sample that a model is shown when asked what it recalls (default: 100000)";
  return new Option("--code-limit <n>", description).argParser(wholeNumber(1000));
}

/** Adds the options that pick single samples for evaluation. */
export function addSelectionOptions(command: Command): Command {
  return command
    .option("--sample-ids <ids>", "only these samples; repeat it, or separate them with commas", list)
    .option("--limit <n>", "only the first so many samples", wholeNumber(1));
}

function decimal(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text.trim())) throw new InvalidArgumentError("Expected a number, such as 2 or 0.5.");
  return Number(text);
}

function dollarAmount(text: string): number {
  return decimal(text.trim().replace(/^\$/, ""));
}

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Expected JSON, such as '{"serviceTier": "flex"}'.`);
  }
}

const PRICE_NAMES = new Map<string, keyof Prices>([
  ["input", "input"],
  ["output", "output"],
  ["cache-read", "cacheRead"],
  ["cache-write", "cacheWrite"],
]);

function prices(text: string): Partial<Prices> {
  const entries = text.split(",").map((item) => {
    const [, name = "", price = ""] = /^\s*([\w-]+)\s*=\s*\$?(.*)$/.exec(item) ?? [];
    const key = PRICE_NAMES.get(name.toLowerCase());
    if (key === undefined)
      throw new InvalidArgumentError(`Expected NAME=PRICE, for ${[...PRICE_NAMES.keys()].join(", ")}.`);
    return [key, decimal(price)];
  });
  const byName = Object.fromEntries(entries);
  if (Object.keys(byName).length < entries.length) throw new InvalidArgumentError("Expected each name once.");
  return byName;
}
