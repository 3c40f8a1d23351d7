import { groupBy } from "../base/collections.ts";
import { digestOf } from "../base/hash.ts";
import type { Provenance } from "../dataset/sample.ts";
import type { CompareOptions } from "../results/compare/compare.ts";
import { compareMutations } from "../results/compare/compare-study.ts";
import type { NamedRun } from "../results/compare/series.ts";
import { openRun } from "../results/open-run.ts";
import { publishableInfo } from "../results/publish/publishable.ts";
import type { Attempt, Run, RunInfo } from "../results/store/record.ts";
import { answeringSettings } from "../results/store/settings.ts";
import { Interned } from "./interned.ts";
import { answersPath, originsPath, type SiteAnswers, type SiteEffects, type SiteOrigins } from "./site-data.ts";
import type { WriteData } from "./site-folder.ts";

/** Writes what the page needs to run `compareRuns` on any two runs. Runs of one variant share their origins. */
export class AnswerStore {
  private readonly written = new Set<string>();

  constructor(private readonly write: WriteData) {}

  /** `attempts` are the run's own, as they may be published. */
  async add(run: Run, id: string, attempts: readonly Attempt[]): Promise<void> {
    const { info } = run;
    // A checker's own words may name the machine.
    const samples = run.samples.map(({ evidence, ...sample }) => ({
      ...sample,
      evidence: evidence && { ...evidence, detail: "" },
    }));
    const hasSources = samples[0] !== undefined && (await run.readSources(samples[0].id)) !== undefined;
    const origins = digestOf(JSON.stringify([info.dataset.digest, hasSources, samples.map(({ id }) => id)])).slice(
      0,
      32,
    );
    if (!this.written.has(origins)) await this.write(originsPath(origins), await originsOf(run));
    this.written.add(origins);
    await this.write(answersPath(id), {
      info: publishableInfo(info),
      samples,
      attempts,
      origins,
    } satisfies SiteAnswers);
  }
}

async function originsOf(run: Run): Promise<SiteOrigins> {
  const lineOrigins = new Interned<Provenance["lineOrigins"][string]>();
  const samples: SiteOrigins["samples"][number][] = [];
  for (const { id } of run.samples) {
    const [provenance, sources] = [await run.readProvenance(id), await run.readSources(id)];
    const rust = sources && [...sources].filter(([path]) => path.endsWith(".rs"));
    samples.push({
      id,
      rustDigest: rust && digestOf(...rust.flat().map((text) => text.replaceAll("\r\n", "\n"))),
      provenance: provenance && {
        ...provenance,
        lineOrigins: Object.entries(provenance.lineOrigins).map(([path, lines]) => [path, lineOrigins.indexOf(lines)]),
      },
    });
  }
  return { samples, lineOrigins: lineOrigins.values };
}

/** `name` is the end of its path, which may be published. */
export type PlacedRun = Readonly<{ path: string; name: string; dataset: string; info: RunInfo }>;

/** Each mutation's paired effect, as `mizan compare` gives it for the runs of each dataset. */
export async function effectsOf(runs: readonly PlacedRun[], options: CompareOptions): Promise<SiteEffects> {
  const tables = [];
  const datasets = groupBy(runs, (run) => run.dataset);
  for (const [dataset, members] of datasets) {
    const sizeOf = ({ info }: PlacedRun): number => info.dataset.mutations.length;
    const candidates = members.filter((a) => members.some((b) => Math.abs(sizeOf(a) - sizeOf(b)) === 1));
    const { effects, warnings } = await compareMutations(reopened(candidates), options);
    const suffix = datasets.size === 1 ? "" : ` on ${dataset}`;
    tables.push({ effects: effects.map((effect) => ({ ...effect, subject: effect.subject + suffix })), warnings });
  }
  return { effects: tables.flatMap(({ effects }) => effects), warnings: tables.flatMap(({ warnings }) => warnings) };
}

async function* reopened(runs: readonly PlacedRun[]): AsyncGenerator<NamedRun> {
  for (const { path, name } of runs) yield { folder: name, run: asPublished(await openRun(path)) };
}

/** Settings that are private still tell one series from another, through their digest. */
export function asPublished(run: Run): Run {
  const settings = { digest: digestOf(JSON.stringify([run.info.subject, answeringSettings(run.info.settings)])) };
  return { ...run, info: { ...publishableInfo(run.info), cutoff: run.info.cutoff, settings } };
}
