import { InputError } from "../base/errors.ts";
import { digestOf } from "../base/hash.ts";
import { bareName } from "../dataset/checkout/variant-name.ts";
import type { Placement } from "../mutate/checkout/log.ts";
import { DEFAULT_SEED, recipeOf } from "../mutate/engine/recipe.ts";
import { resolveMutations, variantMutations } from "../mutate/mutations/lookup.ts";
import type { Mutation } from "../mutate/mutations/mutation.ts";
import { loadMutationFiles } from "../mutate/mutations/mutation-files.ts";
import { VARIANTS, variantNameOf } from "../mutate/mutations/variants.ts";

const DEFAULT_VARIANTS = ["vanilla", "benign"];

/** These mutations, in this order: names, paths of files, or objects. By default it is named for them. */
export type OwnVariant = Readonly<{ name?: string; mutations: readonly (string | Mutation)[] }>;

export interface VariantChoice {
  /** By default vanilla and benign, unless `mutations` or `ablate` are given. */
  readonly variants?: readonly (string | OwnVariant)[];
  /** One more variant, and its name. */
  readonly mutations?: OwnVariant["mutations"];
  readonly variantName?: string;
  /** For each of these variants: vanilla, the variant, each of its mutations alone, and the variant without each. */
  readonly ablate?: readonly string[];
  readonly seed?: number;
  /** Every variant but vanilla is made once for each. */
  readonly seeds?: readonly number[];
  readonly placement?: Placement;
}

export interface VariantPlan {
  /** Differs whenever the mutated code would, so that one job folder can hold many seeds. */
  readonly folderName: string;
  /** What version 1 called the folder of a user's own list. */
  readonly formerFolderName: string;
  /** A name that the user chose, or one made from it. */
  readonly tag?: string;
  readonly mutations: readonly Mutation[];
  readonly seed: number;
  readonly placement: Placement;
}

type Variant = Pick<VariantPlan, "tag" | "mutations">;

/** The choice in one spelling, with its defaults filled in. */
export function spelledOut(
  choice: VariantChoice,
): Required<Pick<VariantChoice, "variants" | "ablate" | "seeds" | "placement">> {
  const { mutations = [], variantName: name, ablate = [], seed, seeds, placement = "blind" } = choice;
  if (seed !== undefined && seeds !== undefined) throw new InputError("Give either seed or seeds.");
  if (seeds?.length === 0) throw new InputError("Name at least one seed.");
  if (name !== undefined && mutations.length === 0)
    throw new InputError("--variant-name names the variant that -m makes.");
  const named = choice.variants ?? (mutations.length + ablate.length > 0 ? [] : DEFAULT_VARIANTS);
  const variants = [...named, ...(mutations.length > 0 ? [{ name, mutations }] : [])];
  return { variants, ablate, seeds: [...new Set(seeds ?? [seed ?? DEFAULT_SEED])], placement };
}

/** All variants of one seed come before the next seed, so that a study that is cut short has whole comparisons. */
export async function planVariants(choice: VariantChoice): Promise<VariantPlan[]> {
  const { variants: wanted, ablate, seeds, placement } = spelledOut(choice);
  const listed: Variant[] = [];
  for (const entry of wanted)
    listed.push(typeof entry === "string" ? { mutations: variantMutations(entry) } : await ownVariant(entry));
  const ablated = ablate.map(
    (name) => listed.find((variant) => nameOf(variant) === name) ?? { mutations: variantMutations(name) },
  );
  if (ablated.some(({ mutations }) => mutations.length === 0))
    throw new InputError("Vanilla has no mutation to ablate.");
  const variants = [...listed, ...ablated.flatMap(ablationOf)];
  if (variants.length === 0) throw new InputError("Name at least one variant.");

  const plans = new Map<string, VariantPlan>();
  for (const plan of seeds.flatMap((seed) => variants.map((variant) => planOf(variant, seed, placement)))) {
    const namesake = plans.get(plan.folderName.toLowerCase());
    if (namesake === undefined) plans.set(plan.folderName.toLowerCase(), plan);
    else if (`${namesOf(namesake)}` !== `${namesOf(plan)}`)
      throw new InputError(`Two variants are called ${plan.folderName}.`);
  }
  return [...plans.values()];
}

export function namesOf({ mutations }: Variant): string[] {
  return mutations.map(({ name }) => name);
}

async function ownVariant({ name, mutations: entries }: OwnVariant): Promise<Variant> {
  const mutations = resolveMutations(recipeOf({ mutations: await loadMutationFiles(entries) }).mutations);
  if (mutations.length === 0) throw new InputError(`The variant ${name ?? "of your own"} has no mutation.`);
  if (name !== undefined && !/^[\p{L}\p{N}][\p{L}\p{N}_.+-]{0,59}$/u.test(name)) {
    throw new InputError(`"${name}" cannot name a variant. Use up to 60 letters, digits and the marks _ . + -`);
  }
  if (name !== undefined && [...VARIANTS.keys(), "custom", "unknown"].includes(name.toLowerCase())) {
    throw new InputError(`The name "${name}" is taken. Give your variant another one.`);
  }
  // Its folder would be that of another variant with another seed or placement.
  if (name !== undefined && /-(seed-\d+|targeted)$/i.test(name))
    throw new InputError(`"${name}" cannot name a variant. The seed and the placement are added to its name.`);
  return { tag: name, mutations };
}

function ablationOf(variant: Variant): Variant[] {
  const { tag, mutations } = variant;
  const without = mutations.map(({ name }, index) => ({
    tag: tag !== undefined && mutations.length > 2 ? `${tag}-without-${bareName(name)}` : undefined,
    mutations: mutations.toSpliced(index, 1),
  }));
  const alone = mutations.map((mutation) => ({ mutations: [mutation] }));
  return [{ mutations: [] }, variant, ...(mutations.length > 1 ? [...alone, ...without] : [])];
}

function nameOf(variant: Variant): string {
  return variant.tag ?? variantNameOf(namesOf(variant));
}

function planOf(variant: Variant, seed: number, wanted: Placement): VariantPlan {
  const { mutations } = variant;
  recipeOf({ seed });
  const placement = mutations.some(({ placesCues }) => placesCues) ? wanted : "blind";
  const seedPart = mutations.length > 0 && seed !== DEFAULT_SEED ? `-seed-${seed}` : "";
  const ending = `${placement === "blind" ? "" : `-${placement}`}${seedPart}`;
  const formerFolderName = `custom-${digestOf(...namesOf(variant)).slice(0, 8)}${ending}`;
  return { ...variant, folderName: folderNameFor(nameOf(variant)) + ending, formerFolderName, seed, placement };
}

export function folderNameFor(name: string): string {
  return name.replace(/^\.|[^\p{L}\p{N}_.+-]+/gu, "_") || "_";
}
