/** The lines of one function, constant or static in `--emit=mir` output, header first. */
export type Body = readonly string[];

/** Starts the name of each item that is added to a scratch copy to find the uses of functions. Such items are no part of the program. */
export const PROBE_PREFIX = "_mizan_probe_";

/** Dumps of memory are left out: they follow from the bodies, and hold the text of assertions. */
export function bodiesOf(mir: string): Body[] {
  const bodies: string[][] = [];
  let current: string[] | undefined;
  for (const line of mir.split("\n")) {
    if (line === "" || line === "}" || line.startsWith("//")) continue;
    if (!line.startsWith(" ")) {
      current = /^alloc\d+ \(/.test(line) || line.includes(PROBE_PREFIX) ? undefined : [];
      if (current) bodies.push(current);
    }
    current?.push(line);
  }
  return bodies;
}

const INCIDENTAL = new RegExp(
  [
    /"assertion failed: (?:[^"\\]|\\.)*"/,
    /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')/,
    /:\d+:\d+: \d+:\d+(?: \(#\d+\))?/,
    /(?<=\b(?:start|end)_(?:line|col): const )\d+/,
    /(?<=\balloc)\d+\b/,
    /(?<=\bDefId\()\d+:\d+/,
    /(?<=^\s*debug )\S+/,
    /\br#/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

const CAPTURES = /(?<=^\s*\S.* = \{(?:closure|coroutine|async)[^{}]*\} )\{.*/;

/** The line without what a rename may change: positions, names of variables and the text of an `assert!`. */
export function normalise(line: string): string {
  const plain = line.replace(INCIDENTAL, (_match, string: string | undefined) => string ?? "");
  if (!plain.includes(" = {")) return plain;
  return plain.replace(CAPTURES, (captures) => captures.replace(/(?<=[{,] )[^\s:]+: /g, ""));
}
