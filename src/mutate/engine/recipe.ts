import { InputError } from "../../base/errors.ts";
import { MUTATIONS } from "../mutations/index.ts";
import { resolveMutations, variantMutations } from "../mutations/lookup.ts";
import type { Mutation } from "../mutations/mutation.ts";

export const DEFAULT_SEED = 42;

export interface Recipe {
  /** Built-in mutations by name, so that a recipe of those alone is plain data. */
  readonly mutations: readonly (string | Mutation)[];
  readonly names: readonly string[];
  readonly seed: number;
  /** How many mutations earlier commands applied, so that a chain gives the same bytes in one command or in two. */
  readonly firstStep: number;
}

export interface MutationChoice {
  /** Names, your own mutations, or the paths of .ts or .js files that export one. They are applied in this order, after those of the variant. */
  readonly mutations?: readonly (string | Mutation)[];
  readonly variant?: string;
  readonly seed?: number;
}

/** Looks up the names, and makes sure that a user's own mutations and the seed can be used and logged. */
export function recipeOf({ mutations: wanted = [], variant, seed = DEFAULT_SEED }: MutationChoice): Recipe {
  if (!Number.isSafeInteger(seed)) throw new InputError(`The seed must be a whole number, not ${seed}.`);
  const mutations = [...(variant === undefined ? [] : variantMutations(variant)), ...resolveMutations(wanted)];
  if (mutations.some((mutation) => typeof mutation?.name !== "string" || typeof mutation.sites !== "function")) {
    throw new InputError('A mutation is a name, or an object with a "name" and a "sites" function.');
  }
  const plain = mutations.map((mutation) => (MUTATIONS.includes(mutation) ? mutation.name : mutation));
  return { mutations: plain, names: mutations.map(({ name }) => name), seed, firstStep: 0 };
}
