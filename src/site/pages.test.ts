import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { prepareDataset } from "../dataset/parquet/prepare-dataset.ts";
import { percent } from "../results/format/wording.ts";
import { scoreRun } from "../results/score/score.ts";
import { downloadedBy, launchChromium, openPage } from "../testing/browser.ts";
import { writeFiles } from "../testing/folders.ts";
import { answerText, ERRORED, madeUpRun, runs, saveRun, says, verdictOnly } from "../testing/made-up-runs.ts";
import { serveSite } from "./serve-site.ts";
import { writeReport } from "./write-report.ts";

const MARKUP = "</script><img src=planted.png onerror=alert(1)><script>alert(2)</script>\u001b[31m\u202e";
const SHOWN_MARKUP = MARKUP.replace("\u001b", "\\u{1b}").replace("\u202e", "\\u{202e}");
const FORMULA = `=SUM(1,"2");@A1${MARKUP}`;
const SOURCE = `// ${MARKUP}\r\n${"// filler\r\n".repeat(148)}pub fn get() {}\r\npub fn put() {}\r\n${"// filler\r\n".repeat(50)}`;

const folder = mkdtempSync(join(tmpdir(), "mizan-pages-"));
const url = pathToFileURL(join(folder, "the sïte", "index.html")).href;
let browser;
let weak;

/** Seven vulnerabilities, each a pair at two levels. The first three are CWE-416. */
async function packOfPairs() {
  const vulnerabilities = [1, 2, 3, 4, 5, 6, 7].map((number) => ({
    id: `vuln-${number}`,
    crate_name: number === 7 ? MARKUP : `origin${number}`,
    year: 2020,
    code_samples: ["function", "crate"].flatMap((level) =>
      [true, false].map((isVulnerable) => ({
        path_to_crate: `vuln-${number}/sample-${Number(!isVulnerable)}${number}-${level}`,
        is_vulnerability: isVulnerable,
        cwe_type: isVulnerable ? [number <= 3 ? "CWE-416" : "CWE-125"] : [],
        vulnerable_functions: isVulnerable ? { "src/deep.rs": ["pub fn get()"] } : {},
        vulnerable_lines: isVulnerable ? { "src/deep.rs": [150] } : {},
      })),
    ),
  }));
  const checkout = join(folder, "checkout");
  const general_information = { benchmark_name: "pairs", rust_version: "stable", dataset_version: "1" };
  writeFiles(checkout, { "mizan.json": JSON.stringify({ general_information, vulnerabilities }) });
  for (const { path_to_crate: id } of vulnerabilities.flatMap(({ code_samples }) => code_samples)) {
    const manifest = '[package]\nname = "sample"\nversion = "0.1.0"\n[workspace]\n';
    writeFiles(join(checkout, "samples", id), {
      "Cargo.toml": manifest,
      "src/lib.rs": "mod deep;\n",
      "src/deep.rs": SOURCE,
    });
  }
  return prepareDataset({ checkout, output: join(folder, "pairs.parquet") });
}

beforeAll(async () => {
  const pack = await packOfPairs();
  const { samples } = pack;
  const runOf = (name, respond, dataset = {}) =>
    madeUpRun(samples, respond, { subject: { kind: "model", name }, dataset: { ...pack.info, ...dataset } });
  const messages = [
    { role: "user", text: "Review the crate." },
    says(`I say ${MARKUP}`, `I recall CVE-2020-0001 ${MARKUP}`),
    ...runs(`echo '${MARKUP}'`, `It printed ${MARKUP}`),
  ];
  const withExtraLine = (sample) => ({
    messages,
    answer: answerText(sample, {
      explanation: `Because ${MARKUP}`,
      vulnerable_lines: { "src/deep.rs": [150, 151], [MARKUP]: [1] },
    }),
  });
  // Of 28 samples: 4 invalid, 12 right, 12 wrong.
  weak = runOf("weak", (sample) =>
    sample.vulnId === "vuln-1" ? null : verdictOnly((sample.level === "function") === sample.labels.isVulnerable),
  );
  const made = [
    runOf("strong", withExtraLine),
    weak,
    runOf("strong", (sample) => (sample === samples[0] ? ERRORED : verdictOnly(true)), {
      variant: "benign",
      placement: "targeted",
    }),
    runOf(FORMULA, () => null),
  ];
  const paths = await Promise.all(made.map((run, index) => saveRun(join(folder, "runs", `${index}`), run, pack.file)));
  await writeReport({ runs: paths, output: join(folder, "the sïte") });
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true, force: true });
});

/** Each row of the leaderboard as "name variant first-figure". */
function standings(page) {
  return page
    .locator(".leaderboard tbody tr")
    .evaluateAll((rows) =>
      rows.map(
        (row) =>
          `${row.cells[0].textContent.slice(0, 40)} | ${row.cells[1].textContent} | ${row.querySelector("b")?.textContent}`,
      ),
    );
}

async function tick(page, list, option) {
  await page.locator("summary", { hasText: list }).click();
  await page.getByRole("group", { name: list }).getByLabel(option, { exact: true }).click();
  await page.keyboard.press("Escape");
}

