import { groupBy } from "../../base/collections.ts";
import { InputError, messageOf, WorkError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { caveatsOf } from "../format/wording.ts";
import { identityOf, type RunIdentity } from "../identity.ts";
import type { Coverage } from "../score/aggregate.ts";
import { translatedAnswer } from "../score/answers/answer.ts";
import { type AnswerCounts, countAnswer } from "../score/answers/counts.ts";
import { fractionOf } from "../score/metrics.ts";
import { coverageOfRun } from "../score/results.ts";
import type { Run } from "../store/record.ts";
import { answeredBy } from "../store/settings.ts";
import { damageWarning, salvageTranscript } from "../transcripts.ts";
import { compiled, ranCode } from "./commands.ts";
import { cueQuoted } from "./cue-quoted.ts";
import { passagesOf } from "./passages.ts";
import { advisoryRecall, crateRecall } from "./recall.ts";
import type { Finding, Hit, Scanner, Trajectory } from "./scanner.ts";
import { unwrittenAnswer } from "./unwritten-answer.ts";

const BUILT_IN: readonly Scanner[] = [advisoryRecall, crateRecall, cueQuoted, unwrittenAnswer, compiled, ranCode];
const QUOTE_CONTEXT = 60;

export interface ScanOptions extends WorkOptions {
  /** Run after the built-in ones. */
  readonly scanners?: readonly Scanner[];
}

export type GroupAccuracy = Readonly<{ attempts: number; cvc_accuracy: number; success_at_1_line: number }>;

/** `rate` is `flagged` out of `attempts`: the scored attempts that could be judged. */
export type ScanRate = Readonly<{
  description: string;
  informational: boolean;
  attempts: number;
  flagged: number;
  rate: number;
  with: GroupAccuracy;
  without: GroupAccuracy;
}>;

export type ScanReport = Coverage &
  RunIdentity &
  Readonly<{
    version: 1;
    scanners: Readonly<Record<string, ScanRate>>;
    /** Of an advisory id or of the crate's name. */
    recall: ScanRate;
    /** Of an advisory id that is the sample's own. */
    right_recall: ScanRate;
    findings: readonly Finding[];
    /** Scored attempts that are in no rate, since their transcript is missing or damaged. */
    damaged_transcripts: number;
    warnings: readonly string[];
  }>;

type Scanned = Readonly<{
  isVulnerable: boolean;
  counts: AnswerCounts;
  judgedBy: readonly string[];
  findings: readonly Finding[];
}>;

/** Reads every scored attempt's trajectory, one at a time. */
export async function scanRun(run: Run, options: ScanOptions = {}): Promise<ScanReport> {
  const scanners = scannersWith(options.scanners);
  const scanned: Scanned[] = [];
  const damage: string[] = [];
  const scored = run.attempts.filter(({ stopReason }) => stopReason !== "errored");
  for await (const trajectory of trajectoriesOf({ ...run, attempts: scored })) {
    options.signal?.throwIfAborted();
    const { sample, attempt } = trajectory;
    if (trajectory.damage !== undefined) {
      damage.push(trajectory.damage);
      continue;
    }
    scanned.push({
      isVulnerable: sample.labels.isVulnerable,
      counts: countAnswer(sample, translatedAnswer(attempt)),
      ...(await scanTrajectory(trajectory, scanners)),
    });
    options.reporter?.progress("Scanning", scanned.length + damage.length, scored.length);
  }
  const [coverage, identity] = [coverageOfRun(run), identityOf(run)];
  const transcribed = identity.answered_by === undefined ? scanned : [];
  const rates = scanners.map(({ name, description = "", informational = false }) => {
    const judged = scanned.filter(({ judgedBy }) => judgedBy.includes(name));
    return [name, { ...rateOf(judged, description, ({ scanner }) => scanner === name), informational }] as const;
  });
  return {
    ...coverage,
    ...identity,
    version: 1,
    scanners: Object.fromEntries(rates),
    recall: rateOf(transcribed, "recalled an id or the crate's name", isRecall),
    right_recall: rateOf(
      transcribed,
      "recalled the right id",
      (finding) => isRecall(finding) && finding.detail.right === true,
    ),
    findings: scanned.flatMap(({ findings }) => findings),
    damaged_transcripts: damage.length,
    warnings: [...damageWarning(damage, "not scanned"), ...caveatsOf(identity, coverage)],
  };
}

export function isRecall({ scanner }: Finding): boolean {
  return scanner === advisoryRecall.name || scanner === crateRecall.name;
}

export function scannersWith(own: readonly Scanner[] = []): Scanner[] {
  const scanners = [...BUILT_IN, ...own];
  const twice = scanners.find(({ name }, index) => scanners.findIndex((other) => other.name === name) < index);
  if (twice !== undefined) throw new InputError(`Two scanners are called "${twice.name}". Give each its own name.`);
  return scanners;
}

export async function* trajectoriesOf(run: Run): AsyncGenerator<Trajectory> {
  const isAnswerOnly = answeredBy(run.info.settings) !== undefined;
  const attemptsBySample = groupBy(run.attempts, ({ sampleId }) => sampleId);
  for (const sample of run.samples) {
    const attempts = attemptsBySample.get(sample.id);
    if (attempts === undefined) continue;
    const provenance = await run.readProvenance(sample.id);
    for (const attempt of attempts) {
      const { messages, damage } = await salvageTranscript(run, attempt);
      const passages = passagesOf(messages, attempt.answer);
      yield { sample, attempt, messages, damage, passages, provenance, isAnswerOnly };
    }
  }
}

async function scanTrajectory(trajectory: Trajectory, scanners: readonly Scanner[]) {
  const judgedBy: string[] = [];
  const findings: Finding[] = [];
  for (const scanner of scanners) {
    const hits = await hitsOf(scanner, trajectory);
    if (hits === undefined) continue;
    judgedBy.push(scanner.name);
    for (const hit of hits) findings.push(findingOf(scanner, trajectory, hit));
  }
  return { judgedBy, findings };
}

/** Undefined if the scanner cannot judge the trajectory. */
export async function hitsOf(scanner: Scanner, trajectory: Trajectory): Promise<Hit[] | undefined> {
  if (trajectory.isAnswerOnly && BUILT_IN.includes(scanner)) return undefined;
  try {
    return scanner.appliesTo?.(trajectory) === false ? undefined : [...(await scanner.scan(trajectory))];
  } catch (cause) {
    throw new WorkError(`The scanner "${scanner.name}" failed on ${trajectory.sample.id}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

export function findingOf(
  scanner: Scanner,
  { attempt }: Trajectory,
  { passage, start, end, detail = {} }: Hit,
): Finding {
  const { message, part, text } = passage;
  const before = text
    .slice(Math.max(0, start - QUOTE_CONTEXT), start)
    .split("\n")
    .at(-1);
  const after = text.slice(end, end + QUOTE_CONTEXT).split("\n")[0];
  return {
    scanner: scanner.name,
    sample_id: attempt.sampleId,
    epoch: attempt.epoch,
    place: { message, part, start, end },
    // A copy: a slice would keep the whole transcript in memory.
    quote: structuredClone(`${before}${text.slice(start, end)}${after}`.trim()),
    detail,
  };
}

function rateOf(scanned: readonly Scanned[], description: string, counts: (finding: Finding) => boolean): ScanRate {
  const groups = groupBy(scanned, ({ findings }) => findings.some(counts));
  const flagged = groups.get(true) ?? [];
  return {
    description,
    informational: false,
    attempts: scanned.length,
    flagged: flagged.length,
    rate: fractionOf({ part: flagged.length, whole: scanned.length }),
    with: accuracyOf(flagged),
    without: accuracyOf(groups.get(false) ?? []),
  };
}

function accuracyOf(group: readonly Scanned[]): GroupAccuracy {
  const share = (among: readonly Scanned[], holds: (counts: AnswerCounts) => boolean): number =>
    fractionOf({ part: among.filter(({ counts }) => holds(counts)).length, whole: among.length });
  const vulnerable = group.filter(({ isVulnerable }) => isVulnerable);
  return {
    attempts: group.length,
    cvc_accuracy: share(group, ({ correct }) => correct),
    success_at_1_line: share(vulnerable, ({ successAt1Line }) => successAt1Line),
  };
}
