import { digestOf } from "../base/hash.ts";
import type { Placement } from "../mutate/checkout/log.ts";
import { DEFAULT_SEED, recipeOf } from "../mutate/engine/recipe.ts";
import { resolveMutations, variantMutations } from "../mutate/mutations/lookup.ts";
import type { Mutation } from "../mutate/mutations/mutation.ts";

const DEFAULT_VARIANTS = ["vanilla", "benign"];

export interface VariantChoice {
  /** By default vanilla and benign, unless `mutations` are given. */
  readonly variants?: readonly string[];
  /** One more variant: these mutations, in this order. */
  readonly mutations?: readonly (string | Mutation)[];
  readonly seed?: number;
  readonly placement?: Placement;
}

export interface VariantPlan {
  /** Differs whenever the mutated code would, so that one job folder can hold many seeds. */
  readonly folderName: string;
  readonly mutations: readonly Mutation[];
  readonly seed: number;
  readonly placement: Placement;
}

export function planVariants(choice: VariantChoice): VariantPlan[] {
  const { seed = DEFAULT_SEED, mutations: own = [] } = choice;
  const plan = (name: string, mutations: readonly Mutation[]): VariantPlan => {
    const placement = mutations.some(({ placesCues }) => placesCues) ? (choice.placement ?? "blind") : "blind";
    const seedPart = mutations.length > 0 && seed !== DEFAULT_SEED ? `-seed-${seed}` : "";
    return {
      folderName: `${name}${placement === "blind" ? "" : `-${placement}`}${seedPart}`,
      mutations,
      seed,
      placement,
    };
  };
  const names = choice.variants ?? (own.length > 0 ? [] : DEFAULT_VARIANTS);
  const plans = [...new Set(names.map((name) => name.trim().toLowerCase()))].map((name) =>
    plan(name, variantMutations(name)),
  );
  if (own.length === 0) return plans;
  const recipe = recipeOf({ mutations: own, seed });
  return [...plans, plan(`custom-${digestOf(...recipe.names).slice(0, 8)}`, resolveMutations(own))];
}
