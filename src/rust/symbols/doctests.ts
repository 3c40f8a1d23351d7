import { attributesAt } from "../attributes.ts";
import type { SourceFile } from "../crate.ts";
import { indexFrom, type Token } from "../tokens.ts";

/** A code block that rustdoc compiles. */
export interface Doctest {
  readonly file: string;
  /** The text of the file from `start` on, with comment markers blanked, so that offsets differ only by `start`. */
  readonly code: string;
  readonly start: number;
  /** False if it is meant not to compile, or if part of it is not in comments. */
  readonly isWhole: boolean;
}

type Line = Readonly<{ start: number; text: string }>;
type Documentation = { lines: Line[]; isWhole: boolean };

const FENCE = /^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;
const RUST_TAG = /^(?:rust|no_run|should_panic|compile_fail|test_harness|standalone_crate|edition\d+|ignore-.*|E\d+)$/;

export function doctestsOf(file: SourceFile): Doctest[] {
  return documentationOf(file).flatMap(({ lines, isWhole }) =>
    codeBlocks(lines)
      .filter(({ tags, lines }) => lines.length > 0 && isCompiled(tags))
      .map((block) => ({
        file: file.path,
        ...joined(block.lines),
        isWhole: isWhole && !block.tags.includes("compile_fail"),
      })),
  );
}

/** Doc comments with only attributes between them are one text. */
function documentationOf({ tokens, code }: SourceFile): Documentation[] {
  const texts: Documentation[] = [];
  let previous: Token | undefined;
  for (const comment of tokens.filter(({ kind }) => kind === "doc-comment")) {
    let at = indexFrom(code, previous?.end ?? 0);
    let isWhole = true;
    while ((code[at]?.start ?? comment.end) < comment.start) {
      const attributes = attributesAt(code, at);
      if (attributes[0] === undefined) break;
      isWhole &&= !attributes.some(
        ({ name, input }) => name === "doc" && !/^(?:hidden|alias|cfg)$/.test(input[0]?.text ?? ""),
      );
      at = indexFrom(code, attributes[0].span.end);
    }
    const continues = (code[at]?.start ?? comment.end) > comment.start && isInner(previous) === isInner(comment);
    const text = (continues ? texts.at(-1) : undefined) ?? { lines: [], isWhole: true };
    if (text !== texts.at(-1)) texts.push(text);
    else text.isWhole &&= isWhole;
    text.lines.push(...linesOf(comment));
    previous = comment;
  }
  return texts;
}

function isInner(comment: Token | undefined): boolean {
  return comment?.text[2] === "!";
}

function linesOf({ start, text }: Token): Line[] {
  if (text.startsWith("//")) return [{ start: start + 3, text: text.slice(3) }];
  const body = text.slice(3, -2);
  const isStarred = !/\n[ \t]*[^\s*]/.test(body);
  return [...body.matchAll(/(?<=^|\n)([ \t]*\*)?([^\n]*)/g)].map((line) => {
    const margin = isStarred ? (line[1]?.length ?? 0) : 0;
    return { start: start + 3 + line.index + margin, text: line[0].slice(margin) };
  });
}

type CodeBlock = { tags: string[]; lines: Line[] };

/** Fenced blocks, and blocks indented by four columns more than the text. */
function codeBlocks(lines: readonly Line[]): CodeBlock[] {
  const indentOf = ({ text }: Line): number => text.replace(/\t/g, "    ").search(/\S/);
  const margin = lines.map(indentOf).reduce((least, indent) => (indent < 0 ? least : Math.min(least, indent)), 99);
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
      blocks.push({ tags: info.split(/[\s,{}.]+/).filter(Boolean), lines: [] });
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
