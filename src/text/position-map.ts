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

export function ownOrigins(length: number): Origins {
  const origins = new Int32Array(length);
  for (let offset = 0; offset < length; offset++) origins[offset] = offset;
  return origins;
}

/** The origins of the text of `length` characters to which `map` leads. */
export function moveOrigins(origins: Origins, map: PositionMap, length: number): Origins {
  const moved = new Int32Array(length).fill(NEW_TEXT);
  for (const { from, to, respelled } of map) {
    if (respelled) {
      const origin = origins.subarray(from.start, from.end).find((offset) => offset !== NEW_TEXT);
      moved.fill(origin ?? NEW_TEXT, to.start, to.end);
    } else {
      for (let at = from.start; at < from.end; at++) moved[at - from.start + to.start] = origins[at] ?? NEW_TEXT;
    }
  }
  return moved;
}
