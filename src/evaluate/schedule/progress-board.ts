import { groupBy, sumOf } from "../../base/collections.ts";
import type { EvaluationSnapshot, Reporter, RunSnapshot } from "../../base/reporter.ts";
import { dollars } from "../../results/format/wording.ts";

/** The progress of all the runs of one command, told as one line and one snapshot. */
export class ProgressBoard {
  private readonly runs = new Map<string, RunSnapshot>();
  private lastLine = "";

  constructor(
    private readonly reporter: Reporter,
    private readonly costLimit: number | undefined,
  ) {}

  get attemptsLeft(): number {
    return sumOf([...this.runs.values()], ({ total, done }) => total - done);
  }

  /** Adds a run before its turn has come. */
  expect(run: RunSnapshot): void {
    this.runs.set(run.folder, run);
  }

  /** The run keeps the label under which it was expected. */
  update(run: RunSnapshot): void {
    this.expect({ ...run, label: this.runs.get(run.folder)?.label ?? run.label });
    const snapshot = this.snapshot();
    this.reporter.snapshot?.(snapshot);
    const detail = detailOf(snapshot);
    const line = `${snapshot.done} ${snapshot.total} ${detail}`;
    if (line !== this.lastLine) this.reporter.progress("Evaluating", snapshot.done, snapshot.total, detail);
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
      runs,
    };
  }
}

function detailOf({ runs, tokens, usd, costLimit }: EvaluationSnapshot): string {
  const byEnding = groupBy(
    runs.flatMap(({ endings }) => Object.entries(endings)),
    ([ending]) => ending,
  );
  const counted = (ending: string): string => `${sumOf(byEnding.get(ending) ?? [], ([, count]) => count)} ${ending}`;
  return [
    ...[...byEnding.keys()].filter((ending) => ending !== "submitted" && ending !== "errored").map(counted),
    counted("errored"),
    `${tokens.toLocaleString("en")} tokens`,
    ...(usd === null ? [] : [`${dollars(usd)}${costLimit === undefined ? "" : ` of ${dollars(costLimit)}`}`]),
  ].join(", ");
}
