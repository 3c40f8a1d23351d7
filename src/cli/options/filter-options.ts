import { type Command, InvalidArgumentError } from "commander";
import type { SampleFilters } from "../../dataset/filters.ts";
import { list } from "../arguments.ts";

const LEVELS = ["function", "file", "crate", "all"];

/** Adds the options that choose samples by their facts. Commander names their values as `SampleFilters` does. */
export function addSampleOptions(command: Command): Command {
  return command
    .option("-l, --level <level>", "function, file, crate or all (default: all)", level)
    .option("-v, --vuln-ids <ids>", "only these vulnerabilities; repeat it, or separate them with commas", list)
    .option("-y, --year <year>", "only vulnerabilities of this year", year)
    .option("--since <year>", "only vulnerabilities of this year or later", year)
    .option("--cutoff <date>", "only vulnerabilities published after this day, such as 2025-03-31")
    .option("-c, --cwe-types <cwes>", "only vulnerabilities with one of these, such as CWE-416 or 416", list);
}

/** Adds every filter of a checkout. */
export function addFilterOptions(command: Command): Command {
  const refuseBoth = (): never => command.error("error: --include-fixed and --only-vulnerable contradict each other");
  return addSampleOptions(command)
    .option("--include-fixed", "take the fixed samples too")
    .option("--only-vulnerable", "take no fixed sample")
    .on("option:include-fixed", () => command.opts().onlyVulnerable && refuseBoth())
    .on("option:only-vulnerable", () =>
      command.opts().includeFixed ? refuseBoth() : command.setOptionValue("includeFixed", false),
    )
    .option("--exclude-flagged", "leave out samples that compile nothing, or whose label is refuted or contradicted");
}

/** The filters among a command's parsed options. */
export function filtersOf(options: SampleFilters): SampleFilters {
  const { level, vulnIds, year, since, cutoff, cweTypes, includeFixed, excludeFlagged } = options;
  return { level, vulnIds, year, since, cutoff, cweTypes, includeFixed, excludeFlagged };
}

function level(text: string): string {
  const name = text.trim().toLowerCase();
  if (!LEVELS.includes(name)) throw new InvalidArgumentError(`Expected one of ${LEVELS.join(", ")}.`);
  return name;
}

function year(text: string): number {
  if (!/^\d{4}$/.test(text.trim())) throw new InvalidArgumentError("Expected a year of four digits, such as 2025.");
  return Number(text);
}
