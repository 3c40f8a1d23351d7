import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { compareRuns } from "../results/compare/compare.ts";
import { compareStudy, effectRows } from "../results/compare/compare-study.ts";
import { scoreStudy } from "../results/compare/score-study.ts";
import { openRuns } from "../results/find-runs.ts";
import { percent, percentRange, signedPercent } from "../results/format/wording.ts";
import { openRun } from "../results/open-run.ts";
import { figureAt, METRICS } from "../results/score/metrics.ts";
import { downloadedBy, launchChromium, openPage } from "../testing/browser.ts";
import { LONG_NAME, MUTATION, saveStudy } from "../testing/study-site.ts";
import { serveSite } from "./serve-site.ts";
import { writeReport } from "./write-report.ts";

const folder = mkdtempSync(join(tmpdir(), "mizan-study-pages-"));
const ONE_RUN = "dataset=first+1&model=one&variant=vanilla&baselines=off";
const PHONE = { viewport: { width: 390, height: 800 } };
let [browser, server, runs] = [];

beforeAll(async () => {
  runs = await saveStudy(folder);
  await writeReport({ runs: [join(folder, "runs")], output: join(folder, "site") });
  [browser, server] = await Promise.all([launchChromium(), serveSite(join(folder, "site"))]);
});

afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(folder, { recursive: true, force: true });
});

