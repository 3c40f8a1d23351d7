import { distance as editDistance } from "fastest-levenshtein";
import { InputError } from "../../base/errors.ts";
import { bareName } from "../../dataset/checkout/variant-name.ts";
import { MUTATIONS, SYNTAX_MUTATIONS } from "./index.ts";
import type { Mutation } from "./mutation.ts";
import { VARIANTS } from "./variants.ts";

const PREFIX = "mizan-mut-";

/** The mutations that these names stand for, in the order given. A user's own mutation passes through. */
export function resolveMutations(wanted: readonly (string | Mutation)[]): Mutation[] {
  return wanted.flatMap((entry) => (typeof entry === "string" ? mutationsNamed(entry) : [entry]));
}

export function variantMutations(variant: string): Mutation[] {
  const names = VARIANTS.get(variant.trim().toLowerCase());
  if (names !== undefined) return resolveMutations(names);
  const known = [...VARIANTS.keys()];
  const guess = closest(variant, known);
  const hint = guess === undefined ? `The variants are ${known.join(", ")}.` : `Did you mean "${guess}"?`;
  throw new InputError(`Unknown variant "${variant}". ${hint}`);
}

function mutationsNamed(given: string): readonly Mutation[] {
  const name = given.trim().toLowerCase();
  if (name === "all") return MUTATIONS;
  if (name === `${PREFIX}all`) return SYNTAX_MUTATIONS;
  const mutation = MUTATIONS.find((known) => bareName(known.name) === bareName(name));
  if (mutation !== undefined) return [mutation];
  throw new InputError(`Unknown mutation "${given}". ${hintFor(name)}`);
}

function hintFor(name: string): string {
  if (VARIANTS.has(name)) return `That is a variant: use --variant ${name}.`;
  const guess = closest(name, ["all", ...MUTATIONS.map((known) => known.name)]);
  return guess === undefined ? 'Run "mizan mutations" for the list.' : `Did you mean "${guess}"?`;
}

function closest(given: string, known: readonly string[]): string | undefined {
  const scored = known.map((name) => ({ name, distance: editDistance(bareName(given), bareName(name)) }));
  const [best] = scored.sort((a, b) => a.distance - b.distance);
  return best !== undefined && best.distance <= Math.ceil(bareName(best.name).length / 3) ? best.name : undefined;
}
