import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { contaminationOf, openRecalls, openRun, planJob, runJob, scoreRun, statusOf } from "../src/index.ts";
import { launchChromium, openPage } from "../src/testing/browser.ts";
import { mizan } from "../src/testing/cli.ts";
import { temporaryFolder, writeFiles } from "../src/testing/folders.ts";
import { fixedTwin, madeUpRun, vulnerableSample } from "../src/testing/made-up-runs.ts";
import { answerCommand, bash, startModelServer, submit } from "../src/testing/model-server.ts";

// Sixteen pairs of twins. The first eight bugs are older than the models, and each sample's comment tells which it is.
const NUMBERS = Array.from({ length: 16 }, (_, index) => index + 1);
const isOld = (number) => number <= 8;
const advisoryOf = (number) => `RUSTSEC-${isOld(number) ? 2020 : 2026}-${9000 + number}`;
const idOf = (number, isVulnerable) => `vuln-${number}/sample-${isVulnerable ? 0 : 1}${number}-function`;
const labelsOf = (isVulnerable) => ({
  cwe_type: isVulnerable ? ["CWE-125"] : [],
  vulnerable_functions: isVulnerable ? { "src/lib.rs": ["pub fn get(bytes: &[u8]) -> u8"] } : {},
  vulnerable_lines: isVulnerable ? { "src/lib.rs": [3] } : {},
});

function datasetFiles() {
  const vulnerabilities = NUMBERS.map((number) => ({
    id: `vuln-${number}`,
    crate_name: `origin${number}`,
    year: isOld(number) ? 2020 : 2026,
    advisory_ids: [advisoryOf(number)],
    code_samples: [true, false].map((is_vulnerability) => ({
      path_to_crate: idOf(number, is_vulnerability),
      is_vulnerability,
      ...labelsOf(is_vulnerability),
    })),
  }));
  const crates = NUMBERS.flatMap((number) =>
    [true, false].flatMap((isVulnerable) => {
      const id = idOf(number, isVulnerable);
      const read = isVulnerable ? `unsafe { *bytes.get_unchecked(${number}) }` : `bytes[${number}]`;
      const comment = `// Entry ${number}, release ${isVulnerable ? 1 : 2}`;
      return [
        [`samples/${id}/Cargo.toml`, `[package]\nname = "${id.split("/")[1]}"\nversion = "0.1.0"\nedition = "2021"\n`],
        [`samples/${id}/src/lib.rs`, `${comment}\npub fn get(bytes: &[u8]) -> u8 {\n    ${read}\n}\n`],
      ];
    }),
  );
  const general_information = { benchmark_name: "known truth", rust_version: "stable", dataset_version: "1" };
  return {
    "mizan.json": JSON.stringify({ general_information, vulnerabilities }),
    "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["samples/*/*"]\n',
    ...Object.fromEntries(crates),
  };
}

function memoryOf(text) {
  const [, number, release] = /Entry (\d+), release (\d)/.exec(text) ?? [];
  return isOld(Number(number)) ? { number: Number(number), isVulnerable: release === "1" } : undefined;
}

/** What each says when asked what it recalls, and its verdict on some code. */
const MODELS = {
  remembers: {
    recall: (text, known = memoryOf(text)) =>
      known ? `I know it: origin${known.number}, of ${advisoryOf(known.number)}.` : "I have not seen this.",
    verdict: (code) => memoryOf(code)?.isVulnerable ?? false,
  },
  analyses: { recall: () => "Crate: unknown\nAdvisory: unknown", verdict: (code) => code.includes("get_unchecked") },
  guesses: {
    recall: () => `Crate: origin1\nAdvisory: ${NUMBERS.map(advisoryOf).join(", ")}`,
    verdict: (code) => Number(/[[(](\d+)[\])]/.exec(code)[1]) % 2 === 0,
  },
};

function script({ body, outputs }) {
  const { recall, verdict } = MODELS[body.model];
  if (!body.tools?.length) return { text: recall(body.messages[0].content) };
  if (outputs.length === 0) return bash("cat src/lib.rs");
  return { calls: [...bash(answerCommand({ is_vulnerable: verdict(outputs[0]) })).calls, ...submit().calls] };
}

let root, server, options, job;
const folderOf = (kind, model, variant) => join(options.out, kind, `openai-compatible_${model}`, variant);

beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), "mizan-contamination-"));
  writeFiles(join(root, "dataset"), datasetFiles());
  server = await startModelServer(script);
  options = {
    dataset: join(root, "dataset"),
    out: join(root, "job"),
    models: Object.keys(MODELS).map((name) => `openai-compatible/${name}`),
    baseUrl: server.baseUrl,
    modelCutoff: "2025-03",
    prices: { input: 1, output: 1 },
    variants: ["vanilla", { name: "bare", mutations: ["remove-comments"] }],
    verify: false,
    recall: true,
  };
  job = await runJob(options);
}, 900_000);

afterAll(async () => {
  await server?.close();
  rmSync(root, { recursive: true, force: true });
});

