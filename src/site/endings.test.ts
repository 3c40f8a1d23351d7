import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { silentReporter } from "../base/reporter.ts";
import { exportInspectLog } from "../results/inspect/export/export-log.ts";
import { openRun } from "../results/open-run.ts";
import { scanRun } from "../results/scan/scan.ts";
import { transcriptFile } from "../results/store/layout.ts";
import { readMessages } from "../results/store/stored-files.ts";
import { downloadedBy, launchChromium, openPage } from "../testing/browser.ts";
import { eventfulRun, PRIVATE } from "../testing/eventful-run.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { madeUpRun, saveRun, says } from "../testing/made-up-runs.ts";
import { writeReport } from "./write-report.ts";

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

const { samples, attempts } = eventfulRun();
const stored = (run) => saveRun(join(temporaryFolder(), "run"), run);
const linkTo = (url, sample) => `${url}#run=run-scripted-one-benign&sample=${sample.id}`;

async function siteOf(runs, reporter) {
  const output = temporaryFolder();
  return { output, url: pathToFileURL((await writeReport({ runs, output, reporter })).page).href };
}

test("the first page and its CSV show endings and money, and an unknown cost is not 0", async () => {
  const unreported = madeUpRun(samples, () => ({ answer: null, costUsd: 0, messages: [says("No.")] }));
  const { url } = await siteOf([await stored(eventfulRun()), await stored(unreported)]);
  const { page } = await openPage(browser, `${url}#baselines=off`, { viewport: { width: 375, height: 700 } });
  const cellsOf = (table) =>
    page
      .locator(`${table} tr`)
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const [head, first] = await cellsOf(".leaderboard");
  expect(first[head.indexOf("Refused")]).toMatch(/^28\.6/);
  const [titles, ...rows] = await cellsOf(".endings");
  const [unknown, eventful] = rows.map((row) => Object.fromEntries(titles.map((title, at) => [title, row[at]])));
  expect(eventful).toMatchObject({ Submitted: "4", Refusal: "2", Recitation: "1", Errored: "1", "Cut replies": "1" });
  expect(eventful).toMatchObject({ "Do not build": "1", Unmutated: "1", "Tokens billed": "880", Billed: "$8.00" });
  expect([eventful["Made again"], unknown["Made again"]]).toEqual(["1", "0"]);
  expect(unknown).toMatchObject({ "Tokens billed": "unknown", Billed: "unknown" });
  expect(await page.locator("main").textContent()).toContain("served model changed within the run: q4.gguf, q8.");
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBe(0);

  const { page: costs } = await openPage(browser, `${url}#baselines=off&column=mean_cost_usd&column=mean_input_tokens`);
  const [names, ...lines] = (await downloadedBy(costs, "Download CSV")).split("\r\n").map((line) => line.split(","));
  const fields = ["endings.refusal", "usage_unknown", "billed_usd", "mean_cost_usd", "mean_input_tokens"];
  expect(lines.slice(0, 2).map((line) => fields.map((name) => line[names.indexOf(name)]))).toEqual([
    ["2", "false", "8", "1", "100"],
    ["0", "true", "", "", ""],
  ]);
});

test("a trajectory shows a cut reply and the kind of an error, and no file names the machine or account", async () => {
  const { url, output } = await siteOf([await stored(eventfulRun())]);
  const { page } = await openPage(browser, linkTo(url, samples[0]));
  expect(await page.locator(".reasoning summary").textContent()).toMatch(
    /cut at the output limit.*finish reason: length/,
  );
  const { page: second } = await openPage(browser, linkTo(url, samples[1]));
  await second.getByText("try 2", { exact: true }).waitFor();
  expect(await second.locator("main").textContent()).toMatch(/Made again\s*try 2/);
  const { page: errored } = await openPage(browser, linkTo(url, samples[7]));
  expect(await errored.locator(".alert").textContent()).toContain("A request to the model failed (HTTP 429).");
  const files = readdirSync(join(output, "data"), { recursive: true }).filter((name) => name.endsWith(".js"));
  expect(files).toHaveLength(12);
  for (const name of files) expect(readFileSync(join(output, "data", name), "utf8")).not.toMatch(PRIVATE);
});

test("lost transcripts stop neither the site, the scan nor the export, and each says so", async () => {
  const [run, warnings] = [await stored(eventfulRun()), []];
  const reporter = { ...silentReporter, warn: (text) => warnings.push(text) };
  const fileOf = (index) => join(run, transcriptFile(attempts[index], attempts[index].tryNumber ?? 1));
  rmSync(fileOf(0));
  writeFileSync(fileOf(1), Buffer.alloc(4096));
  writeFileSync(fileOf(2), "not JSON\n");
  appendFileSync(fileOf(3), Buffer.alloc(4096));

  const { url } = await siteOf([run], reporter);
  await exportInspectLog({ run, output: join(temporaryFolder(), "a.eval"), reporter });
  const scan = await scanRun(await openRun(run));
  expect(scan).toMatchObject({ damaged_transcripts: 3, recall: { attempts: 4 } });
  expect([...warnings, ...scan.warnings].filter((text) => /damaged.*3 transcripts/.test(text))).toHaveLength(3);
  expect(await (await openPage(browser, url)).page.locator("main").textContent()).toMatch(/damaged.*3 transcripts/);
  const { page } = await openPage(browser, linkTo(url, samples[0]));
  expect(await page.locator(".transcript .alert").textContent()).toContain("missing or damaged");
});

test("an unfinished transcript gives the messages around its NUL bytes and broken lines", async () => {
  const line = `${JSON.stringify(says("a"))}\n`;
  const folder = temporaryFolder({ "t.jsonl": `${line}{"ro\0\0\0${line}\0\0le"}\nbroken\n${line}\0\0\0\n\0` });
  expect(await readMessages(folder, "t.jsonl")).toEqual([says("a"), says("a"), says("a")]);
});

test("a command's run is marked, and its trajectory tells the threads apart", async () => {
  const messages = [
    says("Main."),
    { ...says("Aside."), thread: "subagent 1" },
    { role: "system", text: "The gateway denied POST /v1/files.", thread: "gateway" },
  ];
  const subject = { kind: "model", name: "scripted/one", program: "asker", tools: "other" };
  const run = madeUpRun(samples, () => ({ answer: null, messages, deniedRequests: 1 }), { subject });
  const { url } = await siteOf([await stored(run)]);
  const { page } = await openPage(browser, `${url}#baselines=off`);
  expect(await page.locator(".leaderboard th .tag").allTextContents()).toEqual(["asker", "other tools"]);

  await page.goto(linkTo(url, samples[0]).replace("benign", "vanilla"));
  await page.getByText("Aside.").waitFor();
  expect(await page.locator("summary .tag").allTextContents()).toEqual(["subagent 1", "gateway"]);
  expect(await page.locator("main").textContent()).toMatch(/Denied requests\s*1/);
});
