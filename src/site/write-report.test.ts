import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { seededRandom } from "../base/random.ts";
import { mizan, startMizan } from "../testing/cli.ts";
import { temporaryFolder, writeFiles } from "../testing/folders.ts";
import { answerText, madeUpRun, pairsOfTwins, saveRun, says, verdictOnly } from "../testing/made-up-runs.ts";
import { IndexBuilder } from "./index-builder.ts";
import { pageFiles } from "./page-files.ts";
import { writeReport } from "./write-report.ts";

const samples = pairsOfTwins(2);
const runNamed = (name) => madeUpRun(samples, undefined, { subject: { kind: "model", name } });
const runsIn = (site) => readdirSync(join(site, "data/runs"));

test("a site is replaced whole, and keeps what the user put beside it", async () => {
  const folder = temporaryFolder();
  const output = join(folder, "site");
  const [first, second] = await Promise.all(["a", "b"].map((name) => saveRun(join(folder, name), runNamed(name))));
  await writeReport({ runs: [first], output });
  writeFiles(output, { CNAME: "results.example" });
  expect(await writeReport({ runs: [second], output })).toMatchObject({ page: join(output, "index.html") });
  expect(runsIn(output)).toEqual(["run-b-vanilla"]);
  expect(readdirSync(output).sort()).toEqual([
    "CNAME",
    "app.css",
    "app.js",
    "charts",
    "data",
    "index.html",
    "licenses.txt",
    "mizan-site.json",
  ]);
  expect(readFileSync(join(output, "licenses.txt"), "utf8")).toMatch(/dequal .*Copyright/s);

  await expect(writeReport({ runs: [first, join(folder, "absent")], output })).rejects.toThrow(
    "absent is not a run folder",
  );
  expect(runsIn(output)).toEqual(["run-b-vanilla"]);
});

test("charts that no longer apply are removed, and the user's own are never touched", async () => {
  const folder = temporaryFolder();
  const output = join(folder, "site");
  const plain = await saveRun(join(folder, "a"), runNamed("scripted/one"));
  const mutated = await saveRun(
    join(folder, "b"),
    madeUpRun(samples, undefined, { dataset: { variant: "m", mutations: ["m"] } }),
  );
  const { charts } = await writeReport({ runs: [plain, mutated], output });
  expect(charts).toContain(join(output, "charts/mutations-line.f1.svg"));
  writeFiles(output, { "charts/mine.svg": "mine" });
  await writeReport({ runs: [plain], output });
  expect(readdirSync(join(output, "charts")).filter((name) => !name.startsWith("scores-"))).toEqual(["mine.svg"]);
  writeFiles(output, { "charts/mutations-line.f1.svg": "mine" });
  await expect(writeReport({ runs: [plain, mutated], output })).rejects.toThrow("was not written by mizan");
  expect(readFileSync(join(output, "charts/mutations-line.f1.svg"), "utf8")).toBe("mine");
});

test("a folder that is not our site, or is a newer one, is refused untouched", async () => {
  const runs = [await saveRun(join(temporaryFolder(), "run"), runNamed("a"))];
  const output = temporaryFolder({ "index.html": "mine" });
  await expect(writeReport({ runs, output })).rejects.toThrow("is not a site that mizan wrote");
  await expect(writeReport({ runs, output: runs[0] })).rejects.toThrow("is not a site that mizan wrote");
  await expect(writeReport({ runs, output: join(output, "index.html") })).rejects.toThrow("a file is in the way");
  writeFileSync(join(output, "mizan-site.json"), '{"version":2}');
  await expect(writeReport({ runs, output })).rejects.toThrow("Upgrade mizan");
  expect(readFileSync(join(output, "index.html"), "utf8")).toBe("mine");
});

