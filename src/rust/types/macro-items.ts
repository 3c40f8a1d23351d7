import { memoByObject } from "../../base/memo.ts";
import type { Crate, SourceFile } from "../crate.ts";
import { partnerOf } from "../syntax/brackets.ts";
import { outermostMacros } from "../syntax/macro-input.ts";
import { type Token, tokensIn } from "../syntax/tokens.ts";

// The tree shows neither macro input nor what the parser cannot read, so items there are known by their tokens.

const KEYWORDS = new Set(["struct", "enum", "union", "type", "static", "const", "fn", "mod"]);
const PRIMITIVE_OR_SELF =
  /^(?:[iu](?:8|16|32|64|128|size)|f32|f64|bool|char|str|Self|self|super|crate|std|core|alloc)$/;

interface HiddenMethod {
  readonly name: string;
  /** The first token of its return type; empty if that is not known. */
  readonly returns: string;
}

/** Names that a macro may declare or import, other than those of methods. */
export const namesFromMacros = memoByObject(
  (crate: Crate): ReadonlySet<string> =>
    new Set([...crate.files.flatMap((file) => hiddenIn(file).names), ...wordsGivenToDeclarers(crate)]),
);

export function methodsFromMacros(crate: Crate): HiddenMethod[] {
  const given = wordsGivenToDeclarers(crate).map((name) => ({ name, returns: "" }));
  return [...crate.files.flatMap((file) => hiddenIn(file).methods), ...given];
}

/** The words given to each macro that declares an item under a name from its input. */
const wordsGivenToDeclarers = memoByObject((crate: Crate): string[] => {
  const regions = crate.files.flatMap((file) => regionsOf(file));
  const declares = (tokens: readonly Token[]) => tokens.some((_, at) => isName(tokens, at) && tokens[at]?.text === "$");
  const declarers = new Set(regions.filter((one) => one.isDefinition && declares(one.tokens)).map(({ name }) => name));
  return regions
    .filter(({ name, isDefinition }) => !isDefinition && declarers.has(name))
    .flatMap(({ tokens }) =>
      tokens.filter((token, at) => isWord(token) && !/^(?:::|<|\.|!)$/.test(tokens[at + 1]?.text ?? "")),
    )
    .map(({ text }) => text);
});

const regionsOf = memoByObject((file: SourceFile) => [
  ...[...outermostMacros(file.code)].map((macro) => ({ ...macro, tokens: file.code.slice(macro.open, macro.close) })),
  ...file.unparsed.map((span) => ({ name: "", isDefinition: false, tokens: tokensIn(file.code, span) })),
]);

const hiddenIn = memoByObject((file: SourceFile) => {
  const [names, methods]: [string[], HiddenMethod[]] = [[], []];
  for (const { tokens } of regionsOf(file)) {
    let inImport = false;
    for (const [at, token] of tokens.entries()) {
      const [before, after] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
      if (token.text === ";") inImport = false;
      if (token.text === "use")
        inImport = !/^(?:std|core|alloc)$/.test((after === "::" ? tokens[at + 2]?.text : after) ?? "");
      if (!isWord(token)) continue;
      const method = before === "fn" ? methodAt(tokens, at) : undefined;
      if (method !== undefined) methods.push(method);
      else if (isName(tokens, at) || (inImport && after !== "::")) names.push(token.text);
    }
  }
  return { names, methods };
});

function isWord({ kind, text }: Token): boolean {
  return kind === "identifier" && !PRIMITIVE_OR_SELF.test(text);
}

/** The `const` of a pointer type such as `*const T` declares nothing. */
function isName(tokens: readonly Token[], at: number): boolean {
  return KEYWORDS.has(tokens[at - 1]?.text ?? "") && tokens[at - 2]?.text !== "*";
}

function methodAt(tokens: readonly Token[], at: number): HiddenMethod | undefined {
  let open = at;
  while (open < tokens.length && tokens[open]?.text !== "(") open++;
  if (!tokens.slice(open, open + 5).some(({ text }) => text === "self")) return undefined;
  const close = partnerOf(tokens, open);
  const returns = tokens[close + 1]?.text === "->" ? tokens[close + 2]?.text : "";
  return { name: tokens[at]?.text ?? "", returns: returns ?? "" };
}
