import { groupBy, sumOf } from "../../base/collections.ts";
import { EVALUATING, type EvaluationSnapshot, type Reporter, type RunSnapshot } from "../../base/reporter.ts";
import { describeMoney } from "../../results/format/format-progress.ts";
import { duration } from "../../results/format/wording.ts";

/** The progress of all the runs of one command, told as one line and one snapshot. */
export class ProgressBoard {
  private readonly runs = new Map<string, RunSnapshot>();
  /** For each run, its endpoint and how many of its attempts earlier commands made. */
  private readonly origins = new Map<string, Readonly<{ endpoint: string; doneBefore: number }>>();
  private startedAt: number | undefined;
  private lastLine = "";

  constructor(
    private readonly reporter: Reporter,
    private readonly costLimit: number | undefined,
    private readonly now: () => number = Date.now,
  ) {}

  get attemptsLeft(): number {
    return sumOf([...this.runs.values()], ({ total, done }) => total - done);
  }

  /** Adds a run before its turn has come. */
  expect(run: RunSnapshot, endpoint = ""): void {
    if (!this.origins.has(run.folder)) this.origins.set(run.folder, { endpoint, doneBefore: run.done });
    this.runs.set(run.folder, run);
  }

  /** The run keeps the label under which it was expected. */
  update(run: RunSnapshot): void {
    this.expect({ ...run, label: this.runs.get(run.folder)?.label ?? run.label });
    if (run.underWay.length > 0) this.startedAt ??= this.now();
    const snapshot = this.snapshot();
    this.reporter.snapshot?.(snapshot);
    const detail = detailOf(snapshot);
    const line = `${snapshot.done} ${snapshot.total} ${detail}`;
    if (line !== this.lastLine) this.reporter.progress(EVALUATING, snapshot.done, snapshot.total, detail);
    this.lastLine = line;
  }

  private snapshot(): EvaluationSnapshot {
    const runs = [...this.runs.values()];
    const billed = runs.filter(({ tokens, usd }) => tokens > 0 || usd !== null);
    const isKnown = billed.length > 0 && billed.every(({ usd }) => usd !== null);
    return {
      done: sumOf(runs, ({ done }) => done),
      total: sumOf(runs, ({ total }) => total),
      tokens: sumOf(runs, ({ tokens }) => tokens),
      usd: isKnown ? sumOf(billed, ({ usd }) => usd ?? 0) : null,
      costLimit: this.costLimit,
      secondsLeft: this.secondsLeft(runs),
      runs,
    };
  }

  /** Endpoints work side by side, so the slowest decides. An attempt under way counts as half done. */
  private secondsLeft(runs: readonly RunSnapshot[]): number | undefined {
    const seconds = (this.now() - (this.startedAt ?? 0)) / 1000;
    const estimates = [...groupBy(runs, ({ folder }) => this.origins.get(folder)?.endpoint).values()].flatMap(
      (some) => {
        const halves = sumOf(some, ({ underWay }) => underWay.length) / 2;
        const made = sumOf(some, ({ folder, done }) => done - (this.origins.get(folder)?.doneBefore ?? 0));
        const left = sumOf(some, ({ total, done }) => total - done);
        return halves === 0 ? [] : made === 0 ? Infinity : (seconds * (left - halves)) / (made + halves);
      },
    );
    const longest = Math.max(...estimates);
    return Number.isFinite(longest) ? longest : undefined;
  }
}

function detailOf(snapshot: EvaluationSnapshot): string {
  const { runs, tokens, secondsLeft } = snapshot;
  const underWay = sumOf(runs, (run) => run.underWay.length);
  const byEnding = groupBy(
    runs.flatMap(({ endings }) => Object.entries(endings)),
    ([ending]) => ending,
  );
  const counted = (ending: string): string => `${sumOf(byEnding.get(ending) ?? [], ([, count]) => count)} ${ending}`;
  return [
    ...[...byEnding.keys()].filter((ending) => ending !== "submitted" && ending !== "errored").map(counted),
    counted("errored"),
    `${tokens.toLocaleString("en")} tokens`,
    describeMoney(snapshot),
    underWay > 0 && `${underWay} under way`,
    secondsLeft !== undefined && `about ${duration(secondsLeft)} left`,
  ]
    .filter(Boolean)
    .join(", ");
}
