import { join } from "node:path";
import pMap from "p-map";
import { distinct, groupBy } from "../base/collections.ts";
import { InputError, MizanError, messageOf } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { type Reporter, silentReporter } from "../base/reporter.ts";
import { refuseUnfinished, STATE_FOLDER } from "../dataset/checkout/checkout-state.ts";
import { readProvenance } from "../dataset/checkout/provenance.ts";
import { withDataset } from "../dataset/dataset-location.ts";
import { samplesOf } from "../dataset/mizan-json.ts";
import { openSources } from "../dataset/parquet/sample-source.ts";
import type { Provenance, Sample, SampleSource } from "../dataset/sample.ts";
import { programsDigest, subjectDigest, writeEvidence } from "../dataset/triggers/evidence.ts";
import { openTriggers, type Triggers } from "../dataset/triggers/read-triggers.ts";
import type { SampleTriggers } from "../dataset/triggers/triggers.ts";
import { subjectCrate } from "./subject-crate.ts";
import { besideTwin, type SampleVerdict, verdictOf } from "./verdict.ts";
import { jobsOf, openVerifier, programOf, type VerifierOptions } from "./verifier.ts";

export interface VerifyOptions extends VerifierOptions {
  /** A dataset or a checkout, given as for `checkout`. */
  readonly dataset?: string;
  /** Only these, by `path_to_crate`. */
  readonly sampleIds?: readonly string[];
  /** How many crates are checked at once. The default is the number of cores, up to 8. */
  readonly jobs?: number;
}

export interface VerifyReport {
  readonly version: 1;
  readonly samples: readonly SampleVerdict[];
}

/** `crateKey` is the same for samples that differ only in their names. */
type Plan = Readonly<{
  sample: Sample;
  triggers: SampleTriggers;
  names?: Provenance["originalNames"];
  crateKey: string;
  digest: string;
}>;

/** Runs the triggers of a dataset or a checkout, and says for each sample whether its label holds. A checkout keeps the results. */
export function verifyDataset(options: VerifyOptions = {}): Promise<VerifyReport> {
  return withDataset(options.dataset, options, async (root) => verifyWith(root, await openTriggers(root), options));
}

/** As `verifyDataset`, with triggers from anywhere. */
export async function verifyWith(root: string, triggers: Triggers, options: VerifyOptions): Promise<VerifyReport> {
  const { reporter = silentReporter, signal, sampleIds } = options;
  const jobs = jobsOf(options.jobs);
  await refuseUnfinished(root);
  const sources = await openSources(root);
  const all = samplesOf(sources.mizanJson);
  const unknown = sampleIds?.find((id) => !all.some((sample) => sample.id === id));
  if (unknown !== undefined) throw new InputError(`${root} has no sample "${unknown}".`);
  const chosen = all.filter(({ id }) => sampleIds?.includes(id) ?? true);
  const twins = new Map(all.filter(({ labels }) => labels.isVulnerable).map((sample) => [pairOf(sample), sample]));
  const twinOf = (sample: Sample) => (sample.labels.isVulnerable ? undefined : twins.get(pairOf(sample)));
  // The verdict on a fixed sample may rest on its twin, and must not depend on whether that was chosen.
  const samples = distinct([...chosen, ...chosen.flatMap((sample) => twinOf(sample) ?? [])]);

  const plans: Plan[] = [];
  for (const sample of samples) {
    signal?.throwIfAborted();
    const source = await sources.read(sample.id);
    const own = await triggers.of(sample, source.files);
    plans.push({
      sample,
      triggers: own,
      names: own.programs.length > 0 ? (await readProvenance(root, sample.id))?.originalNames : undefined,
      crateKey: (own.programs.length > 0 && crateKeyOf(source)) || sample.id,
      digest: subjectDigest(sample, source),
    });
    reporter.progress("Reading samples", plans.length, samples.length);
  }

  const verdicts = new Map<Sample, SampleVerdict>();
  const verifier = await openVerifier(options);
  const verifyEqual = async (equal: readonly Plan[]): Promise<void> => {
    const programs = equal.flatMap((plan) =>
      plan.triggers.programs.map((trigger) => programOf(trigger, plan.sample, plan.names)),
    );
    // Read again, so that only the crates in hand are in memory.
    const source = programs.length > 0 && equal[0] && (await sources.read(equal[0].sample.id));
    const outcomes = source ? await verifier.runPrograms(source, programs) : [];
    for (const plan of equal) {
      const own = outcomes.splice(0, plan.triggers.programs.length);
      verdicts.set(plan.sample, verdictOf(plan.sample, plan.triggers, own, plan.names));
    }
    reporter.progress("Running triggers", verdicts.size, samples.length);
  };
  const failures: unknown[] = [];
  // After a failure the others still close their sandboxes, before the space under them is removed.
  const settle = async (equal: readonly Plan[]): Promise<void> => {
    if (failures.length === 0) await verifyEqual(equal).catch((error) => failures.push(error));
  };
  await pMap(groupBy(plans, ({ crateKey }) => crateKey).values(), settle, { concurrency: jobs });
  await verifier.close();
  if (failures.length > 0) throw failures[0];

  const finish = ({ sample, triggers }: Plan): SampleVerdict[] => {
    const [verdict, twin] = [verdicts.get(sample), twinOf(sample)];
    if (verdict === undefined) return [];
    return [verdict.vulnerable ? verdict : besideTwin(verdict, twin && verdicts.get(twin), triggers.programs)];
  };
  const report = { version: 1, samples: plans.slice(0, chosen.length).flatMap(finish) } as const;
  await keepEvidence(root, plans, report.samples, reporter);
  return report;
}

/** Only a checkout has a folder for what is ours. A dataset is left as it is. */
async function keepEvidence(
  root: string,
  plans: readonly Plan[],
  verdicts: readonly SampleVerdict[],
  reporter: Reporter,
) {
  if (!(await exists(join(root, STATE_FOLDER)))) return;
  const byId = new Map(verdicts.map((verdict) => [verdict.sample, verdict]));
  try {
    for (const { sample, triggers, digest } of plans) {
      const evidence = byId.get(sample.id);
      if (evidence)
        await writeEvidence(root, sample.id, { digest, programs: programsDigest(triggers.programs), evidence });
    }
  } catch (error) {
    reporter.warn(`The results are not kept in ${root}, so a pack of it will lack them: ${messageOf(error)}`);
  }
}

function pairOf({ vulnId, level }: Sample): string {
  return JSON.stringify([vulnId, level]);
}

function crateKeyOf(source: SampleSource): string | undefined {
  try {
    return subjectCrate(source).key;
  } catch (error) {
    // The verifier meets the same fault, and gives it as the cause.
    if (error instanceof MizanError) return undefined;
    throw error;
  }
}
