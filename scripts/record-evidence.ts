// Usage: npm run evidence -- PUBLIC_DATASET
// Runs assets/evidence/triggers on the public dataset, and records each sample's digest and result.
import { join } from "node:path";
import { writeAtomic } from "../src/base/files.ts";
import { openSources } from "../src/dataset/parquet/sample-source.ts";
import { targetOf } from "../src/dataset/triggers/sample-triggers.ts";
import {
  EVIDENCE_FOLDER,
  type EvidenceRecord,
  RECORDS_FILE,
  sourceDigest,
} from "../src/dataset/triggers/shipped-evidence.ts";
import { readTriggersJson, TRIGGERS_FOLDER, triggersIn } from "../src/dataset/triggers/triggers-json.ts";
import { formatVerification } from "../src/verify/format-verification.ts";
import { verifyWith } from "../src/verify/verify-dataset.ts";

const [root] = process.argv.slice(2);
const json = await readTriggersJson(EVIDENCE_FOLDER);
if (root === undefined || json === undefined) throw new Error("Name the folder of the public dataset.");

const report = await verifyWith(
  root,
  { of: (sample) => triggersIn(EVIDENCE_FOLDER, TRIGGERS_FOLDER, json, targetOf(sample)) },
  {},
);
console.log(formatVerification(report));
const unrun = report.samples.filter(({ programs }) => programs.some(({ outcome }) => outcome.kind === "unchecked"));
if (unrun.length > 0) throw new Error(`Nothing is recorded, since a checker did not run on ${unrun[0]?.sample}.`);

const { mizanJson, read } = await openSources(root);
const lines: string[] = [];
for (const { sample, vulnerable, label, checker, detail } of report.samples) {
  const entry = mizanJson.vulnerabilities.find(({ code_samples }) =>
    code_samples.some(({ path_to_crate }) => path_to_crate === sample),
  );
  const digest = sourceDigest((await read(sample)).files);
  const record: EvidenceRecord = {
    digest,
    sample,
    vuln_id: entry?.id ?? "",
    is_vulnerability: vulnerable,
    label,
    checker,
    detail,
  };
  lines.push(JSON.stringify(record));
}
// One line for each sample, so that a change reads well in a diff.
const header = `"version": 1, "origin": ${JSON.stringify(json.origin)}`;
await writeAtomic(join(EVIDENCE_FOLDER, RECORDS_FILE), `{${header}, "samples": [\n${lines.join(",\n")}\n]}\n`);