test("a folder of submissions gives each run once, whatever it calls itself", async () => {
  const folder = temporaryFolder({ "submitted/notes.txt": "" });
  const twice = await saveRun(join(folder, "submitted/team/x/y/one"), runNamed("../../A"));
  await saveRun(join(folder, "submitted/two"), runNamed("../../A"));
  await writeReport({ runs: [join(folder, "submitted"), twice], output: join(folder, "site") });
  expect(runsIn(join(folder, "site"))).toEqual(["run-a-vanilla", "run-a-vanilla-2"]);
  await expect(writeReport({ runs: [join(folder, "site")], output: join(folder, "other") })).rejects.toThrow(
    "holds no run folder",
  );
});

test("the first page of 16 runs of 174 samples is well under 2 MB", async () => {
  const [many, index, random] = [pairsOfTwins(87), new IndexBuilder(), seededRandom(1)];
  const respond = (sample) =>
    answerText(sample, {
      vulnerable_lines: { "src/lib.rs": Array.from({ length: random.below(200) }, (_, line) => line) },
    });
  for (let number = 0; number < 16; number++) {
    await index.add(
      madeUpRun(many, respond, { dataset: { variant: `v${number % 4}` } }),
      { id: `run-${number}` },
      new Set(),
    );
  }
  expect(JSON.stringify([index.build(), await pageFiles()]).length).toBeLessThan(1_000_000);
});

test("the site names a run's tools, but not its server", async () => {
  const index = new IndexBuilder();
  const environment = { rustc: "1.99", server: "https://private.example/v1" };
  await index.add(madeUpRun(samples, undefined, { environment }), { id: "run" }, new Set());
  expect(index.build().runs[0].setup).toContainEqual(["rustc", "1.99"]);
  expect(JSON.stringify(index.build())).not.toContain("private.example");
});

test("the commands read run folders, keep escapes as text, and tell findings by the exit code", async () => {
  const folder = temporaryFolder();
  const escaped = "\u001b]0;title\u0007\u009b31m";
  const respond = () => ({ answer: verdictOnly(true), messages: [says(`CVE-2020-0001 ${escaped}`)] });
  const a = await saveRun(
    join(folder, "a"),
    madeUpRun(samples, respond, { subject: { kind: "model", name: escaped } }),
  );
  const b = await saveRun(join(folder, "b"), runNamed("b"));
  const [scan, comparison, report] = await Promise.all([
    mizan(["scan", a]),
    mizan(["compare", a, b, "--json"]),
    mizan(["report", a, b, "-o", join(folder, "site")]),
  ]);
  expect([scan.exitCode, comparison.exitCode, report.exitCode]).toEqual([1, 0, 0]);
  expect(scan.stdout).toContain("> CVE-2020-0001 \\u{1b}]0;title");
  expect((scan.stdout + comparison.stdout).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(JSON.parse(comparison.stdout).cvc_accuracy.difference).toBe(0.5);
  expect(report.stdout).toContain(join(folder, "site/index.html"));
});

test("mizan view serves the runs below it on loopback, and nothing else, and cleans up", async () => {
  const [cwd, scratch] = [temporaryFolder(), temporaryFolder()];
  await saveRun(join(cwd, "mizan-results/runs/baseline/vanilla"), runNamed("a"));
  const child = startMizan(["view"], { cwd, env: { TMPDIR: scratch } });
  onTestFinished(() => child.kill());
  const url = new URL(String((await once(child.stdout, "data"))[0]).trim());
  const statusOf = async (path, headers) => {
    const [response] = await once(get({ host: url.hostname, port: url.port, path, headers }), "response");
    return response.resume().statusCode;
  };
  expect(url.hostname).toBe("127.0.0.1");
  const paths = ["/", "/data/runs/run-a-vanilla/0-1.js", "/data/../mizan-site.json", "/data/%2e%2e/app.js"];
  expect(await Promise.all(paths.map((path) => statusOf(path)))).toEqual([200, 200, 404, 404]);
  expect(await statusOf("/", { host: "elsewhere.example" })).toBe(403);

  const site = join(
    scratch,
    readdirSync(scratch).find((name) => name.startsWith("mizan-view-")),
  );
  child.kill("SIGINT");
  expect((await once(child, "close"))[0]).toBe(0);
  expect(existsSync(site)).toBe(false);
});
