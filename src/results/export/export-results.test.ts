import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { groupBy, sumOf } from "../../base/collections.ts";
import { seededRandom } from "../../base/random.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { answerText, ERRORED, madeUpRun, pairsOfTwins, saveRun, UNFINISHED } from "../../testing/made-up-runs.ts";
import { scoreStudy } from "../compare/score-study.ts";
import { openRuns } from "../find-runs.ts";
import { figureAt, metricNamed } from "../score/metrics.ts";
import { exportResults } from "./export-results.ts";
import { latexTable, latexText } from "./latex.ts";

const FORMULA = '=HYPERLINK("x"), "quoted";@SUM(1)\n+2 \u001b[2J';
const NAME = "a/100%_\\input{x}$&#^^M~ 模";

function randomRun(variant, seed, name = NAME) {
  const random = seededRandom(variant, seed ?? 0, name);
  const respond = (sample) => {
    const guesses = {
      explanation: FORMULA,
      is_vulnerable: random.next() < 0.6,
      cwe_type: random.pick([[], ["CWE-416"], ["-1", "CWE-416"]]),
      vulnerable_functions: { "src/lib.rs": random.pick([[], ["pub fn get(&self) -> u8"], ["fn other()"]]) },
      vulnerable_lines: { "src/lib.rs": random.pick([[], [10], [3, 10, 11]]) },
    };
    return random.pick([ERRORED, ERRORED, UNFINISHED, null, "{", ...Array(7).fill(answerText(sample, guesses))]);
  };
  const dataset = { variant, seed, mutations: seed ? ["one", "two"] : [], digest: `${variant}${seed}` };
  return madeUpRun(pairsOfTwins(6), respond, { epochs: 2, dataset, subject: { kind: "model", name } });
}

function parseCsv(text) {
  const [header, ...lines] = text
    .trimEnd()
    .split("\r\n")
    .map((line) =>
      [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
        ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
      ),
    );
  for (const line of lines) expect(line).toHaveLength(header.length);
  return lines.map((line) => Object.fromEntries(header.map((name, index) => [name, line[index]])));
}

/** The manual's recipe: the mean of each sample's scored attempts, summed over the samples. */
function metricsOf(rows) {
  const scored = rows.filter(({ stop_reason }) => stop_reason !== "errored");
  const samples = [...groupBy(scored, ({ sample_id }) => sample_id).values()];
  const total = (name) => sumOf(samples, (all) => sumOf(all, (row) => Number(row[name])) / all.length);
  const sets = ["cwe", "function", "line"].flatMap((set) => {
    const [tp, fp, fn] = ["tp", "fp", "fn"].map((count) => total(`${set}_${count}`));
    const figures = { precision: tp / (tp + fp), recall: tp / (tp + fn), f1: (2 * tp) / (2 * tp + fp + fn) };
    return Object.entries(figures).map(([name, figure]) => [`${set}.${name}`, figure]);
  });
  return Object.entries({
    cvc_accuracy: total("verdict_right") / samples.length,
    invalid_json_rate: total("invalid") / samples.length,
    success_at_1_function: total("function_hit") / total("is_vulnerable"),
    success_at_1_line: total("line_hit") / total("is_vulnerable"),
    ...Object.fromEntries(sets),
  });
}

const study = mkdtempSync(join(tmpdir(), "mizan-test-"));
afterAll(() => rmSync(study, { recursive: true }));

const exported = async (format, options = {}) => {
  const output = join(temporaryFolder(), "out");
  await exportResults({ runs: [study], format, output, ...options });
  return readFileSync(output, "utf8");
};

beforeAll(async () => {
  await saveRun(join(study, "first/vanilla"), randomRun("vanilla"));
  for (const seed of [1, 2]) await saveRun(join(study, `first/benign-${seed}`), randomRun("benign", seed));
  await saveRun(join(study, "second/vanilla"), {
    ...randomRun("vanilla", undefined, "b"),
    info: { ...randomRun("vanilla").info, prompt: "Another." },
  });
});

