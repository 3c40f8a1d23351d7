import { MUTATIONS } from "../../src/mutate/mutations/index.ts";
import { VARIANTS } from "../../src/mutate/mutations/variants.ts";

export const VARIANT_CHAINS = [...VARIANTS]
  .filter(([, mutations]) => mutations.length > 0)
  .map(([name, mutations]) => ({ name, mutations }));

export const SINGLE_CHAINS = MUTATIONS.map(({ name }) => ({ name, mutations: [name] }));

/** The chains with these names; all of `chains` if there are none. */
export function chainsNamed(chains, names = []) {
  const unknown = names.find((name) => !chains.some((chain) => chain.name === name));
  if (unknown !== undefined) throw new Error(`There is no chain named "${unknown}".`);
  return names.length === 0 ? chains : chains.filter(({ name }) => names.includes(name));
}
