import { type Attribute, attributesAt } from "../attributes.ts";
import { splitAtCommas } from "../brackets.ts";
import type { Crate, SourceFile } from "../crate.ts";
import type { MacroInput } from "../macro-input.ts";
import type { Token } from "../tokens.ts";

const PREFIX = "assertionfailed:";

/** An `assert!` without a message panics with the text of its condition. This tells if the crate may read that text. */
export function assertionReader(crate: Crate): (file: SourceFile, call: MacroInput) => boolean {
  const readsAll = crate.files.some(readsPanicMessages);
  const expected = crate.files.flatMap(expectedMessages);
  return ({ code }, { name, open, close }) => {
    if ((name !== "assert" && name !== "debug_assert") || (!readsAll && expected.length === 0)) return false;
    const input = code.slice(open + 1, close);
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
    .map((token) => squeezed(token.text.slice(token.text.indexOf('"'), token.text.lastIndexOf('"'))))
    .filter((message) => !PREFIX.includes(message));
}

/** Without what differs between source text, its printed form and a string that quotes it. */
function squeezed(text: string): string {
  return text.replace(/[\s"\\]/g, "");
}
