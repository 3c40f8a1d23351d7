import { type Command, Option } from "commander";
import { list, wholeNumber } from "../arguments.ts";

/** Adds the options that say how a checkout is mutated. */
export function addMutationOptions(command: Command, { manySeeds = false } = {}): Command {
  const seeds = (text: string, earlier: readonly number[] = []) => [...earlier, ...list(text).map(wholeNumber(0))];
  const seed = manySeeds
    ? new Option("-s, --seed <n>", "the same seed gives the same bytes; may be repeated (default: 42)").argParser(seeds)
    : new Option("-s, --seed <n>", "the same seed gives the same bytes").argParser(wholeNumber(0)).default(42);
  return command
    .addOption(seed)
    .addOption(
      new Option("--placement <where>", "put cues everywhere, or only near labelled lines")
        .choices(["blind", "targeted"])
        .default("blind"),
    )
    .option("--jobs <n>", "compilers at once (default: one for each core)", wholeNumber(1));
}
