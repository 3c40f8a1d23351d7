import { join } from "node:path";
import { structuredPatch } from "diff";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import type { StyledLine } from "../../base/terminal.ts";
import { readPackedLog } from "../../dataset/checkout/mutation-log.ts";
import { readOriginals } from "../../dataset/checkout/originals.ts";
import { readProvenance } from "../../dataset/checkout/provenance.ts";
import { MIZAN_JSON, readMizanJson, samplesOf } from "../../dataset/mizan-json.ts";
import { openPack } from "../../dataset/parquet/open-pack.ts";
import { openSources } from "../../dataset/parquet/sample-source.ts";
import type { Labels, PackInfo, Sample } from "../../dataset/sample.ts";
import { type ChangedFile, sourceChangesOf } from "../source-changes.ts";
import { textsOf } from "../store/read-run.ts";
import { findSample } from "./find-sample.ts";
import { openOneRun } from "./show-attempt.ts";

export interface DiffOptions {
  /** A run folder, a checkout, or a parquet file. */
  readonly source: string;
  /** Its id, or a part that no other id has. */
  readonly sample: string;
}

export interface SampleDiff extends Pick<PackInfo, "variant" | "mutations"> {
  readonly version: 1;
  readonly sample_id: string;
  readonly original_labels: Labels;
  readonly labels: Labels;
  /** The changed files. `patch` is a unified diff from the original, with paths relative to the crate. */
  readonly files: readonly Readonly<{ path: string; patch: string }>[];
}

type Mutated = Parameters<typeof sourceChangesOf>[0] &
  Readonly<{ samples: readonly Sample[]; dataset: Pick<PackInfo, "variant" | "mutations"> }>;

/** Finding the shortest diff takes the square of this. Past it, a file is shown as replaced whole. */
const MAX_CHANGED_LINES = 10_000;

/** What the mutations did to a sample. */
export async function diffSample({ source, sample: wanted }: DiffOptions): Promise<SampleDiff> {
  const mutated = await open(source);
  const { id, labels } = findSample(mutated.samples, wanted, source);
  const changes = await sourceChangesOf(mutated, mutated.dataset, id);
  if (changes.kind === "unavailable") throw new InputError(`${source}, sample ${id}: ${changes.why}`);
  return {
    version: 1,
    sample_id: id,
    variant: mutated.dataset.variant,
    mutations: mutated.dataset.mutations,
    original_labels: (await mutated.readProvenance(id))?.originalLabels ?? labels,
    labels,
    files: changes.kind === "changed" ? changes.files.map((file) => ({ path: file.path, patch: patchOf(file) })) : [],
  };
}

async function open(path: string): Promise<Mutated> {
  if (path.endsWith(".parquet")) {
    const pack = await openPack(path);
    return {
      samples: pack.samples,
      dataset: pack.info,
      readSources: async (id) => textsOf((await pack.readSource(id)).files),
      readOriginals: async (id) => textsOf(await pack.readOriginals(id)),
      readProvenance: (id) => pack.readProvenance(id),
    };
  }
  if (await exists(join(path, MIZAN_JSON))) {
    return {
      samples: samplesOf(await readMizanJson(path)),
      dataset: (await readPackedLog(path)).summary,
      readSources: async (id) => textsOf((await (await openSources(path)).read(id)).files),
      readOriginals: async (id) => textsOf(await readOriginals(path, id)),
      readProvenance: (id) => readProvenance(path, id),
    };
  }
  const run = await openOneRun(path);
  return { ...run, dataset: run.info.dataset };
}

function patchOf({ path, original, mutated }: ChangedFile): string {
  const hunksOf = (before: string, after: string) =>
    structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_CHANGED_LINES })?.hunks;
  const hunks = hunksOf(original, mutated) ?? [replacement(original, mutated)];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  return `${[`--- a/${path}`, `+++ b/${path}`, ...lines].join("\n")}\n`;
}

function replacement(original: string, mutated: string) {
  const [before, after] = [original, mutated].map((text, side) => {
    const lines = text.replace(/\n$/, "").split("\n");
    const end = text.endsWith("\n") ? [] : ["\\ No newline at end of file"];
    return { count: lines.length, lines: [...lines.map((line) => "-+"[side] + line), ...end] };
  });
  const lines = [...(before?.lines ?? []), ...(after?.lines ?? [])];
  return { oldStart: 1, oldLines: before?.count ?? 0, newStart: 1, newLines: after?.count ?? 0, lines };
}

const STYLES: Readonly<Record<string, StyledLine["style"]>> = { "+": "green", "-": "red", "@": "cyan" };

export function formatDiff({
  sample_id,
  variant,
  mutations,
  original_labels,
  labels,
  files,
}: SampleDiff): StyledLine[] {
  const title: StyledLine = { text: `${sample_id} in the variant ${variant}`, style: "bold" };
  if (files.length === 0) return [title, { text: "Nothing was changed." }];
  const moved = (kind: "functions" | "lines"): StyledLine[] => {
    const [before, after] = [original_labels, labels].map((side) =>
      Object.entries<readonly (string | number)[]>(side[kind])
        .map(([file, all]) => `${file}: ${all.join(", ")}`)
        .join("; "),
    );
    return before === after ? [] : [{ text: `Labelled ${kind} were ${before}` }, { text: `  and are now ${after}` }];
  };
  const patchLines = ({ patch }: SampleDiff["files"][number]) =>
    patch
      .slice(0, -1)
      .split("\n")
      .map(
        (line, index): StyledLine => ({
          text: line.replace(/\r$/, ""),
          style: index < 2 ? "bold" : STYLES[line.charAt(0)],
        }),
      );
  return [
    title,
    { text: `Mutations: ${mutations.join(", ")}` },
    ...moved("functions"),
    ...moved("lines"),
    { text: "" },
    ...files.flatMap(patchLines),
  ];
}
