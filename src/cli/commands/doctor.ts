import type { Command } from "commander";
import type { Diagnosis } from "../../sandbox/doctor.ts";
import { example } from "../arguments.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

export function addDoctorCommand(parent: Command): void {
  parent
    .command("doctor")
    .description("Say what is missing on this machine, and the command that installs it.")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan doctor"))
    .action(async ({ json }: Readonly<{ json?: boolean }>) => {
      const { diagnose } = await import("../../sandbox/doctor.ts");
      const { CHECKER_NEEDS } = await import("../../verify/checker-needs.ts");
      const needs = await withProgress((work) => diagnose(work, CHECKER_NEEDS));
      const ok = needs.every((need) => need.ok);
      if (json) printJson({ ok, needs });
      else printText([...needs.map(describe), ...(ok ? ["\nThis machine has all that mizan needs."] : [])].join("\n"));
      if (!ok) process.exitCode = 1;
    });
}

function describe({ need, ok, detail, purpose, fix }: Diagnosis): string {
  const heading = `${ok ? "ok     " : "MISSING"}  ${need.padEnd(10)}`;
  const lines = [...detail.split("\n"), ...(ok ? [] : [`Needed for ${purpose}.`, `To get it: ${fix}`])];
  return heading + lines.join(`\n${" ".repeat(heading.length)}`);
}
