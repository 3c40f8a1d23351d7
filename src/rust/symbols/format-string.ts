import type { Span } from "../../text/edit.ts";

/** A name that a format string reads: `{name}`, `{:name$}` or `{:.name$}`. */
export type Capture = Readonly<{ name: string; span: Span }>;

const NAME = String.raw`[_\p{XID_Start}]\p{XID_Continue}*`;
const COUNT = String.raw`(?:(${NAME})\$|\d+\$?|\*)`;
const PLACEHOLDER = new RegExp(
  String.raw`\{\{|\{\s*(?:(${NAME})|\d+)?\s*(?::(?:.?[<^>])?[+\-]?#?0?${COUNT}?(?:\.${COUNT})?[^}]*)?\}`,
  "dgsu",
);
const ESCAPE = /\\(?:x([\da-f]{2})|u\{([\da-f_]+)\}|\r?\n\s*|(.))/giy;
const ESCAPED: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", 0: "\0" };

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

/** The value of a literal, and for each of its code units the offset in `source`. */
function decode(source: string): { value: string; offsets: number[] } {
  const isRaw = source.startsWith("r");
  const offsets: number[] = [];
  let value = "";
  for (let at = 0; at < source.length; ) {
    ESCAPE.lastIndex = at;
    const sequence = isRaw ? null : ESCAPE.exec(source);
    const piece = sequence ? unescaped(sequence) : source.charAt(at);
    for (let unit = 0; unit < piece.length; unit++) offsets.push(at);
    value += piece;
    at += sequence?.[0].length ?? 1;
  }
  return { value, offsets };
}

function unescaped([, byte, unicode, single]: RegExpExecArray): string {
  const digits = byte ?? unicode?.replaceAll("_", "");
  if (digits !== undefined) return String.fromCodePoint(Math.min(Number.parseInt(digits, 16), 0x10ffff));
  return single === undefined ? "" : (ESCAPED[single] ?? single);
}
