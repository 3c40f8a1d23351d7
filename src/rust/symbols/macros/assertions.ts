import type { Crate, SourceFile } from "../../crate.ts";
import { type Attribute, attributesAt } from "../../syntax/attributes.ts";
import { splitAtCommas } from "../../syntax/brackets.ts";
import type { MacroInput } from "../../syntax/macro-input.ts";
import type { Token } from "../../syntax/tokens.ts";
import type { MacroRules } from "./macro-rules.ts";

export type AssertionReader = (file: SourceFile, call: MacroInput) => boolean;

const ASSERTIONS: ReadonlySet<string> = new Set(["assert", "debug_assert"]);
const PREFIX = "assertionfailed:";

/** An `assert!` without a message panics with the text of its condition. This tells if the crate may read that text. */
export function assertionReader(crate: Crate, macros: MacroRules): AssertionReader {
  const readsAll = crate.files.some(readsPanicMessages);
  const quotes = crate.files.flatMap(expectedMessages).filter((quote) => !PREFIX.includes(squeezed(quote)));
  const expected = quotes.map(squeezed);
  const words = new Set(quotes.flatMap((quote) => quote.match(/\p{XID_Continue}+/gu) ?? []));
  return ({ code }, { name, open, close }) => {
    if ((!readsAll && quotes.length === 0) || !macros.mayCall(name, ASSERTIONS)) return false;
    const input = code.slice(open + 1, close);
    // What condition another macro makes of its input is not known.
    if (!ASSERTIONS.has(name))
      return readsAll || input.some(({ kind, text }) => kind === "identifier" && words.has(text));
    if (splitAtCommas(input).some(([first], index) => index > 0 && first?.kind === "string")) return false;
    const message = PREFIX + squeezed(input.map(({ text }) => text).join(""));
    return readsAll || expected.some((text) => message.includes(text) || text.includes(message));
  };
}

function readsPanicMessages({ text }: SourceFile): boolean {
  return text.includes("set_hook") || /\bdowncast(?:_ref)?::<\s*(?:&|String)/.test(text);
}

function expectedMessages({ code, text }: SourceFile): string[] {
  if (!text.includes("should_panic") && !text.includes("assertion failed")) return [];
  const stringsOf = ({ name, input }: Attribute): readonly Token[] => (name === "should_panic" ? input : []);
  return code
    .flatMap((token, at) =>
      token.text.includes("assertion failed") ? token : attributesAt(code, at).flatMap(stringsOf),
    )
    .filter(({ kind }) => kind === "string")
    .map((token) => token.text.slice(token.text.indexOf('"'), token.text.lastIndexOf('"')));
}

/** Without what differs between source text, its printed form and a string that quotes it. */
function squeezed(text: string): string {
  return text.replace(/[\s"\\]/g, "");
}
