const ESCAPE = /\\(?:x([\da-f]{2})|u\{([\da-f_]+)\}|\r?\n\s*|(.))/giy;
const ESCAPED: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", 0: "\0" };

/** The value of a literal, and for each of its code units the offset in `source`. */
export function decode(source: string): { value: string; offsets: number[] } {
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

/** Like `decode`, without the quotes. */
export function contentOf(source: string): { value: string; offsets: number[] } {
  const { value, offsets } = decode(source);
  const [start, end] = [value.indexOf('"') + 1, value.lastIndexOf('"')];
  return { value: value.slice(start, end), offsets: offsets.slice(start, end + 1) };
}
