import type { Edit, Span } from "./edit.ts";
import type { Move, PositionMap } from "./position-map.ts";
import { firstIndex } from "./search.ts";

/** An edit of a text whose file is known. */
export type TextEdit = Omit<Edit, "file">;

export interface Edited<E extends TextEdit = TextEdit> {
  readonly text: string;
  readonly map: PositionMap;
  /** The new text of each edit, inner edits before outer ones. A copied edit lands more than once. */
  readonly landings: readonly Readonly<{ edit: E; span: Span }>[];
}

/** `edits` cross another edit, lie in text that another one discards, or reach outside the text. */
export class EditConflict extends Error {
  readonly edits: readonly TextEdit[];

  constructor(edits: readonly TextEdit[]) {
    const places = edits.slice(0, 3).map(({ span }) => `${span.start}..${span.end}`);
    super(`The edits at ${places.join(", ")} cross another edit, are discarded by one, or lie outside the text.`);
    this.edits = edits;
  }
}

/**
 * Applies nested edits in one pass. Of two edits with the same span, the earlier is the outer one. An insertion at the
 * edge of another edit stays outside it. A part from outside its edit's span brings only the edits strictly inside it,
 * so two edits can swap their texts.
 */
export function applyEdits<E extends TextEdit>(text: string, edits: readonly E[]): Edited<E> {
  const malformed = edits.filter((edit) => !spansOf(edit).every((span) => isWithin(span, text)));
  if (malformed.length > 0) throw new EditConflict(malformed);
  return new Rendering(text, nest(edits)).finish();
}

interface Nested<E> {
  readonly edit: E;
  /** The index after the last edit inside this one. */
  after: number;
  state: "waiting" | "open" | "applied";
}

function nest<E extends TextEdit>(edits: readonly E[]): Nested<E>[] {
  const reach = ({ span }: E): number => (isEmpty(span) ? Number.MAX_SAFE_INTEGER : span.end);
  const sorted = edits.toSorted((a, b) => a.span.start - b.span.start || reach(b) - reach(a));
  const nested = sorted.map((edit): Nested<E> => ({ edit, after: sorted.length, state: "waiting" }));
  const open: Nested<E>[] = [];
  const crossing: E[] = [];
  for (const [index, entry] of nested.entries()) {
    const { start, end } = entry.edit.span;
    for (let last = open.at(-1); last !== undefined && last.edit.span.end <= start; last = open.at(-1)) {
      last.after = index;
      open.pop();
    }
    if (end > (open.at(-1)?.edit.span.end ?? end)) crossing.push(entry.edit);
    else open.push(entry);
  }
  if (crossing.length > 0) throw new EditConflict(crossing);
  return nested;
}

class Rendering<E extends TextEdit> {
  readonly #source: string;
  readonly #nested: readonly Nested<E>[];
  readonly #pieces: string[] = [];
  readonly #map: Move[] = [];
  readonly #landings: { edit: E; span: Span }[] = [];
  #length = 0;

  constructor(source: string, nested: readonly Nested<E>[]) {
    this.#source = source;
    this.#nested = nested;
  }

  finish(): Edited<E> {
    this.#copy({ start: 0, end: this.#source.length }, 0, () => true);
    const lost = this.#nested.filter(({ state }) => state !== "applied").map(({ edit }) => edit);
    if (lost.length > 0) throw new EditConflict(lost);
    return { text: this.#pieces.join(""), map: this.#map, landings: this.#landings };
  }

  /** Writes `span`, with the edits from index `first` on that lie in it and that `admits`. */
  #copy(span: Span, first: number, admits: (inner: Span) => boolean): void {
    const nested = this.#nested;
    const firstInSpan = firstIndex(nested.length, (at) => (nested[at]?.edit.span.start ?? 0) >= span.start);
    let index = Math.max(first, firstInSpan);
    let done = span.start;
    for (let entry = nested[index]; entry !== undefined && entry.edit.span.start <= span.end; entry = nested[index]) {
      const inner = entry.edit.span;
      if (inner.end > span.end || !admits(inner)) {
        index++;
        continue;
      }
      this.#keep({ start: done, end: inner.start });
      this.#apply(entry, index);
      done = inner.end;
      index = entry.after;
    }
    this.#keep({ start: done, end: span.end });
  }

  #apply(entry: Nested<E>, index: number): void {
    const { edit } = entry;
    if (entry.state === "open") throw new EditConflict([edit]);
    entry.state = "open";
    const start = this.#length;
    let partStarts: Set<number> | undefined;
    // An insertion between two parts goes with the one that it precedes.
    const belongsToAnother = (offset: number): boolean => {
      partStarts ??= new Set(edit.parts.flatMap((part) => (isSpan(part) && !isEmpty(part) ? [part.start] : [])));
      return offset === edit.span.end || partStarts.has(offset);
    };
    for (const part of edit.parts) {
      if (typeof part === "string") this.#write(part);
      else if (!isSpan(part)) this.#write(part.text, part.replaces, true);
      else if (isEmpty(part)) continue;
      else if (part.start < edit.span.start || part.end > edit.span.end) {
        this.#copy(part, 0, (inner) => isStrictlyInside(inner, part));
      } else this.#copy(part, index + 1, (inner) => inner.start < part.end || !belongsToAnother(inner.start));
    }
    entry.state = "applied";
    this.#landings.push({ edit, span: { start, end: this.#length } });
  }

  #keep(span: Span): void {
    this.#write(this.#source.slice(span.start, span.end), span);
  }

  #write(text: string, from?: Span, respelled = false): void {
    if (text === "") return;
    if (from) this.#map.push({ from, to: { start: this.#length, end: this.#length + text.length }, respelled });
    this.#pieces.push(text);
    this.#length += text.length;
  }
}

function spansOf({ span, parts }: TextEdit): Span[] {
  return [span, ...parts.flatMap((part) => (typeof part === "string" ? [] : [isSpan(part) ? part : part.replaces]))];
}

function isSpan(part: Edit["parts"][number]): part is Span {
  return typeof part !== "string" && !("replaces" in part);
}

function isEmpty({ start, end }: Span): boolean {
  return start === end;
}

function isWithin({ start, end }: Span, text: string): boolean {
  return Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= text.length;
}

function isStrictlyInside(inner: Span, outer: Span): boolean {
  if (isEmpty(inner)) return inner.start > outer.start && inner.end < outer.end;
  return inner.start > outer.start || inner.end < outer.end;
}
