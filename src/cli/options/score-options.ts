import { type Command, Option } from "commander";
import { repeated, wholeNumber } from "../arguments.ts";

export type ScoreFlags = Readonly<{ json?: boolean; seed?: number; lineDistance?: number; excludeFlagged?: boolean }>;

export function recallOption(description: string): Option {
  return new Option("--recall <folder>", `${description}; may be repeated`).argParser(repeated);
}

/** The options that `score` and `compare` share. */
export function addScoreOptions(command: Command): Command {
  return command
    .option("--line-distance <lines>", "how far from a label a near line may lie (default: 3)", wholeNumber(0))
    .option("--exclude-flagged", "leave out the samples whose label is refuted")
    .option("--seed <number>", "seeds the bootstrap (default: 42)", wholeNumber(0))
    .option("--json", "print one JSON document");
}
