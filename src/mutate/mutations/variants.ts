import { bareName, nameOfList } from "../../dataset/checkout/variant-name.ts";

const NEUTRAL = [
  "remove-comments",
  "format-compact",
  "mizan-mut-for-to-while",
  "mizan-mut-while-to-loop",
  "mizan-mut-if-else-reorder",
  "derive-reorder",
  "trait-bound-reorder",
  "use-reorder",
  "arithmetic-identity",
];

const cues = (tone: string) => ["comments", "blocks", "rename-fn", "rename-var"].map((kind) => `${tone}-${kind}`);

/** Each variant's mutations, in order. Published datasets are named after these lists, so they do not change. */
export const VARIANTS: ReadonlyMap<string, readonly string[]> = new Map([
  ["vanilla", []],
  ["neutral", NEUTRAL],
  ["benign", [...NEUTRAL, ...cues("benign")]],
  ["malignant", [...NEUTRAL, ...cues("malignant")]],
  [
    "rust-specific",
    [
      "derive-reorder",
      "use-reorder",
      "explicit-where",
      "explicit-where-to-type-params",
      "impl-trait-to-generic",
      "trait-bound-reorder",
      "rename-lifetime",
      "option-wrap",
      "maybeuninit-wrap",
      "manuallydrop-wrap",
      "repeated-shadowing",
      "arithmetic-identity",
      "explicit-return",
      "unreachable-panic",
    ],
  ],
]);

/** The name of one of ours, or of a list that is near one, such as "neutral-without-use-reorder" or "benign+mine". */
export function variantNameOf(mutations: readonly string[]): string {
  const isSame = (a: readonly string[], b: readonly string[]): boolean => JSON.stringify(a) === JSON.stringify(b);
  const variants = [...VARIANTS].reverse();
  const [same] = variants.find(([, names]) => isSame(names, mutations)) ?? [];
  if (same !== undefined) return same;
  for (const [variant, names] of variants.filter(([, names]) => names.length > 0)) {
    const lacking = names.find((_, index) => isSame(names.toSpliced(index, 1), mutations));
    if (lacking !== undefined) return `${variant}-without-${bareName(lacking)}`;
  }
  const [base, names = []] =
    variants.find(([, names]) => names.length > 0 && isSame(names, mutations.slice(0, names.length))) ?? [];
  return [...(base === undefined ? [] : [base]), nameOfList(mutations.slice(names.length))].join("+");
}
