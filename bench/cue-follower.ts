import { sumOf } from "../src/base/collections.ts";
import { seededRandom } from "../src/base/random.ts";
import { readProvenance } from "../src/dataset/checkout/provenance.ts";
import { textOf } from "../src/dataset/labels/crate-code.ts";
import { codeTokens, findItems } from "../src/dataset/labels/items.ts";
import { samplesOf } from "../src/dataset/mizan-json.ts";
import { openSources } from "../src/dataset/parquet/sample-source.ts";
import { withinAny } from "../src/mutate/mutations/shared/spans.ts";
import { linesOf } from "../src/text/lines.ts";

// A classifier that never reads the code. It calls a sample vulnerable if it has a cue, and blames the lines just after
// each cue. The control is the same classifier with as many cues, on lines drawn at random from the whole dataset.
// Cues and bugs are both found in functions and not among imports, which anyone knows without a cue; so a second
// control draws only from the lines of functions and of `impl` and trait headers.

const LINES_BLAMED = 5;

/** A line of the crate's own code, not of a cue. */
type Line = Readonly<{ sample: number; file: string; isInItem: boolean; isLabelled: boolean; followsCue: boolean }>;
/**
 * `labelsCued` is the share of labelled lines that directly follow a cue. Where cues are dense nearly every line is
 * blamed, so it sees leaks that `lineF1` cannot.
 */
type Scores = Readonly<{ verdictAccuracy: number; lineF1: number; labelsCued: number }>;

/** `p` is the share of the random draws that did at least as well. */
export type Comparison = Readonly<{ withCues: number; atRandom: number; p: number }>;

export type Control = "any line" | "lines of items";

/** The lines of all samples, and for each sample whether it is vulnerable. */
export type Corpus = Readonly<{ verdicts: readonly boolean[]; lines: readonly Line[] }>;

export function followCues({ verdicts, lines }: Corpus, control: Control, draws: number) {
  const labelled = lines.filter(({ isLabelled }) => isLabelled).length;
  const score = (cues: Iterable<number>) => scoresOf(cues, lines, verdicts, labelled);
  const indexesOf = (fits: (line: Line) => boolean) => lines.flatMap((line, index) => (fits(line) ? [index] : []));
  const cues = indexesOf(({ followsCue }) => followsCue);
  const places = indexesOf(({ isInItem, followsCue }) => control === "any line" || isInItem || followsCue);
  const random = seededRandom("cue-follower");
  const controls = Array.from({ length: draws }, () => {
    const drawn = new Set<number>();
    while (drawn.size < cues.length) drawn.add(random.pick(places));
    return score(drawn);
  });
  const real = score(cues);
  const compare = (metric: keyof Scores): Comparison => ({
    withCues: real[metric],
    atRandom: sumOf(controls, (control) => control[metric]) / draws,
    p: (1 + controls.filter((control) => control[metric] >= real[metric]).length) / (1 + draws),
  });
  return { verdictAccuracy: compare("verdictAccuracy"), lineF1: compare("lineF1"), labelsCued: compare("labelsCued") };
}

function scoresOf(cues: Iterable<number>, lines: readonly Line[], verdicts: readonly boolean[], labelled: number) {
  const accused = new Set<number | undefined>();
  const blamed = new Set<Line>();
  for (const cue of cues) {
    const first = lines[cue];
    accused.add(first?.sample);
    for (const line of lines.slice(cue, cue + LINES_BLAMED)) {
      if (line.sample === first?.sample && line.file === first.file) blamed.add(line);
    }
  }
  const hits = sumOf([...blamed], ({ isLabelled }) => Number(isLabelled));
  return {
    verdictAccuracy: verdicts.filter((verdict, sample) => verdict === accused.has(sample)).length / verdicts.length,
    lineF1: (2 * hits) / (blamed.size + labelled),
    labelsCued: sumOf([...cues], (cue) => Number(lines[cue]?.isLabelled)) / labelled,
  };
}

/** Several checkouts of one dataset, mutated with different seeds, make a larger corpus. */
export async function readCorpus(checkouts: readonly string[]): Promise<Corpus> {
  const [verdicts, lines]: [boolean[], Line[]] = [[], []];
  for (const checkout of checkouts) await addSamples(checkout, verdicts, lines);
  return { verdicts, lines };
}

async function addSamples(checkout: string, verdicts: boolean[], lines: Line[]): Promise<void> {
  const sources = await openSources(checkout);
  for (const { id, labels } of samplesOf(sources.mizanJson)) {
    const sample = verdicts.push(labels.isVulnerable) - 1;
    const provenance = await readProvenance(checkout, id);
    const cues = new Set(Object.values(provenance?.cues ?? {}).flat());
    for (const entry of (await sources.read(id)).files.filter(({ path }) => path.endsWith(".rs"))) {
      const [file, text] = [entry.path, textOf(entry)];
      const { lineAt, spanOf } = linesOf(text);
      const inItem = withinAny(findItems(text).map(({ kind, span, header }) => (kind === "fn" ? span : header)));
      const withCode = new Set(codeTokens(text).map(({ start }) => lineAt(start)));
      let followsCue = false;
      for (const [index, content] of text.split("\n").entries()) {
        const isOwn = provenance?.lineOrigins[file]?.[index]?.length !== 0;
        if (!isOwn) followsCue ||= cues.has(/(?<=\/\/ ).*|(?<=")[^"]+(?=")/.exec(content)?.[0] ?? "");
        else if (withCode.has(index + 1)) {
          const isInItem = inItem(spanOf(index + 1).start + content.search(/\S/));
          const isLabelled = labels.lines[file]?.includes(index + 1) ?? false;
          lines.push({ sample, file, isInItem, isLabelled, followsCue });
          followsCue = false;
        }
      }
    }
  }
}
