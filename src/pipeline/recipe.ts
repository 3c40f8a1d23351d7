import { InputError } from "../base/errors.ts";
import { resolveMutations } from "../mutations/lookup.ts";
import type { Mutation } from "../mutations/mutation.ts";

export const DEFAULT_SEED = 42;

/** Looks up the names, and makes sure that a user's own mutations and the seed can be used and logged. */
export function checkedMutations(wanted: readonly (string | Mutation)[], seed: number): Mutation[] {
  if (!Number.isSafeInteger(seed)) throw new InputError(`The seed must be a whole number, not ${seed}.`);
  const mutations = resolveMutations(wanted);
  if (mutations.some((mutation) => typeof mutation?.name !== "string" || typeof mutation.sites !== "function")) {
    throw new InputError('A mutation is a name, or an object with a "name" and a "sites" function.');
  }
  return mutations;
}
