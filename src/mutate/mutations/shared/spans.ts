import { indexFrom } from "../../../rust/syntax/tokens.ts";
import type { Span } from "../../../text/edit.ts";

/** A fast test of whether an offset lies in any of the spans, which may overlap. */
export function withinAny(spans: readonly Span[]): (offset: number) => boolean {
  let end = 0;
  const reaches = spans
    .toSorted((a, b) => a.start - b.start)
    .map((span) => {
      end = Math.max(end, span.end);
      return { start: span.start, end };
    });
  return (offset) => offset < (reaches[indexFrom(reaches, offset + 1) - 1]?.end ?? 0);
}
