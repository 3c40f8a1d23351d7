import type { Span } from "../../text/edit.ts";
import { linesOf } from "../../text/lines.ts";
import { codeTokens, findItems, headerOf, type Item, isItemKeyword, onOneLine } from "./items.ts";

export interface LocatedLabel {
  readonly signature: string;
  /** The items that it means: those that hold a labelled line if any does, else all that fit best. */
  readonly items: readonly Item[];
  /** The items that its text alone could mean. */
  readonly candidates: readonly Item[];
  /** Whether one who copies the header from the file arrives at this very text. */
  readonly asWritten: boolean;
}

/** A header in words that do not depend on its layout. */
type Shape = Readonly<{ qualifiers: string; core: string; where: string }>;
type Match = Readonly<{ item: Item; misfit: number }>;

/**
 * Finds what each labelled signature of one file means. A signature may differ from its header in layout, lack
 * qualifiers such as `pub`, end in a body, or stop early. `lines` are the file's labelled lines.
 */
export function locateLabels(text: string, signatures: readonly string[], lines: readonly number[]): LocatedLabel[] {
  if (signatures.length === 0) return [];
  const shapes = findItems(text).map((item) => ({ item, shape: shapeOf(text, item) }));
  const lineSpans = lines.map(linesOf(text).spanOf);
  const matchesBySignature = signatures.map((signature): Match[] => {
    const label = shapeOfLabel(signature);
    return shapes.flatMap(({ item, shape }) => {
      const misfit = label && misfitOf(label, shape);
      return misfit === undefined ? [] : { item, misfit };
    });
  });
  const leastMisfit = new Map<Item, number>();
  for (const { item, misfit } of matchesBySignature.flat()) {
    leastMisfit.set(item, Math.min(misfit, leastMisfit.get(item) ?? misfit));
  }

  return signatures.map((signature, index) => {
    const matches = matchesBySignature[index] ?? [];
    const best = bestOf(matches);
    // Labelled lines may pick a looser fit, unless another signature fits that item better and so explains them.
    const eligible = matches.filter(
      (match) => match.misfit === best[0]?.misfit || match.misfit === leastMisfit.get(match.item),
    );
    const holding = bestOf(eligible.filter(({ item }) => lineSpans.some((line) => overlaps(line, item.span))));
    const meant = holding.length > 0 ? holding : best;
    const items = meant.map(({ item }) => item);
    return {
      signature,
      items,
      candidates: eligible.filter(({ misfit }) => misfit <= (meant[0]?.misfit ?? 0)).map(({ item }) => item),
      asWritten: items.some((item) => spellingsOf(text, item).includes(signature)),
    };
  });
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

function bestOf(matches: readonly Match[]): Match[] {
  const least = matches.reduce((least, { misfit }) => Math.min(least, misfit), Number.POSITIVE_INFINITY);
  return matches.filter(({ misfit }) => misfit === least);
}

/** 0 for the same header, more for a looser fit, and undefined for another header. */
function misfitOf(label: Shape, header: Shape): number | undefined {
  if (!header.core.startsWith(label.core)) return undefined;
  const isCutShort = header.core !== label.core;
  const hasOtherQualifiers = header.qualifiers !== label.qualifiers;
  const hasOtherWhere = label.where !== "" && header.where !== label.where;
  return 4 * Number(isCutShort) + 2 * Number(hasOtherQualifiers) + Number(hasOtherWhere);
}

/** Undefined if the text names no item. */
export function shapeOfLabel(signature: string): Shape | undefined {
  // A label may be a bare name, or end in an ellipsis.
  const stated = signature.replace(/(\.\.\.|…)[\s)>{}]*$/, "").trim();
  const text = /^\w+$/.test(stated) ? `fn ${stated}` : stated;
  const [item] = findItems(text);
  const shape = item && shapeOf(text, item);
  return shape?.core === "impl " ? undefined : shape;
}

function shapeOf(text: string, { header, whereClause }: Item): Shape {
  const words = wordsOf(text.slice(header.start, header.end));
  const keyword = words.findIndex(isItemKeyword);
  const joined = (part: readonly string[]): string => part.map((word) => `${word} `).join("");
  return {
    qualifiers: joined(words.slice(0, keyword)),
    core: joined(words.slice(keyword)),
    where: whereClause ? joined(wordsOf(text.slice(whereClause.start, whereClause.end))) : "",
  };
}

/** Punctuation counts by the character, as `>>` may be written `> >`, and trailing commas do not count. */
function wordsOf(source: string): string[] {
  const words = codeTokens(source).flatMap(({ kind, text }) => (kind === "punctuation" ? [...text] : text));
  return words.filter((word, index) => word !== "," || ![")", ">", undefined].includes(words[index + 1]));
}

function spellingsOf(text: string, item: Item): string[] {
  const sources = [item.header, item.whereClause ?? item.header].map(({ end }) => text.slice(item.header.start, end));
  return [
    headerOf(text, item),
    ...sources.flatMap((source) => [source, source.replace(/\s+/g, " "), onOneLine(source)]),
  ];
}
