import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { macroNames } from "../../../rust/symbols/declared-names.ts";
import { freshNames } from "../../../rust/symbols/fresh-names.ts";
import { spanWithAttributes } from "../../../rust/syntax/attributes.ts";
import { isEditable } from "../../../rust/syntax/editable.ts";
import { outermostMacros } from "../../../rust/syntax/macro-input.ts";
import { ancestorsOf, field, spanOf } from "../../../rust/syntax/nodes.ts";
import { type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import type { Mutation } from "../mutation.ts";
import { replace } from "../shared/sites.ts";
import { genericItems, isItem, ownerOf } from "./generics.ts";

export const renameLifetime: Mutation = {
  name: "rename-lifetime",
  category: "rust-specific",
  summary: "Renames the lifetime parameters of functions, methods, impls, traits and types.",
  examples: [
    {
      before: "struct S<'a>(&'a str); impl<'a> S<'a> { fn pick<'b>(&self, _: &'b str) -> &'a str { self.0 } }",
      after:
        "struct S<'life>(&'life str); impl<'life> S<'life> { fn pick<'life1>(&self, _: &'life1 str) -> &'life str { self.0 } }",
    },
    {
      before: "fn f<'a>(text: &'a str) -> char { 'a: loop { break 'a 'a'; } }",
      after: "fn f<'life>(text: &'life str) -> char { 'a: loop { break 'a 'a'; } }",
    },
  ],
  leavesAlone: [
    "fn f(_: &'static str, _: for<'a> fn(&'a u8)) {}",
    "fn f<'a>(_: &'a u8) -> &'static str { stringify!(&'a u8) }",
    "macro_rules! byte { () => { &'a u8 }; } fn f<'a>(_: byte!()) {}",
  ],
  *sites(context) {
    const { crate, skip } = context;
    const fresh = freshNames(crate);
    const inMacros = lifetimesInMacroBodies(crate);
    // Lifetimes cannot shadow each other, so one new name for each old one is enough.
    const newNames = new Map<string, string>();
    for (const { file, item, parameters } of genericItems(context)) {
      for (const parameter of parameters.filter(({ type }) => type === "lifetime_parameter")) {
        const name = field(parameter, "name").text;
        const tokens = tokensIn(file.code, spanWithAttributes(file, item));
        const mayBeCaptured = inMacros.has(name) && tokens.some(({ text }) => macroNames(crate).has(text));
        if (mayBeCaptured || tokens.some((token) => isHiddenMention(file, token, name))) {
          skip(file.path, spanOf(parameter), "a macro or an attribute may name the lifetime");
          continue;
        }
        const text = newNames.get(name) ?? `'${fresh.take("life", "")}`;
        newNames.set(name, text);
        const uses = item.descendantsOfType("lifetime").filter((use) => use.text === name && isInScope(use, item));
        yield { edits: uses.map(spanOf).map((span) => replace(file, span, [{ text, replaces: span }])) };
      }
    }
  },
};

/** Lifetimes are not hygienic: a macro defined anywhere can name one that is declared where it is called. */
function lifetimesInMacroBodies(crate: Crate): Set<string> {
  const tokens = crate.files.flatMap(({ code }) =>
    [...outermostMacros(code)].flatMap(({ isDefinition, open, close }) => {
      const input = code.slice(open, close);
      return isDefinition || input.some(({ text }) => text === "macro_rules") ? input : [];
    }),
  );
  return new Set(tokens.filter(({ kind }) => kind === "lifetime").map(({ text }) => text));
}

/** In macro input, or in an attribute's string such as `#[serde(borrow = "'a")]`. */
function isHiddenMention(file: SourceFile, token: Token, name: string): boolean {
  if (token.kind === "lifetime") return token.text === name && !isEditable(file, token);
  if (token.kind !== "string" || !token.text.includes(name)) return false;
  const around = file.root.descendantForIndex(token.start, token.end);
  return around !== null && ancestorsOf(around).some(({ type }) => type === "attribute");
}

/** An item nested in a body has generics of its own; the members of an `impl` or a trait share its. */
function isInScope(use: Node, item: Node): boolean {
  const nearest = ancestorsOf(use).find(isItem);
  const hasMembers = item.type === "impl_item" || item.type === "trait_item";
  return nearest?.id === item.id || (hasMembers && nearest !== undefined && ownerOf(nearest)?.id === item.id);
}
