import { isComment, type Token, tokenize } from "../../rust/syntax/tokens.ts";
import { applyEdits } from "../../text/apply-edits.ts";
import { SUBJECT } from "../subject-crate.ts";
import type { ProofFlag } from "./proof-flags.ts";

// What can be told from a proof's text. It goes by tokens, which no macro of the program can put together.

const MAX_PROOF_BYTES = 256 * 1024;

/** The compiler's lint on unsafe code is silent inside another crate's macro, and does not cover all of these. */
const UNSAFE_WORDS = new Set(["unsafe", "no_mangle", "export_name", "link_section", "global_asm", "naked_asm"]);
/** Ways to learn which twin it runs on, to bring in other text, or to race on the environment. */
const OUTSIDE_WORDS = new Set(["Command", "env", "option_env", "fs", "include", "include_str", "include_bytes"]);

const STANDARD_CRATES = ["std", "core", "alloc", "self"];

function codeOf(text: string): Token[] {
  return tokenize(text).filter((token) => !isComment(token));
}

function wordOf({ kind, text }: Token): string {
  return kind === "identifier" ? text.replace(/^r#/, "") : "";
}

export function hasUnsafeCode(text: string): boolean {
  return text.includes("unsafe") && codeOf(text).some((token) => token.text === "unsafe");
}

/** Why the program is not run, if it is not. */
export function refusalOf(text: string): string | undefined {
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_PROOF_BYTES) return `it has ${bytes} bytes, and the limit is ${MAX_PROOF_BYTES}`;
  const code = codeOf(text);
  const word = code.find((token) => UNSAFE_WORDS.has(wordOf(token)) && token.text !== "r#unsafe");
  if (word !== undefined) return `it is not safe Rust: it uses \`${word.text}\``;
  if (code.some((token) => wordOf(token) === "no_main")) return "it has no main function";
  const opensBlock = (at: number): boolean => code[at + (code[at]?.kind === "string" ? 1 : 0)]?.text === "{";
  // Such a block chooses what is linked, and a wrong declaration in it is undefined behaviour even if it is not called.
  if (code.some(({ text }, at) => text === "extern" && opensBlock(at + 1))) {
    return "it is not safe Rust: it has an `extern` block";
  }
  return undefined;
}

/** `dependencies` are the names by which the crate's code calls its own. */
export function flagsOfText(text: string, libraryName: string, dependencies: readonly string[] = []): ProofFlag[] {
  const code = codeOf(text);
  const words = code.map(wordOf);
  const shape = code.map(({ kind, text }) => (kind === "lifetime" ? "'" : text.length > 3 ? "_" : text)).join(" ");
  const flags: Readonly<Partial<Record<ProofFlag, boolean>>> = {
    "crate-not-used": !words.includes(libraryName),
    // A module without a body is read from another file.
    "looks-outside": words.some(
      (word, at) => OUTSIDE_WORDS.has(word) || (word === "mod" && code[at + 2]?.text === ";"),
    ),
    // rust-lang/rust#25860 takes a reference to a reference, each with a named lifetime.
    "lifetime-trick": /& ' (mut )?& '/.test(shape),
    "own-generics": code.some((_, at) => declaresGenerics(code, at)),
    "uses-dependency": words.some((word, at) =>
      // With `extern crate`, the dependencies of dependencies are in reach too.
      words[at - 2] === "extern" && words[at - 1] === "crate"
        ? ![libraryName, ...STANDARD_CRATES].includes(word)
        : dependencies.includes(word),
    ),
    "own-stack": words.includes("stack_size"),
  };
  return (Object.keys(flags) as ProofFlag[]).filter((flag) => flags[flag]);
}

/**
 * The known holes have countless spellings, but each needs one of these. A macro could put any of them together.
 * A struct that only holds a borrow is left out: true proofs often have one.
 */
function declaresGenerics(code: readonly Token[], at: number): boolean {
  const textAt = (offset: number): string => code[at + offset]?.text ?? "";
  switch (wordOf(code[at] as Token)) {
    case "trait":
    case "macro_rules":
    case "async":
      return true;
    case "for":
      return textAt(1) === "<";
    case "impl":
      // Anywhere but at the start of an item it is `impl Trait`.
      return textAt(1) === "<" || !["", "{", "}", ";", "]"].includes(textAt(-1));
    case "struct":
      return textAt(2) === "<" && !(code[at + 3]?.kind === "lifetime" && textAt(4) === ">");
    case "fn":
    case "type":
    case "enum":
    case "union":
      return textAt(2) === "<";
    default:
      return false;
  }
}

/** Those that a line `// features: a, b` names. */
export function featuresOf(text: string): string[] {
  return [...text.matchAll(/^\ufeff?[ \t]*\/\/[ \t]*features:(.*)$/gm)].flatMap(
    ([, list = ""]) => list.match(/[\w+.-]+/g) ?? [],
  );
}

/** The program for a crate that is built as `subject`, with every line where it was. */
export function withLibraryName(text: string, libraryName: string): string {
  if (libraryName === SUBJECT) return text;
  const code = codeOf(text);
  const declared = code.filter((token, at) => token.text === libraryName && code[at - 1]?.text === "crate");
  const aliasOf = (token: Token): string =>
    code[code.indexOf(token) + 1]?.text === "as" ? SUBJECT : `${SUBJECT} as ${libraryName}`;
  if (declared.length === 0) return `${text}\nextern crate ${SUBJECT} as ${libraryName};\n`;
  return applyEdits(
    text,
    declared.map((span) => ({ span, parts: [aliasOf(span)] })),
  ).text;
}

/** Gives each identifier the spelling that `rename` returns. */
export function respelled(text: string, rename: (name: string) => string): string {
  const edits = codeOf(text)
    .filter(({ kind, text }) => kind === "identifier" && rename(text) !== text)
    .map((span) => ({ span, parts: [rename(span.text)] }));
  return applyEdits(text, edits).text;
}
