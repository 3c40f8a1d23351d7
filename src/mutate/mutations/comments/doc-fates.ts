import type { Crate, SourceFile } from "../../../rust/crate.ts";
import type { Attribute } from "../../../rust/syntax/attributes.ts";
import { closes, opens, partnerOf, splitAtCommas } from "../../../rust/syntax/brackets.ts";
import { isHarmlessAttribute } from "../../../rust/syntax/editable.ts";
import { outermostMacros } from "../../../rust/syntax/macro-input.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";
import type { Span } from "../../../text/edit.ts";
import { withinAny } from "../shared/spans.ts";
import { itemEnd } from "./item-end.ts";
import { type Preamble, preamblesOf } from "./preambles.ts";

/** What may happen to the doc comments of one owner. "emptied" leaves a doc comment without text. */
type DocFate = Readonly<
  { docs: readonly Token[] } & ({ kind: "removed" | "emptied" } | { kind: "kept"; reason: string })
>;

const DOC_BLIND_DERIVES = new Set(
  "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Serialize Deserialize".split(" "),
);
/** The helper attributes of those derives. */
const DOC_BLIND_ATTRIBUTES = new Set(["default", "serde"]);

export function docFates(file: SourceFile, docsAreRequired: boolean): DocFate[] {
  if (!file.tokens.some(({ kind }) => kind === "doc-comment")) return [];
  const { code } = file;
  const preambles = preamblesOf(file);
  const isMacroInput = withinAny(macroInputs(code));
  const isRead = withinAny(preambles.filter(feedsMacro).map((preamble) => spanOfOwner(code, preamble)));
  const inheritsVisibility = withinAny(docsAreRequired ? enumsAndTraits(code) : []);

  const fateOf = (preamble: Preamble): DocFate => {
    const { docs, start } = preamble;
    if (isMacroInput(start)) return { docs, kind: "kept", reason: "a macro may read this doc comment" };
    if (isRead(start) || code[preamble.next]?.text === "$") {
      return { docs, kind: "kept", reason: "a derive or attribute macro may read this doc comment" };
    }
    if (preamble.attributes.some(opensDoctest) || hasUnpairedFence(preamble)) {
      return { docs, kind: "kept", reason: "a `#[doc]` attribute holds the rest of this doctest" };
    }
    const mayBeExported = preamble.isInner || inheritsVisibility(start) || startsExport(code, preamble.next);
    return { docs, kind: docsAreRequired && mayBeExported ? "emptied" : "removed" };
  };
  return preambles.filter(({ docs }) => docs.length > 0).map(fateOf);
}

/** Whether `missing_docs` is an error anywhere in the crate, in any configuration. */
export function requiresDocs(crate: Crate): boolean {
  const settings = new Set(Object.entries(crate.lints).map(([lint, level]) => `${level} ${lint.replaceAll("-", "_")}`));
  for (const file of crate.files.filter(({ text }) => /missing_docs|warnings/.test(text))) {
    for (const { name, input } of preamblesOf(file).flatMap(({ attributes }) => attributes)) {
      for (const { text } of input) settings.add(`${name} ${text}`);
    }
  }
  const denies = (lint: string) => settings.has(`deny ${lint}`) || settings.has(`forbid ${lint}`);
  return denies("missing_docs") || (settings.has("warn missing_docs") && denies("warnings"));
}

/** The input of calls and the matchers of definitions. What a rule expands to is code, which no macro reads again. */
function macroInputs(code: readonly Token[]): Span[] {
  const between = (open: number, close: number) => ({ start: code[open]?.end ?? 0, end: code[close]?.start ?? 0 });
  return [...outermostMacros(code)].flatMap(({ isDefinition, open, close }) => {
    if (!isDefinition) return [between(open, close)];
    const spans: Span[] = [];
    for (let at = open + 1; at < close; at++) {
      if (!opens(code[at])) continue;
      const end = partnerOf(code, at);
      spans.push(...(code[at - 1]?.text === "=>" ? macroInputs(code.slice(at + 1, end)) : [between(at, end)]));
      at = end;
    }
    return spans;
  });
}

function feedsMacro({ isInner, attributes }: Preamble): boolean {
  const isBlind = ({ name, input }: Attribute) =>
    name === "derive"
      ? splitAtCommas(input).every((path) => DOC_BLIND_DERIVES.has(path.at(-1)?.text ?? ""))
      : isHarmlessAttribute(name) || DOC_BLIND_ATTRIBUTES.has(name);
  // Stable Rust has no inner attribute macros.
  return !isInner && !attributes.every(isBlind);
}

function spanOfOwner(code: readonly Token[], { start, next }: Preamble): Span {
  // In a macro's rule, `$(#[$attribute])*` belongs to what follows the repetition.
  const end = itemEnd(code, closes(code[next]) ? next + 1 : next);
  return { start, end: code[end]?.end ?? start };
}

function opensDoctest({ name, input }: Attribute): boolean {
  return name === "doc" && input.some(({ text }) => /```|~~~/.test(text));
}

/** The other fence is then in a text that a macro or an included file gives. */
function hasUnpairedFence({ docs, attributes }: Preamble): boolean {
  const fences = docs.flatMap(({ text }) => text.match(/`{3,}|~{3,}/g) ?? []);
  return fences.length % 2 === 1 && attributes.some(({ name, input }) => name === "doc" && input[1]?.text === "!");
}

function enumsAndTraits(code: readonly Token[]): Span[] {
  return code.flatMap(({ text, start }, at) =>
    text === "enum" || text === "trait" ? [{ start, end: code[itemEnd(code, at)]?.end ?? start }] : [],
  );
}

function startsExport(code: readonly Token[], at: number): boolean {
  return code[at]?.text === "macro_rules" || (code[at]?.text === "pub" && code[at + 1]?.text !== "(");
}