const open = async (choices, options) => (await openPage(browser, `${server.url}#${choices}`, options)).page;
const textsOf = (page, selector) => page.locator(selector).allTextContents();
const cellsOf = (page, table) =>
  page
    .locator(`${table} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
const marksOf = (page) => page.locator("a.mark").evaluateAll((marks) => marks.map((mark) => mark.title));

async function tick(page, list, option) {
  await page.locator("summary", { hasText: list }).click();
  await page.getByRole("group", { name: list }).getByLabel(option, { exact: true }).click();
  await page.keyboard.press("Escape");
}

/** The texts of an SVG file that reach past its edge. It throws if the file is not well-formed. */
function clippedIn(page, svg) {
  return page.evaluate((text) => {
    const picture = document.body.appendChild(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
    const { width, height } = picture.viewBox.baseVal;
    const isClipped = (box) => box.x < 0 || box.y < -1 || box.x + box.width > width || box.y + box.height > height;
    return [...picture.querySelectorAll("text")]
      .filter((label) => isClipped(label.getBBox()))
      .map((label) => label.textContent);
  }, svg);
}

test("recalled, refused and errored attempts are marked, can be picked, and are linked from their counts", async () => {
  const page = await open("dataset=first+1");
  expect([await page.locator("a.mark.recalled").count(), await page.locator("a.mark.refused").count()]).toEqual([4, 2]);
  await page.getByLabel("Attempts", { exact: true }).selectOption("Recalled an id or name");
  expect((await marksOf(page)).map((mark) => /vuln-\d/.exec(mark)[0])).toEqual([
    "vuln-3",
    "vuln-3",
    "vuln-4",
    "vuln-4",
  ]);

  await page.locator(".endings").getByTitle("Refusal").click();
  await page.getByText("Refusal: 2 attempts.").waitFor();
  expect(await marksOf(page)).toEqual([
    expect.stringMatching(/01-file.*refused/),
    expect.stringMatching(/11-file.*refused/),
  ]);
  expect(await page.locator("#only").evaluate((picker) => picker === document.activeElement && scrollY > 0)).toBe(true);

  await page.getByRole("link", { name: "2 errored" }).click();
  await page.getByText("Errored: 2 attempts.").waitFor();
  expect(await marksOf(page)).toEqual(Array(2).fill(expect.stringMatching(/vuln-5.*errored, epoch 2/)));
});

test("the way back from a trajectory leads to the view that was left, whichever epoch was read", async () => {
  const page = await open("dataset=first+1");
  await page.getByRole("button", { name: "Line F1" }).click();
  await tick(page, "Columns", "Line recall");
  await page.getByLabel("Metric").selectOption("CWE F1");
  const view = async () => [page.url(), await textsOf(page, "[aria-sort], .leaderboard, .chart"), await marksOf(page)];
  const before = await view();
  await page.getByRole("link", { name: `${LONG_NAME}, vuln-5/sample-05-file` }).click();
  await page.getByRole("link", { name: "Epoch 2" }).click();
  await page.getByText("This attempt errored").waitFor();
  await page.getByRole("link", { name: "All results" }).click();
  await page.locator("a.mark:focus").waitFor();
  expect(await view()).toEqual(before);
  expect(before[1].join()).toMatch(/Line recall.*Line F1.*CWE F1 \(%\)/s);
});

test("leaving out invalid JSON moves every figure and says how many; Back undoes it", async () => {
  const page = await open(`${ONE_RUN}&column=cvc_accuracy&column=recall_rate`);
  const figures = async () => [
    ...(await textsOf(page, ".leaderboard b, .leaderboard td:last-child")),
    (await cellsOf(page, ".endings"))[0].slice(2, 5).join(),
    (await marksOf(page)).length,
  ];
  const counted = ["66.7", "22.2", "18", "16,2,4", 18];
  expect(await figures()).toEqual(counted);
  await page.getByLabel("Leave out invalid JSON").check();
  expect(await figures()).toEqual(["100.0", "16.7", "12 6 left out", "12,0,2", 12]);
  expect(await page.locator("main").textContent()).toContain("Left out for invalid JSON: 6 attempts.");
  await page.goBack();
  await page.locator(".left-out").waitFor({ state: "detached" });
  expect([await figures(), await page.getByLabel("Leave out invalid JSON").isChecked()]).toEqual([counted, false]);
});

test("a hidden column stops sorting, an empty CSV has its header, and a long title is not clipped", async () => {
  const cwes = Array.from({ length: 17 }, (_, index) => `CWE-${1000 + index}`);
  const page = await open(`dataset=first+1&sort=line.f1&order=ascending&cwe=${cwes.join("&cwe=")}`);
  await tick(page, "Columns", "Line F1");
  expect(await textsOf(page, "[aria-sort=descending]")).toEqual(["CVC accuracy"]);
  const accuracies = (await textsOf(page, "td.sorted b")).map(Number);
  expect([accuracies[0], accuracies]).toEqual([72.2, accuracies.toSorted((a, b) => b - a)]);

  const svg = await downloadedBy(page, "Download SVG");
  expect(svg).toMatch(/CWE-1016<\/text>/);
  const [header] = (await downloadedBy(page, "Download CSV")).split("\r\n");
  await page.evaluate(() => location.assign(`${location.hash}&level=none`));
  await page.getByText("No run has a sample").waitFor();
  expect(await downloadedBy(page, "Download CSV")).toBe(`${header}\r\n`);
  expect(await page.getByRole("button", { name: "Download SVG" }).isDisabled()).toBe(true);
  expect(await clippedIn(page, svg)).toEqual([]);
});

test("line numbers and flags stay while a long line scrolls", async () => {
  const page = await open("run=run-one-vanilla&sample=vuln-4/sample-04-file");
  const line = page.locator(".line.labelled");
  const lefts = () =>
    line.locator(".is-labelled, .number, code").evaluateAll((all) => all.map((part) => part.getBoundingClientRect().x));
  await line.waitFor();
  const [flag, number, code] = await lefts();
  await page.getByRole("region", { name: "Source code" }).evaluate((region) => region.scrollBy(500, 0));
  expect(await lefts()).toEqual([flag, number, code - 500]);
});

test("on a phone the focus never hides under the sticky column, and words stay whole", async () => {
  const page = await open("", PHONE);
  const isCovered = () =>
    page.evaluate(() => {
      const { left, right, top, bottom } = document.activeElement.getBoundingClientRect();
      return [left + 2, right - 2].some(
        (x) => !document.activeElement.contains(document.elementFromPoint(x, (top + bottom) / 2)),
      );
    });
  await page.keyboard.press("Tab");
  for (const [start, key, steps] of [
    ["#sort-samples", "Shift+Tab", 11],
    [".grid tbody tr:first-child td:last-child a:last-child", "ArrowLeft", 3],
  ]) {
    await page.locator(start).focus();
    for (let step = 0; step < steps; step++) {
      await page.keyboard.press(key);
      expect(await isCovered(), `${key} ${step}`).toBe(false);
    }
  }
  const brokenWords = () =>
    page.evaluate(() => {
      const [walker, broken] = [document.createTreeWalker(document.body, window.NodeFilter.SHOW_TEXT), []];
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        if (node.parentElement.closest("pre") || !node.parentElement.checkVisibility()) continue;
        for (const { 0: word, index } of node.data.matchAll(/[A-Za-z]+/g)) {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1)
            broken.push(`${word} in ${node.parentElement.outerHTML}`);
        }
      }
      return [...broken, document.documentElement.scrollWidth - innerWidth];
    });
  expect(await brokenWords()).toEqual([0]);
  await page.keyboard.press("Enter");
  await page.locator(".listing").waitFor();
  expect(await brokenWords()).toEqual([0]);
  await page.goto(`${server.url}#page=compare`);
  await page.locator(".flips").waitFor();
  expect(await brokenWords()).toEqual([0]);
});

test("a slow trajectory shows that it loads, and a failed one keeps the filters", async () => {
  const page = await open(ONE_RUN);
  const held = new Promise((resolve) => page.route("**/data/runs/**", resolve, { times: 1 }));
  await page.locator("a.mark").first().click();
  const route = await held;
  expect(await textsOf(page, "main > *")).toEqual(["← All results", "Loading…"]);
  await route.fulfill({ contentType: "text/javascript", body: "" });
  expect(await page.getByRole("alert").textContent()).toContain("Cannot load data/runs/run-one-vanilla/0-1.js");
  expect(await page.getByRole("link", { name: "All results" }).getAttribute("href")).toBe(`#${ONE_RUN}`);
  await page.getByRole("button", { name: "Try again" }).click();
  expect(await page.locator("h1").textContent()).toBe("vuln-1/sample-01-file");
});

