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