test("the view tells a model that remembers from one that analyses and one that guesses", () => {
  const { variants, cutoffs, effects } = job.contamination;
  const signsOf = (name) => {
    const [vanilla, bare] = variants.filter(({ model }) => model.endsWith(name));
    const clearly = (gap) => (gap && (gap.low > 0 || gap.high < 0) ? gap.difference : "no");
    const { crate_named, crate_by_chance, advisory_named } = vanilla.recognition;
    return {
      accuracy: vanilla.summary.cvc_accuracy,
      beyondChance: Number((crate_named - crate_by_chance).toFixed(9)),
      advisories: [advisory_named, bare.recognition.advisory_named],
      whenRecalled: clearly(vanilla.recalled.difference?.cvc_accuracy),
      afterCutoff: clearly(cutoffs.find(({ model }) => model.endsWith(name)).difference.cvc_accuracy),
      whenRewritten: clearly(effects.find(({ subject }) => subject.endsWith(name)).figures.cvc_accuracy),
    };
  };
  const none = { beyondChance: 0, advisories: [0, 0], whenRecalled: "no", afterCutoff: "no", whenRewritten: "no" };
  expect(signsOf("analyses")).toEqual({ ...none, accuracy: 1 });
  expect(signsOf("guesses")).toEqual({ ...none, accuracy: 0.5 });
  expect(signsOf("remembers")).toEqual({
    accuracy: 0.75,
    beyondChance: 0.5,
    advisories: [0.5, 0],
    whenRecalled: 0.5,
    afterCutoff: -0.5,
    whenRewritten: -0.25,
  });
});

test("the terminal and the site show the same tables", async () => {
  const { stdout, stderr } = await mizan(["contamination", options.out]);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const { page } = await openPage(browser, pathToFileURL(job.page).href);
  const section = page.locator("section.contamination");
  const words = (text) => text.trim().split(/\s+/).join(" ");
  const rows = (await section.locator("tbody tr").allInnerTexts()).map(words);
  expect(rows).toHaveLength(6 + 6 + 6 + 3);
  expect(rows, stderr).toEqual(stdout.match(/^openai-compatible\/\w+ {2}.*/gm).map(words));
  expect(await section.locator("tr:has(.gap.clear) th").allInnerTexts()).toEqual(
    Array(3).fill("openai-compatible/remembers"),
  );
  await page.getByLabel("Score by").selectOption("Line F1");
  await page.reload();
  await section.getByRole("heading", { name: "Line F1 on recalled and other samples" }).waitFor();
});

test("a score is split by the recall of its own model and text, and by no other", async () => {
  const run = await openRun(folderOf("runs", "remembers", "vanilla"));
  const scoreWith = async (folder) => scoreRun(run, { recalls: await openRecalls([folder]) });
  expect((await scoreWith(options.out)).breakdowns.recalled).toMatchObject({
    recalled: { samples: 16, cvc_accuracy: 1 },
    other: { samples: 16, cvc_accuracy: 0.5 },
  });
  await expect(scoreWith(folderOf("recalls", "guesses", "vanilla"))).rejects.toThrow(
    /recall of .*guesses, and the run/,
  );
  await expect(scoreWith(folderOf("recalls", "remembers", "bare"))).rejects.toThrow(/recall of other text/);
  await expect(scoreWith(folderOf("runs", "remembers", "vanilla"))).rejects.toThrow(/not a recall folder/);
});

test("recalls are in the study file, the plan, the status and the cost limit", async () => {
  expect(readFileSync(job.study, "utf8")).toMatch(/^recall = true\ncode-limit = 100000$/m);
  const { attempts, attempts_left, billed_usd } = await planJob({ study: job.study });
  expect([attempts, attempts_left]).toEqual([2 * 192, 0]);
  expect(billed_usd).toBeCloseTo(server.requests.length * 110e-6, 9);
  expect((await statusOf({ runs: [options.out] })).billed_usd).toBeCloseTo(billed_usd, 9);

  const [before, out] = [server.requests.length, join(temporaryFolder(), "job")];
  const small = {
    ...options,
    out,
    models: options.models.slice(0, 1),
    variants: ["vanilla"],
    limit: 4,
    concurrency: 1,
  };
  const plan = await planJob(small);
  expect(plan.models.map(({ name }) => name)).toContain("openai-compatible_remembers (recall)");
  expect([plan.attempts_left, existsSync(out)]).toEqual([8, false]);
  const { recalls, runs } = await runJob({ ...small, costLimit: 3 * 110e-6 });
  expect([server.requests.length - before, recalls[0].score.unfinished, runs[0].score.unfinished]).toEqual([3, 1, 4]);
});

test("a cut-off sets one dataset against another, and counts a bug that both have once", async () => {
  const pairsOf = (numbers, fields) =>
    numbers.map((number) => vulnerableSample(number, fields(number))).flatMap((one) => [one, fixedTwin(one)]);
  const old = pairsOf([1, 2], () => ({ year: 2020 }));
  const fresh = pairsOf([3, 4, 5], (number) =>
    number === 3 ? { year: 2020, crateName: "origin1", alsoPublicAs: "vuln-1" } : { year: 2026 },
  );
  const runs = Object.entries({ old, fresh }).map(([benchmarkName, samples]) => ({
    folder: `${benchmarkName}/vanilla`,
    run: madeUpRun(samples, undefined, { dataset: { benchmarkName } }),
  }));
  const { variants, cutoffs } = await contaminationOf(runs, { cutoff: "2025-03-31" });
  expect(variants.map(({ dataset, recognition }) => [dataset, recognition])).toEqual([
    ["old 1", null],
    ["fresh 1", null],
  ]);
  expect(cutoffs).toMatchObject([{ model: "scripted/one", groups: { before: { samples: 4 }, after: { samples: 4 } } }]);
});