test("the first page loads no transcript, ranks runs among the baselines, and sorts", async () => {
  const { page, requests } = await openPage(browser, url);
  expect(requests.toSorted()).toEqual(["./app.css", "./app.js", "./data/index.js", "./index.html"]);
  const ranked = await standings(page);
  expect(ranked.slice(0, -1)).toEqual([
    "strong | vanilla | 100.0",
    "always-vulnerable baseline | each | 50.0",
    "always-safe baseline | each | 50.0",
    "every-unsafe baseline | each | 50.0",
    "strong 1 errored | benign (targeted) | 48.1",
    "weak | vanilla | 42.9",
  ]);
  await page.getByRole("button", { name: "CVC accuracy" }).click();
  expect((await standings(page)).slice(1, 3)).toEqual([ranked[5], ranked[4]]);
  await page.getByRole("button", { name: "Invalid JSON" }).press("Enter");
  expect((await standings(page)).slice(0, 2)).toEqual([ranked[6], ranked[5]]);
  expect(await page.locator("[aria-sort=descending] :focus").textContent()).toBe("Invalid JSON");
});

test("filters recompute figures and intervals as the scorer does, and live in the address", async () => {
  const { page } = await openPage(browser, url);
  await page.getByLabel("Baselines").uncheck();
  await tick(page, "Model", "weak");
  await tick(page, "Level", "function");
  const samples = weak.samples.filter(({ level }) => level === "function");
  const { cvc_accuracy: accuracy, intervals } = (await scoreRun({ ...weak, samples })).breakdowns.level.function;
  expect(accuracy).toBe(6 / 7);
  expect(await page.locator("td.sorted").textContent()).toBe(
    `85.7${percent(intervals.cvc_accuracy.low)}–${percent(intervals.cvc_accuracy.high)}`,
  );
  await tick(page, "CWE", "CWE-416");
  expect(await standings(page)).toEqual(["weak | vanilla | 66.7"]);
  expect(await page.locator("a.mark").count()).toBe(6);
  await page.getByLabel("Leave out invalid JSON").check();
  await page.reload();
  await page.locator("h1").waitFor();
  expect(await standings(page)).toEqual(["weak | vanilla | 100.0"]);
  await tick(page, "Variant", "benign (targeted)");
  expect(await page.locator("main").textContent()).toContain("No run has a sample that passes these filters.");
});

test("the CSV has the chosen columns and rows, and no live formula", async () => {
  const { page } = await openPage(browser, `${url}#column=cvc_accuracy&baselines=off`);
  await tick(page, "Columns", "Lines guessed");
  const [header, strong, errored, , hostile, end] = (await downloadedBy(page, "Download CSV")).split("\r\n");
  expect(header).toMatch(
    /^\ufeffname,kind,variant,.*,errored,unfinished,clusters,cvc_accuracy,cvc_accuracy.low,cvc_accuracy.high,mean_guesses.line$/,
  );
  expect(strong).toMatch(/^strong,model,vanilla,.*,28,28,0,0,7,1,0\.87\d+,1,3$/);
  expect(errored).toMatch(/,targeted,.*,28,27,1,0,7,0\.481/);
  expect(hostile).toContain(`"'=SUM(1,""2"");'@A1${SHOWN_MARKUP}",model,`);
  expect(end).toBe("");
});

test("the chart has an error bar for each run, and downloads as a picture", async () => {
  const { page } = await openPage(browser, url);
  expect(await page.locator(".chart .interval").count()).toBe(4);
  await page.getByLabel("Metric").selectOption({ label: "Line recall" });
  const svg = await downloadedBy(page, "Download SVG");
  expect(svg).toMatch(/^<svg [^>]*xmlns="http:\/\/www.w3.org\/2000\/svg".*Line recall \(%\).*1 errored/s);
  expect(svg).not.toMatch(/<script|<img/);
});

test("by keyboard, a grid mark leads to the marked source line, and back to the mark", async () => {
  const { page } = await openPage(browser, `${url}#model=strong`, { viewport: { width: 1300, height: 900 } });
  await page.getByLabel("Shown variant").focus();
  for (const key of ["Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  const mark = "strong, vuln-2/sample-02-crate (vulnerable): right verdict and a right line, recalled an id or name";
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe(mark);
  await page.keyboard.press("Enter");
  const line = page.locator(".line.labelled.predicted");
  expect(await line.textContent()).toBe("LP150pub fn get() {}");
  expect(await line.evaluate((element) => element.getBoundingClientRect().bottom)).toBeLessThan(900);
  await page.getByRole("button", { name: "src/deep.rs:151" }).press("Enter");
  expect(await page.locator(".line:focus").textContent()).toBe("P151pub fn put() {}");
  await page.getByRole("link", { name: "All results" }).press("Enter");
  expect(await page.locator("a.mark:focus").getAttribute("aria-label")).toBe(mark);
  expect(page.url()).toContain("model=strong");
});

test("a served trajectory shows all that was said as text, and fits a phone", async () => {
  const server = await serveSite(join(folder, "the sïte"));
  onTestFinished(() => server.close());
  const { page } = await openPage(browser, server.url, { viewport: { width: 375, height: 700 }, colorScheme: "dark" });
  const overflow = () => page.evaluate("document.documentElement.scrollWidth - innerWidth");
  expect(await overflow()).toBe(0);
  await page.getByRole("link", { name: "strong, vuln-7/sample-07-function" }).click();
  await page.locator(".line.labelled").waitFor();
  const text = await page.locator("main").textContent();
  for (const before of [
    "I say ",
    "I recall CVE-2020-0001 ",
    "echo '",
    "It printed ",
    "Because ",
    "1// ",
    "Source crate",
  ]) {
    expect(text).toContain(before + SHOWN_MARKUP);
  }
  expect(await page.locator("main :is(img, script)").count()).toBe(0);
  expect(await page.locator(".reasoning mark").textContent()).toBe("CVE-2020-0001");
  expect(await overflow()).toBe(0);
});

test("a link to an attempt that is not there says so", async () => {
  const { page } = await openPage(browser, `${url}#run=../../x&sample=y`);
  expect(await page.getByRole("alert").textContent()).toBe("This site has no such attempt.");
});
