import { type Command, Option } from "commander";
import { InputError } from "../../../base/errors.ts";
import type { Vulnerability } from "../../../dataset/mizan-json.ts";
import { example, isoDay, list } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

interface Options {
  readonly dataset: string;
  readonly advisoryDb?: string;
  readonly repo?: string;
  readonly fix?: string;
  readonly package?: string;
  readonly cwe?: string[];
  readonly function?: string[];
  readonly features?: string[];
  readonly trigger?: string;
  readonly published?: string;
  readonly affected?: string;
  readonly patched?: string;
  readonly json?: boolean;
}

const forAdvisories = (flags: string, description: string) =>
  new Option(flags, description).conflicts(["repo", "fix", "package"]);

export function addDatasetAddCommand(parent: Command): void {
  parent
    .command("add")
    .description("Draft a vulnerable and fixed pair from a RustSec advisory or a commit, and add it to a dataset.")
    .argument("[advisory]", "an id such as RUSTSEC-2025-0062")
    .option("--dataset <folder>", "the dataset to add to, or to start", ".")
    .option("--repo <folder-or-url>", "a git repository, in place of an advisory")
    .option("--fix <commit>", "the commit of --repo that fixes the bug; its parent is the vulnerable twin")
    .option("--package <name>", "the member of a workspace that has the bug (default: the one that changed)")
    .option("--cwe <cwe>", "the kind of bug; without it the pair stays out of the CWE metric (repeatable)", list)
    .option("--function <path>", "label this function, not those that are named or changed (repeatable)", list)
    .option("--features <names>", "features that the vulnerable code needs", list)
    .option("--trigger <file>", "a Rust program that calls the crate as `subject` and shows the bug")
    .option("--published <date>", "when the bug became public (default: the day of its advisory or its fix)", isoDay)
    .addOption(forAdvisories("--advisory-db <folder-or-url>", "a copy of rustsec/advisory-db (default: clone it)"))
    .addOption(forAdvisories("--affected <version>", "take this release, even if yanked (default: the last affected)"))
    .addOption(forAdvisories("--patched <version>", "take this release, even if yanked (default: the first patched)"))
    .option("--json", "print the new entry of mizan.json")
    .addHelpText(
      "after",
      example(
        "mizan dataset add RUSTSEC-2025-0062 --cwe 125 --dataset my-dataset",
        "mizan dataset add --repo ../my-crate --fix 4f2a9c1 --cwe 416 --trigger crash.rs --dataset my-dataset",
      ),
    )
    .action(async (advisory: string | undefined, { json, ...options }: Options) => {
      const entry = await add(advisory, options);
      if (json) printJson(entry);
      else printText(describe(entry, options.dataset));
    });
}

async function add(advisory: string | undefined, { cwe, function: functions, repo, fix, ...rest }: Options) {
  const options = { ...rest, cweTypes: cwe, functions };
  if (advisory !== undefined && (repo ?? fix ?? rest.package) === undefined) {
    const { addAdvisory } = await import("../../../curation/advisories/add-advisory.ts");
    return withProgress((work) => addAdvisory({ ...options, advisory, ...work }));
  }
  if (advisory !== undefined || repo === undefined || fix === undefined) {
    throw new InputError("Give either an advisory, such as RUSTSEC-2025-0062, or both --repo and --fix.");
  }
  const { addCommit } = await import("../../../curation/repository/add-commit.ts");
  return withProgress((work) => addCommit({ ...options, repo, fix, ...work }));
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
    "They are drafts made by a program. Read them against the fix, and correct them in mizan.json.",
    ...(cwe_unknown ? ["Without --cwe, the pair stays out of the CWE metric."] : []),
  ].join("\n");
}
