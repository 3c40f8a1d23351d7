import type { Span } from "../../../text/edit.ts";
import { decode } from "../string-literal.ts";

/** A name that a format string reads: `{name}`, `{:name$}` or `{:.name$}`. */
type Capture = Readonly<{ name: string; span: Span }>;

const NAME = String.raw`[_\p{XID_Start}]\p{XID_Continue}*`;
const COUNT = String.raw`(?:(${NAME})\$|\d+\$?|\*)`;
const PLACEHOLDER = new RegExp(
  String.raw`\{\{|\{\s*(?:(${NAME})|\d+)?\s*(?::(?:.?[<^>])?[+\-]?#?0?${COUNT}?(?:\.${COUNT})?[^}]*)?\}`,
  "dgsu",
);

/** The names that the string literal at `literal` would read as a format string. Escapes count as what they spell. */
export function capturesOf(text: string, literal: Span): Capture[] {
  const { value, offsets } = decode(text.slice(literal.start, literal.end));
  const at = (index: number): number => literal.start + (offsets[index] ?? 0);
  return [...value.matchAll(PLACEHOLDER)].flatMap((match) =>
    (match.indices ?? []).slice(1).flatMap((range) => {
      if (range === undefined) return [];
      return { name: value.slice(...range), span: { start: at(range[0]), end: at(range[1]) } };
    }),
  );
}
