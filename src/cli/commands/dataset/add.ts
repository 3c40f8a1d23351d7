import type { Command } from "commander";
import type { Vulnerability } from "../../../dataset/mizan-json.ts";
import { example, list } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

interface Options {
  readonly dataset: string;
  readonly advisoryDb?: string;
  readonly cwe?: string[];
  readonly function?: string[];
  readonly features?: string[];
  readonly affected?: string;
  readonly patched?: string;
  readonly json?: boolean;
}

export function addDatasetAddCommand(parent: Command): void {
  parent
    .command("add")
    .description("Draft a vulnerable and fixed pair from a RustSec advisory, and add it to a dataset.")
    .argument("<advisory>", "an id such as RUSTSEC-2025-0062")
    .option("--dataset <folder>", "the dataset to add to, or to start", ".")
    .option("--advisory-db <folder-or-url>", "a copy of rustsec/advisory-db (default: clone it)")
    .option("--cwe <cwe>", "the kind of bug; without it the pair stays out of the CWE metric (repeatable)", list)
    .option("--function <path>", "label this function, not those that the advisory names (repeatable)", list)
    .option("--features <names>", "features that the vulnerable code needs", list)
    .option("--affected <version>", "take this release, even if yanked (default: the last affected)")
    .option("--patched <version>", "take this release, even if yanked (default: the first patched)")
    .option("--json", "print the new entry of mizan.json")
    .addHelpText("after", example("mizan dataset add RUSTSEC-2025-0062 --cwe 125 --dataset my-dataset"))
    .action(async (advisory: string, { cwe, function: functions, json, ...options }: Options) => {
      const { addAdvisory } = await import("../../../curation/advisories/add-advisory.ts");
      const entry = await withProgress((work) =>
        addAdvisory({ ...options, advisory, cweTypes: cwe, functions, ...work }),
      );
      if (json) printJson(entry);
      else printText(describe(entry, options.dataset));
    });
}

function describe({ id, crate_name, cwe_unknown, code_samples }: Vulnerability, dataset: string): string {
  const labels = code_samples.flatMap(({ vulnerable_functions, vulnerable_lines }) =>
    Object.entries(vulnerable_functions).flatMap(([file, headers]) => [
      `  ${file}, lines ${vulnerable_lines[file]?.join(", ")}`,
      ...headers.map((header) => `    ${header}`),
    ]),
  );
  return [
    `Added ${id} (${crate_name}) to ${dataset}, with these labels:`,
    ...labels,
    "They are drafts made by a program. Read them against the advisory, and correct them in mizan.json.",
    ...(cwe_unknown ? ["Without --cwe, the pair stays out of the CWE metric."] : []),
  ].join("\n");
}