test("every metric of the specification follows from the CSV alone, for each run and with seeds pooled", async () => {
  const rows = parseCsv(await exported("csv"));
  const { runs, pooled } = await scoreStudy(openRuns([study]));
  expect([runs.length, pooled.length]).toEqual([4, 1]);
  const ofCell = ({ label, variant }) => rows.filter((row) => row.model === label && row.variant === variant);
  const cases = [
    ...runs.map((run) => [ofCell(run).filter(({ seed }) => seed === String(run.seed ?? "")), run.score]),
    ...pooled.map((cell) => [ofCell(cell), cell.summary]),
  ];
  for (const [own, summary] of cases) {
    expect(summary.errored).toBeGreaterThan(0);
    expect(own).toHaveLength(summary.scored + summary.errored);
    expect(metricsOf(own)).toHaveLength(13);
    for (const [key, figure] of metricsOf(own))
      expect(figure, key).toBeCloseTo(figureAt(summary, metricNamed(key)), 12);
  }
  expect(rows.find(({ stop_reason }) => stop_reason === "errored")).toMatchObject({ verdict_right: "", cwe_fn: "" });
});

test("no cell of the CSV is a formula, or holds an escape", async () => {
  const rows = parseCsv(await exported("csv"));
  const pieces = rows.flatMap(Object.values).flatMap((cell) => cell.split(";"));
  expect(pieces.filter((piece) => /^\s*[=+@-]|\p{Cc}/u.test(piece))).toEqual([]);
  expect(rows.map(({ explanation }) => explanation)).toContain(`'=HYPERLINK("x"), "quoted";'@SUM(1) +2 \\u{1b}[2J`);
});

test("the LaTeX table has the pooled figures, what is left out of them, and names as text", async () => {
  const [text, { pooled }] = [await exported("latex"), await scoreStudy(openRuns([study]))];
  const [{ summary }] = pooled;
  expect(text).toContain(`benign & 12 & 2 & ${(summary.cvc_accuracy * 100).toFixed(1)} `);
  expect(text).toContain(`on benign: ${summary.errored} errored`);
  expect(text).toContain("a/100\\%\\_\\textbackslash{}input\\{x\\}\\$\\&\\#\\textasciicircum{}\\textasciicircum{}M");
  expect(text).toMatch(/^[ -~\n]*$/);
  expect(await exported("latex", { table: "effects", metric: "line.f1" })).toMatch(
    /caption\{Line F1.*benign vs\. vanilla & /s,
  );
});

test("no text leaves a character in LaTeX that has a meaning there", () => {
  const all = Array.from({ length: 0x3000 }, (_, code) => String.fromCodePoint(code)).join("");
  const bare = latexText(all).replace(/\\text[a-z]+\{(\\char34)?\}|\\[{}$&#_%]|\{[[\]*]?\}/g, "");
  expect(bare).toMatch(/^[\w !'()+,./:;=?@À-ÿ-]+$/);
  expect(bare).not.toContain("_");
});

test("a long table goes on in another float", () => {
  const rows = Array.from({ length: 18 }, (_, index) => ({
    group: "m",
    cells: [`a name that takes two lines, row${index}`, "-1.0"],
  }));
  const text = latexTable({
    caption: "C.",
    label: "long",
    header: [
      ["", "a"],
      ["", "b"],
    ],
    rows,
    notes: [],
  });
  expect(text).toMatch(
    /label\{tab:mizan-long\}.*row16\\strut\} & \$-\$1\.0.*\\end\{table\}.*Continued.*textbf\{m\}.*row17/s,
  );
});

test("an existing file is kept, and a run that cannot be read replaces none", async () => {
  const folder = temporaryFolder({ "mine.csv": "mine", "broken/run.json": "{" });
  const options = { runs: [study], format: "csv", output: join(folder, "mine.csv") };
  await expect(exportResults(options)).rejects.toThrow("--force");
  await expect(exportResults({ ...options, runs: [study, join(folder, "broken")], force: true })).rejects.toThrow(
    "run.json",
  );
  await expect(exportResults({ ...options, output: join(folder, "mine.csv/a.csv") })).rejects.toThrow("Cannot write");
  expect(readFileSync(options.output, "utf8")).toBe("mine");
});
