import { entryOf } from "../../base/collections.ts";
import { headerWords } from "../score/answers/item-matching.ts";

/** The header with its function's original name and no parameter names, which renaming alone cannot change. */
export function originalHeader(signature: string, originalNames: Readonly<Record<string, string>>): string {
  const words = headerWords(signature);
  const [keyword, name, ...rest] = words;
  if (keyword !== "fn" || name === undefined) return words.join(" ");
  return [keyword, entryOf(originalNames, name) ?? name, ...withoutBindings(rest)].join(" ");
}

/** Puts `_` for each name that stands in a pattern of the parameter list. */
function withoutBindings(words: readonly string[]): string[] {
  const open: string[] = [];
  let inPattern = false;
  return words.map((word, index) => {
    const [before, after] = [words[index - 1], words[index + 1]];
    if (["(", "[", "{", "<"].includes(word)) open.push(word);
    else if ([")", "]", "}"].includes(word) || (word === ">" && before !== "-")) open.pop();
    const inList = open.length === 1 && open[0] === "(";
    if (inList && (word === "(" || word === ",")) inPattern = true;
    else if (open.length === 0 || (inList && word === ":" && before !== ":" && after !== ":")) inPattern = false;
    return inPattern && /^(?!self$|mut$)[a-z_]/.test(word) ? "_" : word;
  });
}
