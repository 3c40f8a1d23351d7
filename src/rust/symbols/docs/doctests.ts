import { memoByObject } from "../../../base/memo.ts";
import type { SourceFile } from "../../crate.ts";
import type { Token } from "../../syntax/tokens.ts";
import { ALWAYS, assignmentsOf, holds } from "../conditions.ts";
import { documentationOf, type Line, mayHoldFence } from "./documentation.ts";

/** A code block that rustdoc compiles. */
export interface Doctest {
  readonly file: string;
  /** The text of the file from `start` on, with comment markers blanked, so that offsets differ only by `start`. */
  readonly code: string;
  readonly start: number;
  /** False if it is meant not to compile. */
  readonly isWhole: boolean;
}

/** Documentation that may be part of a doctest, but cannot be read as one. */
interface DoubtfulDocs {
  readonly texts: string[];
  /** The values of `doc` attributes that a macro computes, such as `concat!(…)` and `$text`. */
  readonly expressions: (readonly Token[])[];
}

const FENCE = /^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;
const NESTED_FENCE = /^(?:[\s>]|[-*+]\s|\d+[.)]\s|\[\^[^\]]*\]:)+(?:`{3,}[^`]*$|~{3})/;
const RUST_TAG = /^(?:rust|no_run|should_panic|compile_fail|test_harness|standalone_crate|edition\d+|ignore-.*|E\d+)$/;

export function doctestsOf(file: SourceFile): Doctest[] {
  return readDocs(file).doctests;
}

export function doubtfulDocsOf(file: SourceFile): DoubtfulDocs {
  return readDocs(file);
}

const readDocs = memoByObject((file: SourceFile) => {
  const doctests: Doctest[] = [];
  const doubtful: Line[] = [];
  for (const lines of documentationOf(file)) {
    const blocks = blocksInAnyConfiguration(lines);
    const readable = blocks?.filter((block) => isReadable(block, blocks)) ?? [];
    for (const block of readable) {
      doctests.push({ file: file.path, ...joined(block.lines), isWhole: !block.tags.includes("compile_fail") });
    }
    // After a fence that we cannot see, any line may be code.
    const hidesFence =
      lines.some(({ expression }) => expression && mayHoldFence(expression)) ||
      configurationsOf(lines)?.some(hasIrregularFence);
    const fenced = new Set(codeBlocks(lines).flatMap((block) => block.lines));
    const read = new Set(readable.flatMap((block) => block.lines));
    const inBlocks = new Set(blocks?.flatMap((block) => block.lines) ?? lines);
    // Outside a block, a computed text is code only by a fence of its own, and that is found where it is written.
    const mayBeCode = (line: Line): boolean =>
      inBlocks.has(line) || (hidesFence && !line.expression) || (!fenced.has(line) && mayBeIndentedCode(line));
    doubtful.push(...lines.filter((line) => mayBeCode(line) && !read.has(line)));
  }
  const expressions = doubtful.flatMap(({ expression }) => (expression ? [expression] : []));
  return { doctests, texts: doubtful.map(({ text }) => text), expressions };
});

/**
 * Whether Markdown may pair the fences otherwise than we do: one opens inside a nested list or a footnote, ends with the
 * list item or quote that holds it, or is left open for documentation that is written elsewhere.
 */
function hasIrregularFence(lines: readonly Line[]): boolean {
  const marginOf = ({ text }: Line): number => text.search(/\S/);
  let open: { marker: string; line: Line } | undefined;
  for (const line of lines) {
    const [, marker, info = ""] = FENCE.exec(line.text) ?? [];
    if (open === undefined) {
      if (marker !== undefined) open = { marker, line };
      else if (NESTED_FENCE.test(line.text)) return true;
    } else if (
      marginOf(line) >= 0 &&
      marginOf(line) < open.line.text.indexOf(open.marker) - 1 &&
      !line.text.includes(">")
    ) {
      return true;
    } else if (marker?.startsWith(open.marker) && info.trim() === "") open = undefined;
  }
  return open !== undefined;
}

