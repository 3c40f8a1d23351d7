import { sumOf } from "../../base/collections.ts";
import type { Spending } from "../score/spending.ts";
import { counted, dollars } from "./wording.ts";

/** What some runs cost together: their recorded attempts, and all that was billed. */
export function spendingLines(runs: readonly Spending[]): string[] {
  const total = (amountOf: (run: Spending) => number): number => sumOf(runs, amountOf);
  const [spent, billed] = [
    describeUse(runs.map((run) => [run.input_tokens, run.output_tokens, run.usage_unknown, run.cost_usd])),
    describeUse(
      runs.map((run) => [run.billed_input_tokens, run.billed_output_tokens, run.billed_usage_unknown, run.billed_usd]),
    ),
  ];
  const seconds = total((run) => run.seconds);
  const parts = [...spent, ...(seconds > 0 ? [`${seconds.toFixed(1)} s in attempts`] : [])];
  const isIncomplete = runs.some((run) => run.billed_usage_unknown);
  const broken = total((run) => run.broken_replies);
  return [
    parts.length > 0 && `Spent: ${parts.join(", ")}.`,
    billed.length > 0 && `Billed in all, with failed and interrupted tries: ${billed.join(", ")}.`,
    isIncomplete && "The token counts are incomplete: the server reported no usage for some replies.",
    broken > 0 && `Replies that broke off before their usage was reported, and may be billed too: ${broken}.`,
  ].filter((line) => line !== false);
}

type Use = readonly [inputTokens: number, outputTokens: number, isUnknown: boolean, costUsd: number | null];

function describeUse(all: readonly Use[]): string[] {
  const uses = all.filter(([input, output, isUnknown, cost]) => input + output > 0 || isUnknown || cost !== null);
  const [input, output] = [sumOf(uses, (use) => use[0]), sumOf(uses, (use) => use[1])];
  const tokens = input + output > 0 ? [`${counted(input, "input token")}, ${counted(output, "output token")}`] : [];
  if (uses.some(([, , isUnknown]) => isUnknown)) return [...tokens.map((text) => `at least ${text}`), "cost unknown"];
  const isPriced = uses.length > 0 && uses.every(([, , , cost]) => cost !== null);
  return isPriced ? [...tokens, dollars(sumOf(uses, ([, , , cost]) => cost ?? 0))] : tokens;
}
