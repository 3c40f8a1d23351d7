/** A later mutation of the second kind takes back what one of the first kind did. */
const UNDOING: readonly (readonly [earlier: RegExp, later: RegExp, how: string])[] = [
  [/^(benign|malignant)-comments$/, /^remove-comments$/, "removes the comments of"],
  [/^format-/, /^format-/, "replaces the layout of"],
  [/-rename-fn$/, /-rename-fn$/, "replaces the names of"],
  [/-rename-var$/, /-rename-var$/, "replaces the names of"],
  [/if-else-reorder$/, /if-else-reorder$/, "swaps back the branches of"],
  [/^explicit-where-to-type-params$/, /^explicit-where$/, "moves back the bounds of"],
];

/** A sentence for each of `names` that undoes an earlier one, or one of those that the code has `already` had. */
export function orderWarnings(names: readonly string[], already: readonly string[] = []): string[] {
  const warnings = names.flatMap((name, index) =>
    UNDOING.flatMap(([earlier, later, how]) => {
      const undone = [...already, ...names.slice(0, index)].findLast((other) => earlier.test(other));
      return later.test(name) && undone !== undefined ? `${name} ${how} ${undone}, which comes before it.` : [];
    }),
  );
  return [...new Set(warnings)];
}
