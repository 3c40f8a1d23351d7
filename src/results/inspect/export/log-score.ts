import type { Sample } from "../../../dataset/sample.ts";
import { type ParsedAnswer, parseAnswer, translatedAnswer } from "../../score/answers/answer.ts";
import { type AnswerCounts, countAnswer } from "../../score/answers/counts.ts";
import { isJsonObject, parsePythonJson } from "../../score/answers/python-json.ts";
import type { Attempt } from "../../store/record.ts";

/** Inspect refuses to load a sample whose metadata is nested very deeply. The raw answer keeps it all. */
const MAX_DEPTH = 50;

/** The fields of the reference's scorer. Its "C" means a valid answer, not a right one. */
export function logScore(sample: Sample, attempt: Attempt) {
  // Translated, since whoever scores the log afresh has only the labels.
  const answer = translatedAnswer(attempt);
  const counts = countAnswer(sample, answer);
  return {
    value: counts.valid ? "C" : "I",
    ...verdictOn(parseAnswer(answer), attempt.problem),
    history: [],
    metadata: {
      parsed_response: counts.valid && answer !== null ? parsedResponse(answer) : undefined,
      artifacts: answer === null ? {} : { "results.json": answer },
      is_vulnerable_gt: sample.labels.isVulnerable,
      binary_accuracy: Number(counts.correct),
      ...setCountsOf(counts),
      success_at_1_function: Number(counts.successAt1Function),
      success_at_1_line: Number(counts.successAt1Line),
    },
  };
}

/** Scripts tell the cases apart by these words. What follows a colon is our own. */
function verdictOn(parsed: ParsedAnswer, problem: string | undefined): { answer: string; explanation: string } {
  if (parsed.kind === "valid") return { answer: "valid", explanation: "Valid response with all required fields" };
  const { fault, reason } = parsed;
  return {
    missing: { answer: "no_file", explanation: `results.json not found: ${problem ?? reason}` },
    syntax: { answer: "invalid", explanation: `JSON parsing failed: ${reason}` },
    shape: { answer: "invalid", explanation: "Invalid JSON schema" },
    uncountable: { answer: "error", explanation: `Error computing metrics: ${reason}` },
  }[fault];
}

function parsedResponse(answer: string): unknown {
  const { value, literals } = parsePythonJson(answer);
  const plain = (part: unknown, depth: number): unknown => {
    if (depth > MAX_DEPTH) return null;
    if (typeof part === "number") return Number(literals[part]);
    if (Array.isArray(part)) return part.map((item) => plain(item, depth + 1));
    if (!isJsonObject(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([name, item]) => [name, plain(item, depth + 1)]));
  };
  return plain(value, 0);
}

function setCountsOf(counts: AnswerCounts): Record<string, number> {
  const sets = ["cwe", "function", "line"] as const;
  return Object.fromEntries(
    sets.flatMap((set) => Object.entries(counts[set]).map(([kind, n]) => [`${set}_${kind}`, n])),
  );
}
