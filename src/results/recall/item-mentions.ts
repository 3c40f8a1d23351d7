import { headerWords } from "../score/answers/item-matching.ts";

const FILE = /[\w./-]{1,200}\.rs\b/g;
const CODE_BEFORE = /(?:::|`|\w\.|\bfn )$/;
const CODE_AFTER = /^(?:`|\(|::|<)/;
const ITEM_BEFORE = /(?:^|[,;:/("'*\-\u2013\u2014]|\b(?:in|and|or|the|function|method))\s*$/i;
const ITEM_AFTER = /^\s*(?:$|[,;:/.()"'*\-\u2013\u2014]|(?:in|of|and|or|function|method)\b)/;
/** Enough of the text around a word to tell how it is used. */
const CONTEXT = 12;

/**
 * The words of `text` that are meant as names in code. Many functions are called `new` or `get`, so a plain word counts
 * only in a field that asks for a name, and there only if it stands by itself.
 */
export function namesIn(text: string, isField: boolean): Set<string> {
  const prose = text.replace(FILE, ",");
  const words = [...prose.matchAll(/\w+/g)].filter(({ 0: word, index: start }) => {
    const end = start + word.length;
    const [left, right] = [prose.slice(Math.max(0, start - CONTEXT), start), prose.slice(end, end + CONTEXT)];
    const isCode = /[_A-Z\d]/.test(word) || CODE_BEFORE.test(left) || CODE_AFTER.test(right);
    return isCode || (isField && ITEM_BEFORE.test(left) && ITEM_AFTER.test(right));
  });
  return new Set(words.map(([word]) => word));
}

/** What it takes to name the item with this header: a function's or trait's name, or an impl's trait and type. */
export function namesOfItem(header: string): string[] {
  const [keyword, ...words] = headerWords(header);
  if (keyword !== "impl") return words.slice(0, 1).map((name) => name.replace(/^r#/, ""));
  let outer = words.join(" ").replaceAll("- >", "");
  while (/<[^<>]*>/.test(outer)) outer = outer.replace(/<[^<>]*>/g, "");
  return outer.split(" for ").flatMap((path) => path.match(/\w+/g)?.at(-1) ?? []);
}
