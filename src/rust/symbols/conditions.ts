import { splitAtCommas } from "../syntax/brackets.ts";
import type { Token } from "../syntax/tokens.ts";

/** The predicate of a `cfg`. An option is a name, `name="value"`, or any text that we do not understand. */
export type Condition =
  Readonly<{ kind: "option"; name: string }> | Readonly<{ kind: "all" | "any" | "not"; parts: readonly Condition[] }>;

export const ALWAYS: Condition = { kind: "all", parts: [] };

/** Every assignment is tried, so their number is bounded. */
const MAX_OPTIONS = 10;

export function conditionOf(predicate: readonly Token[]): Condition {
  const kind = predicate[1]?.text === "(" ? predicate[0]?.text : undefined;
  if (kind !== "all" && kind !== "any" && kind !== "not") {
    return { kind: "option", name: predicate.map(({ text }) => text).join("") };
  }
  return { kind, parts: splitAtCommas(predicate.slice(2, -1)).map(conditionOf) };
}

export function optionsOf(condition: Condition): string[] {
  return condition.kind === "option" ? [condition.name] : condition.parts.flatMap(optionsOf);
}

export function holds(condition: Condition, options: ReadonlySet<string>): boolean {
  if (condition.kind === "option") return options.has(condition.name);
  if (condition.kind === "all") return condition.parts.every((part) => holds(part, options));
  return condition.parts.some((part) => holds(part, options)) === (condition.kind === "any");
}

/** Every subset of the options that the conditions name. Undefined if there are too many. */
export function assignmentsOf(conditions: readonly Condition[]): ReadonlySet<string>[] | undefined {
  const names = [...new Set(conditions.flatMap(optionsOf))];
  if (names.length > MAX_OPTIONS) return undefined;
  return Array.from({ length: 2 ** names.length }, (_, bits) => new Set(names.filter((_, at) => bits & (1 << at))));
}

/** Whether `conclusion` surely holds in every configuration in which `premise` does. */
export function implies(premise: Condition, conclusion: Condition): boolean {
  const assignments = assignmentsOf([premise, conclusion]);
  if (assignments !== undefined) return assignments.every((set) => !holds(premise, set) || holds(conclusion, set));
  const stated = new Set(termsOf(premise).map((term) => JSON.stringify(term)));
  return termsOf(conclusion).every((term) => stated.has(JSON.stringify(term)));
}

function termsOf(condition: Condition): Condition[] {
  if (condition.kind === "option" || condition.kind === "not") return [condition];
  return condition.kind === "all" || condition.parts.length === 1 ? condition.parts.flatMap(termsOf) : [condition];
}
