import { sumOf } from "../../base/collections.ts";
import { formatTable } from "../../base/terminal.ts";
import { UNCHECKED } from "../engine/step.ts";
import type { StepReport } from "../engine/step-report.ts";
import { RUN_LENGTH, type Survival } from "./labels/survival.ts";
import type { Placement, RunLog } from "./log.ts";

/** What one mutation did, over all crates. */
interface MutationTotals {
  readonly mutation: string;
  readonly applied: number;
  /** Sites that the compiler or the MIR comparison refused. */
  readonly dropped: number;
  /** Sites left out because no check compiles their code. */
  readonly unchecked: number;
  readonly cratesChanged: number;
}

export interface MutateSummary {
  readonly seed: number;
  readonly placement: Placement;
  /** The samples that have had the mutations, now or before an interruption. */
  readonly mutated: number;
  /** The samples that were left as they were. The work is complete only if there are none. */
  readonly failed: readonly Readonly<{ sampleId: string; reason: string }>[];
  readonly mutations: readonly MutationTotals[];
  /** Of the 13-token runs in labelled functions. */
  readonly survival: Survival;
}

export function summaryOf(run: Omit<RunLog, "toolchain">): MutateSummary {
  const samples = Object.values(run.samples);
  return {
    seed: run.seed,
    placement: run.placement,
    mutated: samples.length,
    failed: Object.entries(run.failed).map(([sampleId, reason]) => ({ sampleId, reason })),
    mutations: totalsOf(samples.map(({ mutations }) => mutations)),
    survival: {
      runs: sumOf(samples, ({ token_runs }) => token_runs.runs),
      surviving: sumOf(samples, ({ token_runs }) => token_runs.surviving),
    },
  };
}

/** `crates` holds, for each crate, the reports of the same chain. */
export function totalsOf(crates: readonly (readonly StepReport[])[]): MutationTotals[] {
  return (crates[0] ?? []).map(({ mutation }, index) => {
    const steps = crates.flatMap((reports) => reports[index] ?? []);
    const drops = steps.flatMap(({ dropped }) => dropped);
    const unchecked = sumOf(drops, ({ reason, count }) => (reason === UNCHECKED ? count : 0));
    return {
      mutation,
      applied: sumOf(steps, ({ applied }) => applied),
      dropped: sumOf(drops, ({ count }) => count) - unchecked,
      unchecked,
      cratesChanged: steps.filter(({ applied }) => applied > 0).length,
    };
  });
}

export function formatTotals(totals: readonly MutationTotals[], crateCount: number): string {
  const rows = totals.map(({ mutation, applied, dropped, unchecked, cratesChanged }) =>
    [mutation, applied, dropped, unchecked, crateCount - cratesChanged].map(String),
  );
  return formatTable(["Mutation", "Sites applied", "Dropped", "In unchecked code", "Crates with no site"], rows);
}

export function formatSummary({ seed, placement, mutated, mutations, survival }: MutateSummary): string {
  const { runs, surviving } = survival;
  if (mutated === 0) return "No sample was mutated.";
  const share = `${((100 * surviving) / runs).toFixed(1)}% (${surviving} of ${runs})`;
  return [
    formatTotals(mutations, mutated),
    "",
    `Mutated ${mutated} sample${mutated === 1 ? "" : "s"} with seed ${seed} and ${placement} placement. The details are in mizan_mutations.json.`,
    ...(runs > 0 ? [`Of the ${RUN_LENGTH}-token runs in labelled functions, ${share} survive.`] : []),
  ].join("\n");
}

/** The message for a command that must end in failure. Undefined if every sample was mutated. */
export function failureOf({ failed }: MutateSummary): string | undefined {
  if (failed.length === 0) return undefined;
  const lines = failed.map(({ sampleId, reason }) => `  ${sampleId}: ${reason}`);
  const subject = failed.length === 1 ? "One sample was" : `${failed.length} samples were`;
  return [`${subject} left unmutated:`, ...lines].join("\n");
}
