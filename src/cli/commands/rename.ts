import type { Command } from "commander";
import { example, wholeNumber } from "../arguments.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Options = Readonly<{ crateRoot: string; file: string; offset: number; newName: string; json?: boolean }>;

export function addRenameCommand(parent: Command): void {
  parent
    .command("rename")
    .description("Rename one variable, free function or inherent method with its uses, or say why that is not safe.")
    .requiredOption("-c, --crate-root <folder>", "the folder of the crate or workspace")
    .requiredOption("-f, --file <file>", "the file that holds the name, from that folder")
    .requiredOption("-o, --offset <byte>", "a byte of the name, at its definition or a use, from 0", wholeNumber(0))
    .requiredOption("-n, --new-name <name>", "the new name")
    .option("--json", "print the result as JSON")
    .addHelpText("after", example("mizan-mut rename -c ./my-crate -f src/lib.rs -o 120 -n total"))
    .action(async ({ crateRoot, file, offset, newName, json }: Options) => {
      const { renameSymbol } = await import("../../mutate/crates/rename-symbol.ts");
      const renamed = await withProgress((work) =>
        renameSymbol({ root: crateRoot, file, byteOffset: offset, newName, ...work }),
      );
      if (json) return printJson(renamed);
      const { kind, from, to, occurrences, files } = renamed;
      const places = occurrences === 1 ? "1 place" : `${occurrences} places`;
      printText(`Renamed the ${kind} ${from} to ${to} at ${places} in ${files.join(", ")}`);
    });
}
