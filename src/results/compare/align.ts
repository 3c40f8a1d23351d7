import { dequal } from "dequal";
import { distinct } from "../../base/collections.ts";
import type { Labels, PackInfo } from "../../dataset/sample.ts";
import type { Answer } from "../score/answers/answer.ts";
import { labelledFunctions, labelledLines, lineKey } from "../score/answers/counts.ts";
import { answersOf, type SampleAnswers } from "../score/results.ts";
import type { Run } from "../store/record.ts";
import { originalHeader } from "./original-headers.ts";
import { lineTracer, type Version } from "./original-lines.ts";

export type Both<T> = Readonly<{ a: T; b: T }>;

/**
 * How a sample of one run relates to the sample with its id in the other.
 * "traced" is two mutations of one original; "untraced" is the same without the record that leads back to it.
 */
export type Relation = "same" | "traced" | "untraced" | "different";

export interface AlignedSample {
  readonly relation: Relation;
  readonly asGiven: Both<SampleAnswers>;
  /** Labels and guesses in terms of the original source. */
  readonly asOriginal: Both<SampleAnswers>;
  /** Puts other answers to the sample in those terms. */
  trace(given: Both<SampleAnswers>): Both<SampleAnswers>;
}

/** The samples whose ids are in both runs. */
export async function alignSamples(runs: Both<Run>): Promise<AlignedSample[]> {
  const ofB = new Map(answersOf(runs.b).map((answers) => [answers.sample.id, answers]));
  const aligned: AlignedSample[] = [];
  for (const a of answersOf(runs.a)) {
    const b = ofB.get(a.sample.id);
    if (b === undefined) continue;
    const [asGiven, versions] = [
      { a, b },
      { a: await versionOf(runs.a, a), b: await versionOf(runs.b, b) },
    ];
    const relation = await relationOf(runs, asGiven, versions);
    const trace = (given: Both<SampleAnswers>) => traceBoth(given, versions, relation);
    aligned.push({ relation, asGiven, asOriginal: trace(asGiven), trace });
  }
  return aligned;
}

async function versionOf(run: Run, { sample }: SampleAnswers): Promise<Version> {
  return { labels: sample.labels, provenance: await run.readProvenance(sample.id) };
}

async function relationOf(runs: Both<Run>, { a, b }: Both<SampleAnswers>, versions: Both<Version>): Promise<Relation> {
  const [labelsOfA, labelsOfB] = [originalLabelsOf(versions.a), originalLabelsOf(versions.b)];
  if (a.sample.crateName !== b.sample.crateName || !dequal(verdictOf(labelsOfA), verdictOf(labelsOfB))) {
    return "different";
  }
  if (runs.a.info.dataset.digest === runs.b.info.dataset.digest) {
    // A log only states its digest, and nothing ties its labels to it.
    return dequal(placesOf(a.sample.labels), placesOf(b.sample.labels)) ? "same" : "different";
  }
  if (!dequal(placesOf(labelsOfA), placesOf(labelsOfB))) {
    const lacksRecord = async (side: "a" | "b") =>
      versions[side].provenance === undefined && (await mayBeMutated(runs[side], a.sample.id));
    return (await lacksRecord("a")) || (await lacksRecord("b")) ? "untraced" : "different";
  }
  if (!dequal(versions.a.provenance, versions.b.provenance)) return "traced";
  const bothPlain = [runs.a, runs.b].every(({ info }) => isPlain(info.dataset));
  return bothPlain && (await sourcesDiffer(runs, a.sample.id)) ? "different" : "same";
}

function originalLabelsOf({ labels, provenance }: Version): Labels {
  return provenance?.originalLabels ?? labels;
}

/** What no mutation changes. */
function verdictOf({ isVulnerable, cweTypes }: Labels): unknown {
  return [isVulnerable, new Set(cweTypes)];
}

function placesOf(labels: Labels): unknown {
  const functions = labelledFunctions(labels).map(({ file, signature }) => JSON.stringify([file, signature]));
  return [new Set(functions), new Set(labelledLines(labels).map(lineKey))];
}

function isPlain({ mutations, variant }: PackInfo): boolean {
  return mutations.length === 0 && variant !== "unknown";
}

/** An imported log does not list its mutations, and has no sources. */
async function mayBeMutated(run: Run, sampleId: string): Promise<boolean> {
  const { dataset } = run.info;
  return !isPlain(dataset) || (dataset.variant !== "vanilla" && (await run.readSources(sampleId)) === undefined);
}

async function sourcesDiffer({ a, b }: Both<Run>, sampleId: string): Promise<boolean> {
  const rustOf = async (run: Run) => {
    const sources = await run.readSources(sampleId);
    const files = sources && [...sources].filter(([path]) => path.endsWith(".rs"));
    return files && new Map(files.map(([path, text]) => [path, text.replaceAll("\r\n", "\n")]));
  };
  const [ofA, ofB] = [await rustOf(a), await rustOf(b)];
  return ofA !== undefined && ofB !== undefined && !dequal(ofA, ofB);
}

function traceBoth(given: Both<SampleAnswers>, versions: Both<Version>, relation: Relation): Both<SampleAnswers> {
  const original = originalLabelsOf(versions.a);
  const traceLine = lineTracer([versions.a, versions.b], original);
  const trace = (side: "a" | "b"): SampleAnswers => {
    const { sample, answers } = given[side];
    const header = (signature: string) => originalHeader(signature, versions[side].provenance?.originalNames ?? {});
    const traceAnswer = (answer: Answer): Answer => {
      const lines =
        relation === "untraced" ? answer.lines : answer.lines.flatMap((line) => traceLine(versions[side], line));
      return {
        ...answer,
        functions: answer.functions.map(({ file, signature }) => ({ file, signature: header(signature) })),
        lines: [...new Map(lines.map((line) => [lineKey(line), line])).values()],
      };
    };
    const functions = Object.entries(sample.labels.functions).map(([file, all]) => [file, distinct(all.map(header))]);
    const lines = relation === "untraced" ? sample.labels.lines : original.lines;
    return {
      ...given[side],
      sample: { ...sample, labels: { ...sample.labels, functions: Object.fromEntries(functions), lines } },
      answers: answers.map(({ answer, ...rest }) => ({ ...rest, answer: answer && traceAnswer(answer) })),
    };
  };
  return { a: trace("a"), b: trace("b") };
}
