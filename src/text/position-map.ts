import type { Span } from "./edit.ts";
import { firstIndex } from "./search.ts";

/** A run of old text that is now at `to`: as it was, or `respelled` as a whole. */
export type Move = Readonly<{ from: Span; to: Span; respelled: boolean }>;

/** Each run of old text that survived, in the order of the new text. */
export type PositionMap = readonly Move[];

/** Where `span` went: nowhere if deleted, several places if split or copied. */
export function follow(map: PositionMap, span: Span): Span[] {
  return map.flatMap(({ from, to, respelled }) => {
    const start = Math.max(span.start, from.start);
    const end = Math.min(span.end, from.end);
    if (start >= end) return [];
    const shift = to.start - from.start;
    return [respelled ? to : { start: start + shift, end: end + shift }];
  });
}

/** The old text from the first to the last survivor in `span`. Undefined if all of `span` is new. */
export function traceBack(map: PositionMap, span: Span): Span | undefined {
  let [start, end] = [Number.POSITIVE_INFINITY, -1];
  for (let index = firstIndex(map.length, (at) => (map[at]?.to.end ?? 0) > span.start); ; index++) {
    const move = map[index];
    if (move === undefined || move.to.start >= Math.max(span.end, span.start + 1)) break;
    const { from, to, respelled } = move;
    start = Math.min(start, from.start + (respelled ? 0 : Math.max(0, span.start - to.start)));
    end = Math.max(end, from.end - (respelled ? 0 : Math.max(0, to.end - span.end)));
  }
  return end < 0 ? undefined : { start, end };
}

/** In `Origins`, a character that an edit made up. */
export const NEW_TEXT = -1;

/** For each character of a text, its offset in the text that a series of edits began with. */
export type Origins = Int32Array;

/** Composes `maps`, which lead one after another from a text of `firstLength` to one of `lastLength`. */
export function originsThrough(maps: readonly PositionMap[], firstLength: number, lastLength: number): Origins {
  let origins = new Int32Array(firstLength);
  for (let offset = 0; offset < firstLength; offset++) origins[offset] = offset;
  for (const [step, map] of maps.entries()) {
    const isLast = step === maps.length - 1;
    const next = new Int32Array(isLast ? lastLength : (map.at(-1)?.to.end ?? 0)).fill(NEW_TEXT);
    for (const { from, to, respelled } of map) {
      // Past the last survivor all text is new, and `subarray` stops there.
      const before = origins.subarray(from.start, from.end);
      if (respelled) next.fill(before.find((origin) => origin !== NEW_TEXT) ?? NEW_TEXT, to.start, to.end);
      else next.set(before, to.start);
    }
    origins = next;
  }
  return origins;
}
