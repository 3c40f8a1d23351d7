import { InputError } from "../../base/errors.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { keepSamples } from "../filters.ts";
import { type Fingerprinted, findContradictions } from "../labels/contradictions.ts";
import { compilesNothing, crateCodeOf, fingerprintOf } from "../labels/crate-code.ts";
import { crateFolderOf, type MizanJson, samplesOf } from "../mizan-json.ts";
import { openSources } from "../parquet/sample-source.ts";
import { listTree, readTreeFiles } from "../read-tree.ts";
import { readEvidence } from "../triggers/evidence.ts";

const REASONS = {
  opposite: "the same code is labelled both vulnerable and fixed",
  different: "another sample has the same code and other labels",
};

/** `chosen` without its flagged samples. They are judged against the whole dataset, whatever else was chosen. */
export async function withoutFlagged(
  root: string,
  all: MizanJson,
  chosen: MizanJson,
  keptIfRefuted: ReadonlySet<string>,
  options: WorkOptions,
): Promise<MizanJson> {
  const { reporter = silentReporter, signal } = options;
  const samples = samplesOf(all);
  const reasons = new Map<string, string>();
  const fingerprinted: Fingerprinted[] = [];
  for (const [index, sample] of samples.entries()) {
    signal?.throwIfAborted();
    try {
      const code = crateCodeOf(await readTreeFiles(await listTree(root, crateFolderOf(sample.id))));
      fingerprinted.push({ sample, fingerprint: fingerprintOf(code) });
      if (compilesNothing(code)) reasons.set(sample.id, "it compiles nothing");
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reporter.warn(`Cannot compare ${sample.id} with the others: ${error.message}`);
    }
    reporter.progress("Comparing samples", index + 1, samples.length);
  }
  for (const { kind, samples } of findContradictions(fingerprinted)) {
    for (const { id } of samples) if (!reasons.has(id)) reasons.set(id, REASONS[kind]);
  }
  const { read } = await openSources(root);
  for (const sample of samplesOf(chosen).filter(({ id }) => !reasons.has(id) && !keptIfRefuted.has(id))) {
    signal?.throwIfAborted();
    const evidence = await readEvidence(root, sample, await read(sample.id));
    if (evidence?.label === "refuted") reasons.set(sample.id, `its label is refuted, as ${evidence.detail}`);
  }
  for (const { id } of samplesOf(chosen)) if (reasons.has(id)) reporter.info(`Leaving out ${id}: ${reasons.get(id)}.`);
  return keepSamples(chosen, (sample) => !reasons.has(sample.path_to_crate));
}
