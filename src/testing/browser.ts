import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "../base/process.ts";

const QUIET_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
/** Only a hang should fail a step, never a busy machine. */
const TIMEOUT_MS = 240_000;

export function launchChromium() {
  const executablePath = ["chromium", "chromium-browser", "google-chrome"].map(findProgram).find(Boolean);
  if (executablePath === undefined) throw new Error("These tests need chromium on the PATH.");
  return chromium.launch({ executablePath, args: QUIET_FLAGS, timeout: TIMEOUT_MS });
}

/**
 * Opens a site's page, and gives it with the list of its requests. The test fails if the page logs anything (as it does
 * on a breach of its security policy), opens a dialog, or asks for anything outside the site.
 */
export async function openPage(browser, url, options = {}) {
  const page = await browser.newPage(options);
  const [requests, complaints] = [[], []];
  const site = new URL(".", url).href;
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("request", (request) => requests.push(request.url().replace(site, "./")));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => complaints.push("a dialog opened")));
  onTestFinished(async () => {
    await page.close();
    expect([...complaints, ...requests.filter((request) => !request.startsWith("./"))]).toEqual([]);
  });
  await page.goto(url);
  await page.locator("h1, [role=alert]").waitFor();
  return { page, requests };
}

/** Presses a button, and gives the text of the file that it downloads. */
export async function downloadedBy(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}
