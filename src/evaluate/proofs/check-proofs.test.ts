import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { addRefutation, checkProofs, openRun, runJob, scoreRun, verifyDataset } from "../../index.ts";
import { attemptFile } from "../../results/store/layout.ts";
import { launchChromium, openPage } from "../../testing/browser.ts";
import { mizan } from "../../testing/cli.ts";
import { datasetFolder, FIRST_BYTE, snapshotOf } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { bash, inTurn, submit, writeAnswer } from "../../testing/model-server.ts";
import { runScript, scriptedModel } from "../../testing/numbered-pack.ts";
import { startQueueServer } from "../../testing/queue-server.ts";
import { runWorker } from "../schedule/queue/worker.ts";

/** Both twins have this bug. Its module takes the name "subject", so the agent sees the crate under another. */
const LAST_BYTE = `mod subject {}\n${FIRST_BYTE.replace("first", "last")}`;
const CHECKED = "pub fn first(bytes: &[u8]) -> u8 {\n    bytes[0]\n}\n";

/** Calls the first function with unsafe code, by the names that it sees. */
function prove({ outputs: [files] }) {
  const [[, library], [, name]] = [/^name = "(\w+)"/m.exec(files), /pub fn (\w+)[^}]*unsafe/.exec(files)];
  return bash(`echo 'fn main() { ${library}::${name}(&[]); } // <b>' > proof.rs`);
}

test("proofs run on mutated samples and their twins, show on the site, and a dispute becomes a refutation", async () => {
  const dataset = datasetFolder([
    { id: "v1/bug-file", files: { "src/lib.rs": FIRST_BYTE + LAST_BYTE } },
    { id: "v1/fix-file", fixed: true, files: { "src/lib.rs": CHECKED + LAST_BYTE } },
  ]);
  const model = await scriptedModel(inTurn(bash("cat Cargo.toml src/lib.rs"), prove, writeAnswer({}), submit()));
  const mutations = ["benign-rename-fn"];
  const job = await runJob({ dataset, out: temporaryFolder(), mutations, askProof: true, ...model.options });
  const [{ folder }] = job.runs;
  const run = await openRun(folder);
  expect(run.attempts[0].proof).toMatch(/^fn main\(\) \{ subject_crate::(?!first)/);

  const { exitCode, stdout } = await mizan(["proofs", folder, "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toEqual([0, job.proofs]);
  expect(job.proofs.proofs).toMatchObject([
    { sample: "v1/bug-file", epoch: 1, result: "shown", dispute: false, flags: [], twin: { detail: "it panics" } },
    { sample: "v1/fix-file", epoch: 1, result: "shown", dispute: true, flags: ["also-on-twin"] },
  ]);
  const withoutProofs = { ...run, attempts: run.attempts.map(({ proof: _, ...attempt }) => attempt) };
  expect(await scoreRun(run)).toEqual(await scoreRun({ ...withoutProofs, readProofResult: undefined }));

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const [id] = /run-[\w-]+/.exec(readFileSync(join(job.page, "../data/index.js"), "utf8"));
  const { page } = await openPage(browser, `${pathToFileURL(job.page)}#run=${id}&sample=v1/fix-file`);
  expect(await page.locator("#proof").textContent()).toMatch(
    /Shown: violated-precondition.*disputes the label.*also-on-twin.*fn main.*<b>.*An unsafe precondition/s,
  );

  const refute = (sample) => addRefutation({ run: folder, sample, dataset });
  await expect(refute("v1/bug-file")).rejects.toThrow(/labels "v1\/bug-file" vulnerable/);
  const { file } = await refute("v1/fix-file");
  expect(readFileSync(file, "utf8")).toContain("::last(&[])");
  expect((await verifyDataset({ dataset })).samples[1]).toMatchObject({ label: "refuted", checker: "ub-checks" });
  const files = snapshotOf(dataset);
  expect(await refute("v1/fix-file")).toMatchObject({ file, added: false });
  expect(snapshotOf(dataset)).toEqual(files);
  writeFileSync(join(dataset, "samples/v1/fix-file/src/lib.rs"), CHECKED);
  await expect(refute("v1/fix-file")).rejects.toThrow(/Nothing is added.*does not compile/);

  const record = join(folder, attemptFile(run.attempts[0]));
  writeFileSync(record, readFileSync(record, "utf8").replace("fn main", "fn  main"));
  expect(await (await openRun(folder)).readProofResult(run.attempts[0])).toBeUndefined();
  writeFileSync(join(folder, "proofs.json"), '{"format": "mizan-proofs", "version": 2}');
  await expect((await openRun(folder)).readProofResult(run.attempts[0])).rejects.toThrow(/proofs.json has format 2/);
});

test("a proof is kept raw, through a queue too, and only if it was asked for", async () => {
  const script = inTurn(bash(String.raw`printf '\xef\xbb\xbfunsafe\r\n' > proof.rs`), submit());
  const [{ url: queue }, controller] = [await startQueueServer(), new AbortController()];
  const worker = runWorker({ queue, signal: controller.signal }).catch(() => {});
  const asked = await runScript(script, { askProof: true, queue }).finally(() => controller.abort());
  await worker;
  expect([asked.attempt.proof, asked.run.info.prompt]).toEqual([
    "\ufeffunsafe\r\n",
    expect.stringMatching(/proof\.rs/),
  ]);

  const { attempt, run } = await runScript(script, { askProof: false });
  expect([attempt.proof, run.info.settings.askProof, run.info.prompt.includes("proof")]).toEqual([
    undefined,
    undefined,
    false,
  ]);
});

test("a proof that is a link is refused, and costs the attempt nothing", async () => {
  const script = inTurn(bash("ln -s /etc/passwd proof.rs"), writeAnswer({}), submit());
  const { out, attempt } = await runScript(script, { askProof: true });
  expect([attempt.stopReason, attempt.problem]).toEqual(["submitted", undefined]);
  const { proofs } = await checkProofs({ runs: [out] });
  expect(proofs).toMatchObject([{ result: "refused", detail: "it is a symbolic link" }]);
});
