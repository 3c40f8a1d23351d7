import { Command } from "commander";
import { expect, test } from "vitest";
import { addFilterOptions, filtersOf } from "./filter-options.ts";

function parsed(line) {
  const command = addFilterOptions(new Command().exitOverride().configureOutput({ writeErr() {} }));
  return filtersOf(command.parse(line.split(" "), { from: "user" }).opts());
}

test.each([
  ["-l ALL -y 2020 --since 2019", { level: "all", year: 2020, since: 2019 }],
  ["-v a,b -v c -c 416", { vulnIds: ["a", "b", "c"], cweTypes: ["416"] }],
  ["--include-fixed --exclude-flagged", { includeFixed: true, excludeFlagged: true }],
  ["--only-vulnerable", { includeFixed: false }],
])("%s gives %j", (line, filters) => {
  expect(parsed(line)).toEqual(filters);
});

test.each(["-l module", "--since 25", "-y 2020,2021"])("%s is refused", (line) => {
  expect(() => parsed(line)).toThrow(/Expected/);
});

test.each(["--only-vulnerable --include-fixed", "--include-fixed --only-vulnerable"])("%s is refused", (line) => {
  expect(() => parsed(line)).toThrow(/contradict each other/);
});
