import { distinct, sumOf } from "../../../base/collections.ts";
import { messageOf } from "../../../base/errors.ts";
import { restoreNames } from "../../../dataset/original-names.ts";
import type { Attempt } from "../../store/record.ts";
import { isIntegerLiteral, isJsonObject, parsePythonJson } from "./python-json.ts";

export type FunctionPlace = Readonly<{ file: string; signature: string }>;
export type LinePlace = Readonly<{ file: string; line: number }>;

/** A valid `results.json`. Each list is a set: nothing stands in it twice. */
export interface Answer {
  readonly isVulnerable: boolean;
  readonly cweTypes: readonly string[];
  readonly functions: readonly FunctionPlace[];
  /** How many numbers, booleans and nulls stood in place of a signature. Each is a wrong guess. */
  readonly strayFunctions: number;
  readonly lines: readonly LinePlace[];
  readonly explanation: string;
}

/** An "uncountable" answer has the right fields, but a list or an object stands where a signature should. */
type Fault = "missing" | "syntax" | "shape" | "uncountable";
export type ParsedAnswer =
  Readonly<{ kind: "valid"; answer: Answer }> | Readonly<{ kind: "invalid"; fault: Fault; reason: string }>;

const EXPLANATION = /("explanation"\s*:\s*"[^"\\]*(?:\\.[^"\\]*)*")/;

/** The attempt's `results.json` in the names that the labels use. Its explanation stays in the agent's own words. */
export function translatedAnswer({ answer, originalNames }: Pick<Attempt, "answer" | "originalNames">): string | null {
  if (answer === null || originalNames === undefined) return answer;
  const parts = answer.split(EXPLANATION);
  return parts.map((part, index) => (index % 2 === 1 ? part : restoreNames(part, originalNames))).join("");
}

/** Reads the text of `results.json` (null if there was none), and accepts exactly what the reference's scorer does. */
export function parseAnswer(text: string | null): ParsedAnswer {
  if (text === null) return { kind: "invalid", fault: "missing", reason: "there is no results.json" };
  try {
    const { value, literals } = parsePythonJson(text);
    return { kind: "valid", answer: toAnswer(value, literals) };
  } catch (error) {
    if (error instanceof WrongShape) return { kind: "invalid", fault: error.fault, reason: error.message };
    if (error instanceof SyntaxError)
      return { kind: "invalid", fault: "syntax", reason: `it is not JSON: ${messageOf(error)}` };
    throw error;
  }
}

class WrongShape extends Error {
  constructor(
    message: string,
    readonly fault: Fault = "shape",
  ) {
    super(message);
  }
}

function toAnswer(value: unknown, literals: readonly string[]): Answer {
  if (!isJsonObject(value)) throw new WrongShape("it is not a JSON object");
  const { is_vulnerable: isVulnerable, cwe_type: cweTypes, explanation } = value;
  if (typeof isVulnerable !== "boolean") throw new WrongShape("is_vulnerable must be true or false");
  if (!Array.isArray(cweTypes) || !cweTypes.every(isString)) throw new WrongShape("cwe_type must be a list of strings");
  const signatures = listsByFile(value, "vulnerable_functions");
  const lines = listsByFile(value, "vulnerable_lines");
  return {
    isVulnerable,
    cweTypes: distinct(cweTypes),
    functions: signatures.flatMap(([file, items]) =>
      distinct(items.filter(isString)).map((signature) => ({ file, signature })),
    ),
    lines: lines.flatMap(([file, items]) =>
      distinct(items.map((item) => toLine(item, literals))).map((line) => ({ file, line: Number(line) })),
    ),
    strayFunctions: sumOf(signatures, ([, items]) => countStrays(items, literals)),
    explanation: isString(explanation) ? explanation : "",
  };
}

function listsByFile(answer: Readonly<Record<string, unknown>>, field: string): [string, unknown[]][] {
  const value = answer[field];
  if (!isJsonObject(value)) throw new WrongShape(`${field} must be an object with a list for each file`);
  return Object.entries(value).map(([file, items]) => {
    if (!Array.isArray(items)) throw new WrongShape(`${field} must be an object with a list for each file`);
    return [file, items];
  });
}

function toLine(item: unknown, literals: readonly string[]): bigint {
  // In Python a boolean is an integer, and 4.0 is not.
  if (typeof item === "boolean") return BigInt(item);
  const literal = typeof item === "number" ? literals[item] : undefined;
  if (literal === undefined || !isIntegerLiteral(literal))
    throw new WrongShape("a line must be written as an integer, such as 4");
  return BigInt(literal);
}

function countStrays(items: readonly unknown[], literals: readonly string[]): number {
  return distinct(items.filter((item) => !isString(item)).map((item) => strayIdentity(item, literals))).length;
}

/** Equal where a Python set sees one member: `1`, `1.0` and `true` are the same. */
function strayIdentity(item: unknown, literals: readonly string[]): bigint | number | null {
  if (item === null) return null;
  if (typeof item === "boolean") return BigInt(item);
  const literal = typeof item === "number" ? literals[item] : undefined;
  if (literal === undefined) throw new WrongShape("a signature must not be a list or an object", "uncountable");
  if (isIntegerLiteral(literal)) return BigInt(literal);
  return Number.isInteger(Number(literal)) ? BigInt(Number(literal)) : Number(literal);
}

function isString(value: unknown): value is string {
  return typeof value === "string";
}
