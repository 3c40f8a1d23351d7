import { itemEnd } from "../../../mutate/mutations/comments/item-end.ts";
import { preamblesOf } from "../../../mutate/mutations/comments/preambles.ts";
import { withinAny } from "../../../mutate/mutations/shared/spans.ts";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { inclusionsOf } from "../../../rust/modules.ts";
import type { Attribute } from "../../../rust/syntax/attributes.ts";
import { closes, partnerOf, splitAtCommas } from "../../../rust/syntax/brackets.ts";
import { outermostMacros } from "../../../rust/syntax/macro-input.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";
import type { Span } from "../../../text/edit.ts";

const ITEM_KEYWORDS = /^(async|const|enum|extern|fn|impl|macro_rules|mod|static|struct|trait|type|union|unsafe|use)$/;
const TEST_CONDITIONS = new Set(["test", "doctest", "kani", "fuzzing"]);

/** The items that only tests compile, with their attributes. A fix nearly always comes with a test that names it. */
export function testItemsOf(file: SourceFile): Span[] {
  const { code } = file;
  const definitions = [...outermostMacros(code)].filter(({ isDefinition }) => isDefinition);
  const isInRule = withinAny(definitions.map(({ open, close }) => spanOfTokens(code, open, close)));
  return preamblesOf(file).flatMap(({ isInner, start, attributes, next }) => {
    if (!attributes.some(isForTests) || isInRule(start)) return [];
    if (isInner) return spanOfTokens(code, next, lastOfModule(code, next));
    if (!startsItem(code, next)) return [];
    const last = itemEnd(code, next);
    // The braces of `use a::{b};` and `const A: B = B {};` do not end the item.
    const end = code[last]?.text === "}" && code[last + 1]?.text === ";" ? last + 1 : last;
    return { start, end: spanOfTokens(code, next, end).end };
  });
}

/** The files that are modules only of such items, or of other such files. */
export function testFilesOf(crate: Crate): Set<SourceFile> {
  const testFiles = new Set<SourceFile>();
  const isTestCode = new Map(crate.files.map((file) => [file, withinAny(testItemsOf(file))]));
  for (let known = -1; known < testFiles.size; ) {
    known = testFiles.size;
    for (const file of crate.files) {
      const inclusions = inclusionsOf(crate, file);
      const fromTests = inclusions.filter((by) => testFiles.has(by.file) || isTestCode.get(by.file)?.(by.token.start));
      if (inclusions.length > 0 && fromTests.length === inclusions.length) testFiles.add(file);
    }
  }
  return testFiles;
}

function startsItem(code: readonly Token[], at: number): boolean {
  const keyword = code[at]?.text !== "pub" ? at : at + (code[at + 1]?.text === "(" ? 4 : 1);
  return ITEM_KEYWORDS.test(code[keyword]?.text ?? "") || code[at + 1]?.text === "!" || code[at + 3]?.text === "!";
}

function isForTests({ name, input, conditional }: Attribute): boolean {
  return !conditional && (/^(\w+::)?(test|bench)$/.test(name) || (name === "cfg" && needsTests(input)));
}

function needsTests(condition: readonly Token[]): boolean {
  const [first] = condition;
  if (condition.length === 1) return TEST_CONDITIONS.has(first?.text ?? "");
  const parts = splitAtCommas(condition.slice(2, -1));
  if (first?.text === "all") return parts.some(needsTests);
  return first?.text === "any" && parts.length > 0 && parts.every(needsTests);
}

function lastOfModule(code: readonly Token[], from: number): number {
  let at = from;
  while (at < code.length && !closes(code[at])) at = partnerOf(code, at) + 1;
  return at - 1;
}

function spanOfTokens(code: readonly Token[], first: number, last: number): Span {
  return { start: code[first]?.start ?? 0, end: first <= last ? (code[last]?.end ?? 0) : 0 };
}
