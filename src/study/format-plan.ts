import { formatTable } from "../base/terminal.ts";
import { counted, dollars } from "../results/format/wording.ts";
import type { JobPlan } from "./plan-job.ts";

export function formatPlan(plan: JobPlan): string {
  const cellsOf = ({ attempts, attempts_left, billed_usd, cost_usd }: JobPlan | JobPlan["runs"][number]): string[] => [
    String(attempts),
    String(attempts_left),
    billed_usd === null ? "unknown" : dollars(billed_usd),
    cost_usd === null ? "unknown" : [...new Set([cost_usd.low, cost_usd.high].map(dollars))].join(" to "),
  ];
  const table = formatTable(
    ["Model", "Variant", "Attempts", "Left", "Billed", "Cost of those left"],
    [...plan.runs.map((run) => [run.model, run.variant, ...cellsOf(run)]), ["In all", "", ...cellsOf(plan)]],
    2,
  );
  const models = plan.models.map(({ name, server, key_variable, basis }) => {
    const place =
      server === null ? "" : `, at ${server}${key_variable === null ? "" : ` with the key in ${key_variable}`}`;
    return `${name}${place}. Basis of its cost: ${basis}.`;
  });
  const notes = [
    `${counted(plan.attempts_left, "attempt")} left, in ${counted(plan.runs.length, "run")} of ${counted(plan.samples, "sample")}. No model was called.`,
    ...models,
    ...describeLimit(plan),
    ...plan.differences.map((difference) => `Differs from the study file: ${difference}.`),
  ];
  return `${table}\n\n${notes.join("\n")}`;
}

function describeLimit(plan: JobPlan): string[] {
  const { cost_limit: limit, billed_usd: billed, other_billed_usd: other, cost_usd: cost } = plan;
  if (limit === null || billed === null || cost === null) return [];
  const left = Math.max(0, limit - billed - other);
  const verdict =
    left >= cost.high ? "should be enough" : left >= cost.low ? "may not be enough" : "is likely too little";
  return [
    ...(other > 0 ? [`Other runs in the folder have been billed ${dollars(other)}.`] : []),
    `Of the limit of ${dollars(limit)}, ${dollars(left)} is left, which ${verdict}.`,
  ];
}