/** A quote, a heading or a rule can end a paragraph, after which an indented line is code. */
function mayBeIndentedCode({ text }: Line): boolean {
  return (
    / {4}|\t/.test(/^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?/.exec(text)?.[0] ?? "") &&
    /\w(?:\(|::)/.test(text.replace(/`[^`]*`/g, ""))
  );
}

/** `cfg_attr` may choose a fence. Undefined if there are too many choices to try. */
function blocksInAnyConfiguration(lines: readonly Line[]): CodeBlock[] | undefined {
  const blocks = configurationsOf(lines)
    ?.flatMap(codeBlocks)
    .filter(({ tags, lines }) => lines.length > 0 && isCompiled(tags));
  const keyOf = ({ tags, lines }: CodeBlock) => `${tags.includes("compile_fail")} ${lines.map(({ start }) => start)}`;
  return blocks && [...new Map(blocks.map((block) => [keyOf(block), block])).values()];
}

function configurationsOf(lines: readonly Line[]): Line[][] | undefined {
  const assignments = assignmentsOf([...new Set(lines.map(({ condition }) => condition))]);
  return assignments?.map((options) => lines.filter(({ condition }) => holds(condition, options)));
}

/** Whether it is the same code in every configuration, and is written in the file as it is compiled. */
function isReadable(block: CodeBlock, all: readonly CodeBlock[]): boolean {
  const [start, end] = [block.lines[0]?.start ?? 0, block.lines.at(-1)?.start ?? 0];
  const overlaps = ({ lines }: CodeBlock): boolean =>
    (lines[0]?.start ?? 0) <= end && start <= (lines.at(-1)?.start ?? 0);
  const isVerbatim = block.lines.every((line) => line.isVerbatim && line.condition === ALWAYS);
  return isVerbatim && !all.some((other) => other !== block && overlaps(other));
}

type CodeBlock = { tags: string[]; lines: Line[] };

/** Fenced blocks, and blocks indented by four columns more than the text. */
function codeBlocks(lines: readonly Line[]): CodeBlock[] {
  const indentOf = ({ text }: Line): number => text.replace(/\t/g, "    ").search(/\S/);
  const margin = lines
    .filter(({ expression }) => !expression)
    .map(indentOf)
    .reduce((least, indent) => (indent < 0 ? least : Math.min(least, indent)), 99);
  const blocks: CodeBlock[] = [];
  let fence: string | undefined;
  let state: "gap" | "prose" | "indented" = "gap";
  for (const line of lines) {
    const [, marker, info = ""] = FENCE.exec(line.text) ?? [];
    const indent = indentOf(line);
    if (fence !== undefined) {
      if (marker?.startsWith(fence) && info.trim() === "") fence = undefined;
      else blocks.at(-1)?.lines.push(line);
    } else if (marker !== undefined) {
      [fence, state] = [marker, "gap"];
      // Classes and comments, as in `{class=wide} (see below)`, do not name a language.
      const tags = info.replace(/\{[^{}]*\}|\([^()]*\)/g, " ").split(/[\s,{}.]+/);
      blocks.push({ tags: tags.filter(Boolean), lines: [] });
    } else if (indent >= margin + 4 && state !== "prose") {
      if (state === "gap") blocks.push({ tags: [], lines: [] });
      blocks.at(-1)?.lines.push(line);
      state = "indented";
    } else if (indent >= 0) state = line.text.trimStart().startsWith("#") ? "gap" : "prose";
    else if (state === "prose") state = "gap";
  }
  return blocks;
}

function isCompiled(tags: readonly string[]): boolean {
  return !tags.includes("ignore") && (tags.length === 0 || tags.some((tag) => RUST_TAG.test(tag)));
}

function joined(lines: readonly Line[]): { code: string; start: number } {
  const start = lines[0]?.start ?? 0;
  let code = "";
  for (const line of lines) {
    // rustdoc hides a line that starts with `# `, and compiles it without the mark.
    const text = line.text.replace(/^[\s>]*#(?=\s|$|#)|^\s*>(?=\s\S)/, (mark) => " ".repeat(mark.length));
    code += (code === "" && line.start === start ? "" : "\n".padEnd(line.start - start - code.length)) + text;
  }
  return { code, start };
}
