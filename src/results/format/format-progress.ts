import type { EvaluationSnapshot, RunSnapshot } from "../../base/reporter.ts";
import { printable } from "../../base/terminal.ts";
import { counted, describeEndings, dollars, duration } from "./wording.ts";

type Screen = Readonly<{ columns: number; rows: number }>;

const MOST_ROWS = 24;
const WIDEST_BAR = 40;

/** How the work stands, in lines that fit the screen: the totals, and then each attempt that is under way. */
export function formatProgress(snapshot: EvaluationSnapshot, { columns, rows }: Screen, now: number): string[] {
  const { done, total, tokens, runs, secondsLeft } = snapshot;
  const width = columns - 1;
  const count = `${done}/${total}`;
  const length = Math.max(0, Math.min(WIDEST_BAR, width - `Evaluating  ${count}`.length));
  const filled = Math.floor((length * done) / Math.max(1, total));
  const facts = [
    describeMoney(snapshot),
    counted(tokens, "token"),
    secondsLeft === undefined ? undefined : `about ${duration(secondsLeft)} left`,
  ];
  const totals = [
    `Evaluating ${"█".repeat(filled).padEnd(length, "░")} ${count}`,
    ...packed(
      facts.flatMap((fact) => fact ?? []),
      width,
    ),
    ...packed(describeEndings(runs).split(", ").filter(Boolean), width),
  ];
  const details = runs.filter(({ underWay }) => underWay.length > 0).flatMap((run) => linesOfRun(run, width, now));
  const height = Math.max(1, Math.min(MOST_ROWS, rows - 2));
  const room = Math.max(0, height - totals.length);
  const shown = details.length <= room ? details : details.slice(0, Math.max(0, room - 1));
  const hidden = details.slice(shown.length).filter((line) => line.startsWith(" ")).length;
  return [...totals, ...shown, ...(hidden > 0 ? [`  and ${hidden} more under way`] : [])]
    .slice(0, height)
    .map((line) => line.slice(0, width));
}

/** As in "$1.20 of $5.00". Undefined while the cost is unknown. */
export function describeMoney({ usd, costLimit }: Pick<EvaluationSnapshot, "usd" | "costLimit">): string | undefined {
  return usd === null ? undefined : `${dollars(usd)}${costLimit === undefined ? "" : ` of ${dollars(costLimit)}`}`;
}

function linesOfRun({ label, done, total, usd, underWay }: RunSnapshot, width: number, now: number): string[] {
  const fit = (indent: string, name: string, rest: string): string => {
    const text = printable(name).replace(/\s+/g, " ").trim();
    const room = Math.max(8, width - indent.length - rest.length - 2);
    // The end of a name tells most.
    return `${indent}${text.length > room ? `…${text.slice(1 - room)}` : text}  ${rest}`;
  };
  return [
    fit("", label, `${done}/${total}${usd === null ? "" : `  ${dollars(usd)}`}`),
    ...underWay.map(({ sampleId, epoch, startedAt, messages }) => {
      const age = duration((now - startedAt) / 1000);
      return fit(
        "  ",
        `${sampleId}${epoch > 1 ? ` #${epoch}` : ""}`,
        width < 60 ? age : `${counted(messages, "message")}  ${age}`,
      );
    }),
  ];
}

/** As many on each line as fit. */
function packed(parts: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const longer = `${lines.at(-1)}, ${part}`;
    if (lines.length > 0 && longer.length <= width) lines[lines.length - 1] = longer;
    else lines.push(part);
  }
  return lines;
}
