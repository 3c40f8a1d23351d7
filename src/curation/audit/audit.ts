import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { InputError } from "../../base/errors.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { refuseUnfinished } from "../../dataset/checkout/checkout-state.ts";
import { hasCues, readPackedLog } from "../../dataset/checkout/mutation-log.ts";
import { readProvenance } from "../../dataset/checkout/provenance.ts";
import { withDataset } from "../../dataset/dataset-location.ts";
import type { Fingerprinted } from "../../dataset/labels/contradictions.ts";
import { fingerprintOf } from "../../dataset/labels/crate-code.ts";
import { MIZAN_JSON, samplesOf } from "../../dataset/mizan-json.ts";
import { openPack } from "../../dataset/parquet/open-pack.ts";
import { openSources } from "../../dataset/parquet/sample-source.ts";
import type { Sample } from "../../dataset/sample.ts";
import { buildFindings } from "./builds.ts";
import { type BestScores, bestScores, duplicateFindings } from "./duplicates.ts";
import { evidenceFindings } from "./evidence.ts";
import { featuresOf } from "./features.ts";
import { type AuditFinding, type AuditSubject, leakFinding, RULES } from "./finding.ts";
import { gatedLabelFindings } from "./gated-labels.ts";
import { besideFindings, giveAwayFindings, type Mentioning, mentionsIn } from "./give-aways.ts";
import { labelFindings } from "./label-rules.ts";
import { oneSidedTalkFindings, type Talking, talkIn } from "./one-sided-talk.ts";
import { oneSidedDependencyFindings, type Packaged, packageFactsOf, twinVersionFindings } from "./package-leaks.ts";
import { type Featured, FeatureIndex, predictorFindings, usesOwnName } from "./predictors.ts";
import { mapViews, viewsOf } from "./view.ts";

interface AuditOptions extends WorkOptions {
  /** A dataset or a checkout, given as for `checkout`, or a parquet file. */
  readonly dataset?: string;
  /** False leaves out the rules that need cargo: that samples build, and what their triggers show. */
  readonly build?: boolean;
}

export interface AuditReport {
  readonly version: 1;
  readonly samples: number;
  readonly best_scores: BestScores;
  readonly findings: readonly AuditFinding[];
}

/** All that the rules across samples need of one sample, so that its files can be let go. */
type Summary = Fingerprinted &
  Mentioning &
  Talking &
  Packaged &
  Featured &
  Readonly<{ findings: readonly AuditFinding[] }>;

/** Finds faults and leaks in a dataset. It changes nothing. */
export async function auditDataset(options: AuditOptions = {}): Promise<AuditReport> {
  const { dataset } = options;
  if (dataset !== undefined && (await isPackFile(dataset))) return audit(await openPack(dataset), options);
  return withDataset(dataset, options, async (root) => {
    await refuseUnfinished(root);
    const { mizanJson, read } = await openSources(root);
    const info = (await readPackedLog(root)).summary;
    const subject = { root, info, samples: samplesOf(mizanJson), readSource: read };
    return audit({ ...subject, readProvenance: (id) => readProvenance(root, id) }, options);
  });
}

async function audit(subject: AuditSubject, options: AuditOptions): Promise<AuditReport> {
  const { reporter = silentReporter, signal, build = true } = options;
  const { samples, root } = subject;
  const index = new FeatureIndex();
  const summaries: Summary[] = [];
  const unreadable: AuditFinding[] = [];
  for (const sample of samples) {
    signal?.throwIfAborted();
    try {
      summaries.push(await summarize(subject, sample, index));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unreadable.push({ rule: "unreadable", severity: "error", samples: [sample.id], message: error.message });
    }
    reporter.progress("Reading samples", summaries.length + unreadable.length, samples.length);
  }
  const readable = { ...subject, samples: summaries.map(({ sample }) => sample) };
  const notBuilt: AuditFinding = {
    rule: "not-checked",
    severity: "info",
    samples: [],
    message: "No sample was built.",
  };
  const ownFindings = summaries.flatMap((summary) => summary.findings);
  // A dataset may note what the source has already shown.
  const isNews = ({ rule, samples: [id] }: AuditFinding): boolean =>
    !ownFindings.some((own) => own.rule === rule && own.samples[0] === id);
  const findings = [
    ...unreadable,
    ...ownFindings,
    ...(await evidenceFindings(readable, options)).filter(isNews),
    ...duplicateFindings(summaries),
    ...giveAwayFindings(summaries),
    ...oneSidedTalkFindings(summaries),
    ...(root === undefined ? [] : await besideFindings(root, readable.samples)),
    ...targetedFindings(subject),
    ...predictorFindings(summaries, index),
    ...twinVersionFindings(summaries),
    ...oneSidedDependencyFindings(summaries),
    ...(build ? await buildFindings(readable, options) : [notBuilt]),
  ];
  const order = Object.keys(RULES);
  findings.sort((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule));
  return { version: 1, samples: samples.length, best_scores: bestScores(summaries), findings };
}

async function summarize(subject: AuditSubject, sample: Sample, index: FeatureIndex): Promise<Summary> {
  const views = viewsOf(await subject.readSource(sample.id));
  const cues = Object.entries((await subject.readProvenance(sample.id))?.cues ?? {});
  const cueMutations = cues.filter(([, texts]) => texts.length > 0).map(([mutation]) => mutation);
  const cueTexts = cues.flatMap(([, texts]) => texts);
  const { code } = views.stored;
  return {
    sample,
    fingerprint: fingerprintOf(code),
    // Copies, as slices would keep every file that they came from in memory.
    ...structuredClone({
      findings: [...labelFindings(sample, code), ...(await gatedLabelFindings(sample, code))],
      mentions: mentionsIn(views, sample, cueTexts),
      talk: talkIn(views, cueTexts),
      facts: mapViews(views, packageFactsOf),
    }),
    features: mapViews(views, (view) => index.numbersOf(featuresOf(view.files, view.code, cueMutations))),
    usesOwnName: usesOwnName(views.stored),
  };
}

/** Needs no fixed samples and no statistics: cues put at the labelled lines give them away even if every sample is vulnerable. */
function targetedFindings({ info, samples }: AuditSubject): AuditFinding[] {
  const ids = samples.filter(({ labels }) => labels.isVulnerable).map(({ id }) => id);
  if (info.placement !== "targeted" || !hasCues(info.mutations) || ids.length === 0) return [];
  const message = "The mutation log says that cues were put only around labelled lines.";
  return [leakFinding({ rule: "targeted-cues", severity: "error", samples: ids, message }, false)];
}

async function isPackFile(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats === undefined ? path.endsWith(".parquet") : stats.isFile() && basename(path) !== MIZAN_JSON;
}
