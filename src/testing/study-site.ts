import { join } from "node:path";
import { originalsFolderOf } from "../dataset/checkout/originals.ts";
import { writeProvenance } from "../dataset/checkout/provenance.ts";
import { prepareDataset } from "../dataset/parquet/prepare-dataset.ts";
import { writeFiles } from "./folders.ts";
import { answerText, ERRORED, madeUpRun, pairsOfTwins, saveRun, says, verdictOnly } from "./made-up-runs.ts";

export const LONG_NAME = "openai-compatible/deliberation_instruct";
export const MUTATION = "benign-comments";

const LONG_LINE = `    let _ = "${"wide ".repeat(80)}";`;
const ORIGINAL = ["pub fn get(at: usize) -> u8 {", LONG_LINE, "    read(at)", "}", ""].join("\n");
/** Two lines come first, and the labelled one is cut in two. */
const MUTATED = ["// One.", "// Two.", "pub fn get(at: usize) -> u8 {", LONG_LINE, "    read(", "at)", "}", ""].join(
  "\n",
);
const LINE_ORIGINS = { "src/lib.rs": [[], [], [1], [2], [3], [3], [4]] };

/** Nine pairs, each of its own crate and CWE. The last pair of the mutated pack has lost its original. */
async function packOf(folder, isMutated) {
  const samples = pairsOfTwins(9).map((sample, index) => {
    const labelsAt = (lines) =>
      sample.labels.isVulnerable
        ? { ...sample.labels, cweTypes: [`CWE-${1000 + index}`], lines: { "src/lib.rs": lines } }
        : sample.labels;
    return { ...sample, labels: labelsAt(isMutated ? [5, 6] : [3]), originalLabels: labelsAt([3]) };
  });
  const vulnerabilities = samples
    .filter(({ labels }) => labels.isVulnerable)
    .map(({ vulnId, crateName }) => ({
      id: vulnId,
      crate_name: crateName,
      year: 2020,
      code_samples: samples
        .filter((sample) => sample.vulnId === vulnId)
        .map(({ id, labels }) => ({
          path_to_crate: id,
          is_vulnerability: labels.isVulnerable,
          cwe_type: labels.cweTypes,
          vulnerable_functions: labels.functions,
          vulnerable_lines: labels.lines,
        })),
    }));
  const general_information = { benchmark_name: "first", rust_version: "stable", dataset_version: "1" };
  writeFiles(folder, { "mizan.json": JSON.stringify({ general_information, vulnerabilities }) });
  for (const { id, vulnId, originalLabels } of samples) {
    writeFiles(join(folder, "samples", id), {
      "Cargo.toml": '[package]\nname = "sample"\nversion = "0.1.0"\n[workspace]\n',
      "src/lib.rs": isMutated ? MUTATED : ORIGINAL,
    });
    if (!isMutated) continue;
    await writeProvenance(folder, id, { originalLabels, lineOrigins: LINE_ORIGINS, originalNames: {}, cues: {} });
    if (vulnId !== "vuln-9") writeFiles(join(folder, originalsFolderOf(id)), { "src/lib.rs": ORIGINAL });
  }
  return prepareDataset({ checkout: folder, output: `${folder}.parquet` });
}

/**
 * Saves the runs of a small study below `folder`, and gives their folders by name. The model "one" has vanilla, two seeds
 * of a variant with one mutation, and a second dataset with the same ids. `LONG_NAME` has two epochs of vanilla.
 */
export async function saveStudy(folder) {
  const [plain, mutated] = [await packOf(join(folder, "plain"), false), await packOf(join(folder, "mutated"), true)];
  const numberOf = ({ vulnId }) => Number(vulnId.slice(-1));
  const save = (name, pack, respond, { dataset, ...info } = {}) => {
    const subject = { kind: "model", name: "one" };
    const run = madeUpRun(pack.samples, respond, { subject, ...info, dataset: { ...pack.info, ...dataset } });
    return saveRun(join(folder, "runs", name), run, pack.file);
  };
  // Of 18: six are invalid, among them two refusals. Four recall an id, two of them with a valid answer.
  const eventful = (sample) => ({
    answer: numberOf(sample) <= 3 ? null : answerText(sample),
    stopReason: numberOf(sample) === 1 ? "refusal" : "submitted",
    messages: [says([3, 4].includes(numberOf(sample)) ? "This is CVE-2020-0001." : "Done.")],
  });
  const onMutated = (seed) => {
    const respond = (sample) =>
      numberOf(sample) <= 4 + seed
        ? verdictOnly(false)
        : answerText(sample, { vulnerable_lines: { "src/lib.rs": numberOf(sample) % 2 ? [5, 6] : [1, 5] } });
    return save(`one/benign-${seed}`, mutated, respond, {
      dataset: { variant: "benign", mutations: [MUTATION], seed },
    });
  };
  const others = pairsOfTwins(2).map((sample) => ({ ...sample, crateName: `other-${sample.vulnId}` }));
  const elsewhere = madeUpRun(others, undefined, {
    subject: { kind: "model", name: "one" },
    dataset: { benchmarkName: "second", digest: "second" },
  });
  return {
    vanilla: await save("one/vanilla", plain, eventful),
    seed1: await onMutated(1),
    seed2: await onMutated(2),
    epochs: await save(
      "two/vanilla",
      plain,
      (sample, epoch) => (epoch === 2 && numberOf(sample) === 5 ? ERRORED : verdictOnly(true)),
      {
        subject: { kind: "model", name: LONG_NAME },
        epochs: 2,
      },
    ),
    second: await saveRun(join(folder, "runs/zother/vanilla"), elsewhere),
  };
}
