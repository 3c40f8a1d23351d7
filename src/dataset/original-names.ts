/**
 * What the agent is shown in place of what the labels say: a path, an identifier, or a crate's name with `::` after it.
 */
export type OriginalNames = readonly (readonly [shown: string, original: string])[];

/** An agent that copies `fn f(s: dep1::Status)` from the code has named the function that a label calls `uefi::`. */
export function restoreNames(text: string, names: OriginalNames): string {
  if (names.length === 0) return text;
  const originals = new Map(names);
  const choices = [...originals.keys()]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + (/\w$/.test(name) ? "\\b" : ""));
  return text.replace(
    new RegExp(String.raw`(?<!\w)(?:${choices.join("|")})`, "g"),
    (name) => originals.get(name) ?? name,
  );
}