test("two datasets with the same ids, and two seeds, are told apart", async () => {
  const page = await open("model=one");
  const names = (await cellsOf(page, ".leaderboard")).map(([name, variant]) => `${name}: ${variant}`);
  expect(new Set(names).size).toBe(names.length);
  expect(names.filter((name) => name.startsWith("one")).sort()).toEqual([
    "one: benign seed 1 first 1",
    "one: benign seed 2 first 1",
    "one: vanilla first 1",
    "one: vanilla second 1",
  ]);
  await page.getByLabel("Shown variant").selectOption("vanilla of second 1");
  expect(await textsOf(page, ".grid .name")).toEqual(["other-vuln-1", "other-vuln-2"]);
  await page.getByLabel("Shown variant").selectOption("benign, seed 2 of first 1");
  await page.locator("a.mark").first().click();
  await page.locator(".trajectory").waitFor();
  expect(page.url()).toContain("run=run-one-benign-seed-2&");
  expect(await textsOf(page, "nav a")).toEqual(["← All results", "Fixed twin", "On vanilla", "On benign, seed 1"]);
});

test("two chosen runs show the figures of mizan compare, and their flips lead to the trajectories", async () => {
  const page = await open("page=compare");
  await page.getByLabel("Run B").selectOption("one on benign, seed 2 of first 1");
  const comparison = await compareRuns(await openRun(runs.vanilla), await openRun(runs.seed2));
  expect([comparison.basis, comparison.line.precision.b < 1]).toEqual(["original", true]);
  const expected = METRICS.map((metric) => {
    const { a, b, difference, p, ...interval } = figureAt(comparison, metric);
    return [metric.label, percent(a), percent(b), signedPercent(difference), percentRange(interval), p.toFixed(3)];
  });
  await page.locator(".flips").waitFor();
  expect((await cellsOf(page, ".differences")).sort()).toEqual(expected.sort());
  expect(await textsOf(page, ".flips tbody th")).toEqual(comparison.flipped.map(({ sample_id }) => sample_id));
  await page.locator(".flips tbody tr").first().getByRole("link").last().click();
  await page.getByText("one on benign, seed 2 of first 1").waitFor();
  await page.getByRole("link", { name: "← Paired differences" }).click();
  await page.getByLabel("Run B").selectOption("one on vanilla of second 1");
  expect(await page.getByRole("alert").textContent()).toContain("the samples that share an id differ");
});

test("the report's charts are the site's, with the figures of mizan score and mizan compare", async () => {
  const chart = (name) => readFileSync(join(folder, "site/charts", `${name}-cvc_accuracy.svg`), "utf8");
  const study = [runs.vanilla, runs.seed1, runs.seed2];
  const [effect] = effectRows((await compareStudy(openRuns(study))).mutations, "cvc_accuracy");
  expect(effect.difference).toBeCloseTo(0.5 + 3.5 / 18 - 12 / 18);
  expect(chart("mutations")).toContain(`>${MUTATION}<`);
  expect(chart("mutations")).toContain(`${signedPercent(effect.difference)}\u2002${percentRange(effect)}`);
  const [{ summary }] = (await scoreStudy(openRuns(study))).pooled;
  expect(chart("scores")).toContain("benign, seeds 1 + 2");
  expect(chart("scores")).toContain(
    `${percent(summary.cvc_accuracy)}\u2002${percentRange(summary.intervals.cvc_accuracy)}`,
  );

  const page = await open("page=compare");
  expect(await downloadedBy(page, "Download SVG")).toBe(chart("mutations"));
  for (const name of ["mutations", "scores"]) expect(await clippedIn(page, chart(name))).toEqual([]);
});

test("a mutated source stands beside its original, or the page says that there is none", async () => {
  const page = await open("run=run-one-benign-seed-1&sample=vuln-7/sample-07-file");
  await page.getByLabel("Beside the original").check();
  await page.locator(".pair.titles").waitFor();
  const pairs = await page
    .locator(".pair:not(.titles)")
    .evaluateAll((all) =>
      all.map((pair) =>
        [...pair.children].map((side) => side.textContent.slice(0, 14)).join(pair.matches(".changed") ? " > " : " = "),
      ),
    );
  expect(pairs).toEqual([
    " > 1// One.",
    " > 2// Two.",
    "1pub fn get(at = 3pub fn get(at",
    '2    let _ = " = 4    let _ = "',
    "3    read(at) > LP5    read(",
    " > LP6at)",
    "4} = 7}",
  ]);
  await page.goto(`${server.url}#run=run-one-benign-seed-1&sample=vuln-9/sample-09-file`);
  await page.getByText("The original is not available").waitFor();
  expect(await page.getByLabel("Beside the original").count()).toBe(0);
});
