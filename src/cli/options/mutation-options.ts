import { type Command, Option } from "commander";
import { wholeNumber } from "../arguments.ts";

/** Adds the options that say how a checkout is mutated. */
export function addMutationOptions(command: Command): Command {
  return command
    .option("-s, --seed <n>", "the same seed gives the same bytes", wholeNumber(0), 42)
    .addOption(
      new Option("--placement <where>", "put cues everywhere, or only near labelled lines")
        .choices(["blind", "targeted"])
        .default("blind"),
    )
    .option("--jobs <n>", "compilers at once (default: one for each core)", wholeNumber(1));
}
