import type { SourceFile } from "../../../rust/crate.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";
import type { Span } from "../../../text/edit.ts";
import type { Mutation, MutationContext, Site } from "../mutation.ts";
import { deletion, indentBefore, lexableFiles } from "../shared/lexical.ts";
import { docFates, requiresDocs } from "./doc-fates.ts";

export const removeComments: Mutation = {
  name: "remove-comments",
  category: "contamination",
  summary:
    "Removes comments, and doc comments with their doctests. A doc comment that a macro may read stays; one that " +
    "`missing_docs` demands loses its text.",
  examples: [
    {
      before: "/// Doubles.\nfn twice(n: u8) -> u8 {\n    // Wraps.\n    n /* itself */ << 1 // fast\n}\n",
      after: "fn twice(n: u8) -> u8 {\n    n << 1\n}\n",
    },
    {
      before: "fn both(a: bool, b: bool) -> bool { a &/* eager */& b }",
      after: "fn both(a: bool, b: bool) -> bool { a & & b }",
    },
    {
      before:
        "//! A crate.\n#![deny(missing_docs)]\n/// Public.\n/// Really.\npub fn a() {}\n/// Private.\nfn b() {}\n",
      after: "//!\n#![deny(missing_docs)]\n///\npub fn a() {}\nfn b() {}\n",
    },
  ],
  leavesAlone: [
    'const GLOB: &str = "src/*/mod.rs // all";',
    "macro_rules! help { (#[doc = $text:literal]) => { $text } }\nconst HELP: &str = help! {\n    /// Copies.\n};",
  ],
  *sites(context) {
    const docsAreRequired = requiresDocs(context.crate);
    for (const file of lexableFiles(context)) yield* sitesIn(file, docsAreRequired, context);
  },
};

function* sitesIn(file: SourceFile, docsAreRequired: boolean, { skip }: MutationContext): Generator<Site> {
  const doomed = new Set(file.tokens.filter(({ kind }) => kind === "comment"));
  for (const fate of docFates(file, docsAreRequired)) {
    const [first, ...others] = fate.docs;
    if (first === undefined) continue;
    if (fate.kind === "kept") {
      skip(file.path, first, fate.reason);
      continue;
    }
    for (const doc of others) doomed.add(doc);
    const empty = first.text.slice(0, 3) + (first.text.startsWith("/*") ? " */" : "");
    if (fate.kind === "removed") doomed.add(first);
    else if (first.text !== empty)
      yield { edits: [{ file: file.path, span: first, parts: [empty] }], cannotFail: true };
  }
  for (const run of runsOf(file, doomed)) {
    yield { edits: [{ file: file.path, ...deletion(file.text, run) }], cannotFail: true };
  }
}

/** Joins comments that have only whitespace between them, unless the first follows code on its line. */
function runsOf({ text, tokens }: SourceFile, doomed: ReadonlySet<Token>): Span[] {
  const runs: { start: number; end: number }[] = [];
  let run: (typeof runs)[number] | undefined;
  for (const token of tokens) {
    if (!doomed.has(token)) run = undefined;
    else if (run && (indentBefore(text, run.start) !== undefined || indentBefore(text, token.start) === undefined)) {
      run.end = token.end;
    } else {
      run = { start: token.start, end: token.end };
      runs.push(run);
    }
  }
  return runs;
}
