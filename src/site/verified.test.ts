import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium, openPage } from "../testing/browser.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { answerText, madeUpRun, pairsOfTwins, saveRun, verdictOnly, withEvidence } from "../testing/made-up-runs.ts";
import { writeReport } from "./write-report.ts";

test("the first page has the scores on confirmed labels, with baselines, where any label is known", async () => {
  const samples = withEvidence(pairsOfTwins(3), "cccr-r");
  const respond = (sample) => (sample.evidence?.label === "refuted" ? verdictOnly(true) : answerText(sample));
  const folder = temporaryFolder();
  await saveRun(join(folder, "runs/known"), madeUpRun(samples, respond));
  await saveRun(join(folder, "runs/unknown"), madeUpRun(pairsOfTwins(3), respond, { dataset: { variant: "benign" } }));
  const url = pathToFileURL((await writeReport({ runs: [join(folder, "runs")], output: join(folder, "site") })).page);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());

  const { page } = await openPage(browser, url.href, { viewport: { width: 375, height: 700 } });
  const rows = await page
    .locator(".verified tbody tr")
    .evaluateAll((all) =>
      all.map((row) => [...row.cells].map((cell) => (cell.querySelector("b") ?? cell).textContent)),
    );
  expect(rows.map((cells) => [...cells.slice(0, 3), ...cells.slice(-4)]).slice(0, 3)).toEqual([
    ["scripted/one", "vanilla", "100.0", "3", "2", "1", "2 of 2"],
    ["scripted/one", "benign", "–", "0", "0", "6", "0 of 0"],
    ["always-vulnerable (baseline)", "vanilla", "66.7", "3", "2", "1", "2 of 3"],
  ]);
  expect(await page.locator(".leaderboard").textContent()).toContain("66.7");
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBe(0);

  const { page: unknown } = await openPage(browser, `${url.href}#variant=benign`);
  await unknown.locator(".leaderboard").waitFor();
  expect(await unknown.getByRole("heading", { name: "On confirmed labels" }).isVisible()).toBe(false);
});
