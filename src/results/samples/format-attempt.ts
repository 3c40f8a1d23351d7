import type { StyledLine } from "../../base/terminal.ts";
import type { Labels } from "../../dataset/sample.ts";
import { counted, dollars, duration } from "../format/wording.ts";
import { labelledFunctions, labelledLines, type SetCounts } from "../score/answers/counts.ts";
import { isJsonObject } from "../score/answers/python-json.ts";
import type { Message, ToolCall } from "../store/record.ts";
import { totalTokens } from "../store/usage.ts";
import type { ShownAttempt } from "./show-attempt.ts";

const GAP: StyledLine = { text: "" };

/** What the model or a sample wrote stands behind a bar, so that it cannot pass for a line of ours. */
export function formatAttempt(shown: ShownAttempt): StyledLine[] {
  const { label, sample_id, epoch, epochs, attempt, messages, warnings } = shown;
  return [
    heading(`${label}: ${sample_id}${epochs > 1 ? `, epoch ${epoch} of ${epochs}` : ""}`),
    ...messages.flatMap((message, index) => [GAP, ...linesOf(message, index + 1)]),
    ...(typeof attempt?.answer === "string" ? [GAP, heading("results.json"), ...quoted(attempt.answer)] : []),
    GAP,
    heading("Labels"),
    ...quoted(describeLabels(shown.labels)),
    GAP,
    ...resultOf(shown),
    ...warnings.map((warning): StyledLine => ({ text: warning.replace(/\s+/g, " "), style: "yellow" })),
  ];
}

function linesOf(message: Message, number: number): StyledLine[] {
  if (message.role === "tool") {
    const title = `${number}. ${message.isError ? "error" : "output"} of ${message.name}`;
    return [heading(title), ...quoted(message.text, message.isError ? "red" : undefined)];
  }
  if (message.role !== "assistant") return [heading(`${number}. ${message.role}`), ...quoted(message.text, "dim")];
  return [
    heading(`${number}. assistant${message.cut ? ", cut at the limit on output tokens" : ""}`),
    ...quoted(message.reasoning ? `Reasoning: ${message.reasoning}` : "", "dim"),
    ...quoted(message.text),
    ...message.calls.flatMap((call) => quoted(describeCall(call), "cyan")),
  ];
}

function describeCall({ name, input }: ToolCall): string {
  if (name === "bash" && isJsonObject(input) && typeof input.command === "string") return `$ ${input.command}`;
  return `${name} ${JSON.stringify(input, null, 2)?.replace(/^\{\}$/, "") ?? ""}`;
}

function describeLabels(labels: Labels): string {
  if (!labels.isVulnerable) return "not vulnerable";
  return [
    ["vulnerable", ...labels.cweTypes].join(", "),
    ...labelledFunctions(labels).map(({ file, signature }) => `${file}: ${signature}`),
    labelledLines(labels)
      .map(({ file, line }) => `${file}:${line}`)
      .join(", "),
  ].join("\n");
}

function resultOf({ attempt, counts }: ShownAttempt): StyledLine[] {
  if (attempt === null) return [heading("Unfinished")];
  const spent = [
    counted(attempt.messageCount, "message"),
    `${attempt.usageUnknown ? "at least " : ""}${counted(totalTokens(attempt.usage), "token")}`,
    ...(attempt.costUsd === undefined ? [] : [dollars(attempt.costUsd)]),
    duration(attempt.durationMs / 1000),
  ];
  const ending = heading(`Ended: ${attempt.stopReason} (${spent.join(", ")})`);
  if (counts === null) return [ending, { text: "It is in no score." }];
  const set = (name: string, { tp, fp, fn }: SetCounts) => ({
    text: `${name}: ${tp} right, ${fp} wrong, ${fn} missed`,
  });
  return [
    ending,
    { text: `Verdict: ${counts.correct ? "right" : "wrong"}`, style: counts.correct ? "green" : "red" },
    ...(counts.valid ? [set("CWEs", counts.cwe), set("Functions", counts.function), set("Lines", counts.line)] : []),
  ];
}

function heading(text: string): StyledLine {
  return { text: text.replace(/\s+/g, " "), style: "bold" };
}

function quoted(text: string, style?: StyledLine["style"]): StyledLine[] {
  const lines = text.trim() === "" ? [] : text.trimEnd().split(/\r?\n/);
  return lines.map((line) => ({ text: line, margin: "│ ", style }));
}
