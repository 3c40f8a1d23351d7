#!/usr/bin/env node
import { example } from "./arguments.ts";
import { addMutateCratesCommand } from "./commands/mutate-crates.ts";
import { addRenameCommand } from "./commands/rename.ts";
import { newProgram, runCommandLine } from "./program.ts";

const mizanMut = newProgram("mizan-mut", "Rewrite any cargo crate or workspace in place, keeping its behaviour.");
mizanMut.addHelpText("after", example("mizan-mut mutate -r ./my-crate -m for-to-while"));

addMutateCratesCommand(mizanMut);
addRenameCommand(mizanMut);

await runCommandLine(mizanMut);
