import { diffArrays } from "diff";
import { distinct, groupBy } from "../../base/collections.ts";
import { codeTokens, findItems, headerOf, type Item } from "../../dataset/labels/items.ts";
import { type Token, tokensIn } from "../../rust/syntax/tokens.ts";
import { linesOf } from "../../text/lines.ts";

/** A function, or the header of an `impl` or trait. */
export interface CodeUnit {
  readonly file: string;
  readonly kind: Item["kind"];
  readonly name: string;
  readonly header: string;
  /** The header of the `impl` or trait around it. */
  readonly owner: string;
  readonly tokens: readonly Token[];
  lineOf(token: Token): number;
}

/** Past this many changed tokens a function counts as rewritten; it also bounds the cost of the diff. */
const MAX_EDITS = 2000;

export function unitsOf(sources: ReadonlyMap<string, string>): CodeUnit[] {
  return [...sources].flatMap(([file, text]) => {
    const [code, lines, items] = [codeTokens(text), linesOf(text), findItems(text)];
    const around: Item[] = [];
    return items.map((item) => {
      while ((around.at(-1)?.span.end ?? Number.POSITIVE_INFINITY) <= item.span.start) around.pop();
      const owner = around.at(-1);
      around.push(item);
      const end = item.kind === "fn" ? item.span.end : (item.whereClause ?? item.header).end;
      return {
        file,
        kind: item.kind,
        name: item.name,
        header: headerOf(text, item),
        owner: owner === undefined ? "" : headerOf(text, owner),
        // Reformatting moves commas.
        tokens: tokensIn(code, { start: item.span.start, end }).filter((token) => token.text !== ","),
        lineOf: ({ start }: Token) => lines.lineAt(start),
      };
    });
  });
}

/** The units of `before` that `after` does not have, in any file. Code that only moved has not changed. */
export function changedUnits(before: readonly CodeUnit[], after: readonly CodeUnit[]): CodeUnit[] {
  const keyOf = ({ tokens }: CodeUnit) => tokens.map(({ text }) => text).join(" ");
  const left = groupBy(after, keyOf);
  // Of several units with one text, only some may have changed: pair those in the same place first.
  const take = (unit: CodeUnit, fits: (other: CodeUnit) => boolean): boolean => {
    const equals = left.get(keyOf(unit)) ?? [];
    const index = equals.findIndex(fits);
    return index >= 0 && equals.splice(index, 1).length > 0;
  };
  return before
    .filter((unit) => !take(unit, ({ file, owner }) => file === unit.file && owner === unit.owner))
    .filter((unit) => !take(unit, () => true));
}

/** The lines of `unit` that the fix changed or removed, or before which it added code. Its header, if it is gone. */
export function changedLines(unit: CodeUnit, after: readonly CodeUnit[]): number[] {
  const texts = ({ tokens }: CodeUnit) => tokens.map(({ text }) => text);
  const successor = successorOf(unit, after);
  if (successor === undefined) return unit.tokens.slice(0, 1).map(unit.lineOf);
  const changes = diffArrays(texts(unit), texts(successor), { maxEditLength: MAX_EDITS });
  const touched: Token[] = changes === undefined ? [...unit.tokens] : [];
  let at = 0;
  for (const [index, { added, removed, count }] of (changes ?? []).entries()) {
    if (removed) touched.push(...unit.tokens.slice(at, at + count).filter(isWord));
    if (added && !changes?.[index - 1]?.removed) touched.push(...nearestWord(unit.tokens, at));
    if (removed && !unit.tokens.slice(at, at + count).some(isWord)) touched.push(...nearestWord(unit.tokens, at));
    if (!added) at += count;
  }
  return distinct(touched.map(unit.lineOf)).sort((a, b) => a - b);
}

function successorOf(unit: CodeUnit, after: readonly CodeUnit[]): CodeUnit | undefined {
  const likeness = (other: CodeUnit) =>
    2 * overlap(`${unit.owner} ${unit.header}`, `${other.owner} ${other.header}`) + Number(other.file === unit.file);
  const namesakes = after.filter(({ kind, name }) => kind === unit.kind && name === unit.name);
  return namesakes.sort((a, b) => likeness(b) - likeness(a))[0];
}

/** The share of words that two texts have in common. */
function overlap(a: string, b: string): number {
  const [ours, theirs] = [new Set(a.match(/\w+/g)), new Set(b.match(/\w+/g))];
  return [...ours].filter((word) => theirs.has(word)).length / new Set([...ours, ...theirs]).size;
}

/** A line of brackets alone is no use as a label. */
function isWord({ text }: Token): boolean {
  return !/^[()[\]{};]$/.test(text);
}

function nearestWord(tokens: readonly Token[], at: number): Token[] {
  const isWithinStatement = !/^[;{}]$/.test(tokens[at - 1]?.text ?? ";");
  const before = tokens.slice(0, at).findLast(isWord);
  const found = isWithinStatement ? before : (tokens.slice(at).find(isWord) ?? before);
  return found === undefined ? [] : [found];
}
