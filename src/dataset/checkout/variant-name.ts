import { digestOf } from "../../base/hash.ts";

const MOST_NAMED = 3;

export function bareName(mutation: string): string {
  return mutation.replace(/^mizan-mut-/, "");
}

/** A name for a list of mutations that tells it from other lists, as in "remove-comments+for-to-while". */
export function nameOfList(mutations: readonly string[]): string {
  const names = mutations.map(bareName);
  if (names.length <= MOST_NAMED) return names.join("+");
  return `${names[0]}+${names.length - 1}-more-${digestOf(...mutations).slice(0, 6)}`;
}
