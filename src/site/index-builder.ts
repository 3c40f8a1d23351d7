import { groupBy } from "../base/collections.ts";
import { VERSION } from "../base/version.ts";
import { seedsOf, seriesOf } from "../results/compare/series.ts";
import { runLabel } from "../results/format/wording.ts";
import { identityOf } from "../results/identity.ts";
import { publishableInfo } from "../results/publish/publishable.ts";
import type { SampleFacts, SampleResult } from "../results/score/aggregate.ts";
import type { Answer } from "../results/score/answers/answer.ts";
import { DEFAULT_LINE_DISTANCE } from "../results/score/answers/near-lines.ts";
import { baselineResults, flagUnsafe } from "../results/score/baselines.ts";
import { DEFAULT_SEED } from "../results/score/bootstrap.ts";
import { answersOf, resultsOf, setCounter } from "../results/score/results.ts";
import { markUnknownUsage, spendingOfRun } from "../results/score/spending.ts";
import { TALLY_FIELDS, type Tally } from "../results/score/tally.ts";
import type { Attempt, Run, RunInfo } from "../results/store/record.ts";
import { Interned } from "./interned.ts";
import { benchmarkOf, type RunName } from "./run-names.ts";
import type { PackedAttempt, PackedResult, SiteBaseline, SiteIndex, SiteRun } from "./site-data.ts";

const countSets = setCounter(DEFAULT_LINE_DISTANCE);

/** Gathers the first page's data from one run after another, scoring each from its raw answers. */
export class IndexBuilder {
  private readonly samples = new Interned<SampleFacts>();
  private readonly tallies = new Interned<number[]>();
  private readonly runs: Omit<SiteRun, "pool">[] = [];
  private readonly origins: Readonly<{ place: number; folder: string; info: RunInfo }>[] = [];
  private readonly baselines = new Interned<SiteBaseline>();
  private readonly flagged = new Map<string, ReadonlyMap<string, Answer> | undefined>();

  /** `recalled` has the attempts in which the agent recalled an advisory or the crate; `damaged`, those that cannot tell. */
  async add(
    given: Run,
    { path = "", benchmark = benchmarkOf(given.info), ...name }: RunName,
    recalled: ReadonlySet<Attempt>,
    damaged?: ReadonlySet<Attempt>,
  ): Promise<void> {
    const run = { ...given, info: publishableInfo(given.info) };
    const results = resultsOf(answersOf(run), countSets);
    const attempts = groupBy(run.attempts, ({ sampleId }) => sampleId);
    const dataset = { ...given.info.dataset, benchmarkName: benchmark };
    this.origins.push({ place: this.runs.length, folder: path, info: { ...given.info, dataset } });
    this.runs.push({
      ...name,
      identity: identityOf(run),
      benchmark,
      seed: run.info.dataset.seed,
      baselines: await this.addBaselines(run, benchmark),
      setup: setupOf(run.info),
      absentSamples: run.info.absentSamples?.length ?? 0,
      spending: await spendingOfRun(run),
      results: results.map((result) => [
        this.samples.indexOf(result.sample),
        (attempts.get(result.sample.id) ?? []).map((attempt) =>
          this.packAttempt(
            markUnknownUsage(attempt, run.info),
            result,
            damaged?.has(attempt) ? null : recalled.has(attempt),
          ),
        ),
      ]),
    });
  }

  build(): SiteIndex {
    const rivals = groupBy(this.runs, titleOf);
    const pools = this.pools();
    return {
      toolVersion: VERSION,
      lineDistance: DEFAULT_LINE_DISTANCE,
      seed: DEFAULT_SEED,
      samples: this.samples.values,
      tallies: this.tallies.values,
      runs: this.runs.map((run, place) => ({
        ...run,
        source: rivals.get(titleOf(run))?.length === 1 ? undefined : run.source,
        pool: pools.get(place) ?? place,
      })),
      baselines: this.baselines.values,
    };
  }

  /** For the runs whose seeds `mizan score` pools, the place of the first of them. */
  private pools(): Map<number, number> {
    const pools = seriesOf(this.origins)
      .flatMap(({ variants }) => variants.map(({ runs }) => runs))
      .filter((runs) => seedsOf(runs).length === runs.length);
    return new Map(pools.flatMap((runs) => runs.map(({ place }) => [place, runs[0]?.place ?? place])));
  }

  private packAttempt(attempt: Attempt, { outcomes }: SampleResult, recalled: boolean | null): PackedAttempt {
    const {
      epoch,
      usage,
      usageUnknown = false,
      costUsd,
      durationMs,
      stopReason,
      cutReplies = 0,
      tryNumber = 1,
    } = attempt;
    const outcome = outcomes.find((candidate) => candidate.epoch === epoch);
    const spent = [
      usage.inputTokens,
      usage.outputTokens,
      costUsd ?? null,
      Math.round(durationMs),
      usageUnknown,
    ] as const;
    const ended = [stopReason, cutReplies, tryNumber, attempt.deniedRequests ?? 0] as const;
    return [epoch, outcome ? this.tallyIndex(outcome.tally) : null, outcome?.verdict ?? null, spent, recalled, ended];
  }

  /** On every sample of the run, once: runs of one dataset then share their baselines. */
  private async addBaselines(run: Run, benchmark: string): Promise<number[]> {
    const key = JSON.stringify([run.info.dataset.digest, run.samples.map(({ id }) => id)]);
    const flagged = this.flagged.get(key) ?? (await flagUnsafe(run));
    this.flagged.set(key, flagged);
    const once = run.samples.map((sample) => ({
      sample,
      answers: [{ epoch: 1, answer: undefined }],
      errored: 0,
      unfinished: 0,
    }));
    const identity = { ...identityOf(run), epochs: 1, unbuildable: 0, served_models: [] };
    return baselineResults(once, flagged, countSets).map(({ name, results }) => {
      const packed = results.map(
        ({ sample, outcomes }): PackedResult => [
          this.samples.indexOf(sample),
          outcomes.map(({ epoch, tally, verdict }) => [epoch, this.tallyIndex(tally), verdict]),
        ],
      );
      return this.baselines.indexOf({
        identity: { ...identity, subject: { kind: "baseline", name } },
        benchmark,
        seed: run.info.dataset.seed,
        results: packed,
      });
    });
  }

  private tallyIndex(tally: Tally): number {
    return this.tallies.indexOf(TALLY_FIELDS.map((field) => tally[field]));
  }
}

function titleOf({ identity, benchmark, seed }: SiteBaseline): string {
  return JSON.stringify([runLabel(identity), benchmark, seed]);
}

/** Of the settings, only numbers and switches: the others are lists and objects. */
function setupOf({ agent, epochs, dataset, settings, environment, createdAt, cutoff }: RunInfo): [string, string][] {
  const facts = {
    started: createdAt,
    scaffold: agent,
    epochs,
    mutations: dataset.mutations.join(", "),
    "mutation seed": dataset.seed,
    placement: dataset.placement,
    "model's cut-off": cutoff,
    "dataset digest": dataset.digest,
  };
  const limits = Object.entries(settings).filter(
    ([, value]) => typeof value === "number" || typeof value === "boolean",
  );
  return [...Object.entries(facts), ...limits, ...Object.entries(environment)]
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([name, value]) => [name, String(value)]);
}
