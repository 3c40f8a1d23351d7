import type { Node } from "web-tree-sitter";
import type { Random } from "../../../base/random.ts";
import type { SourceFile } from "../../../rust/crate.ts";
import { freshNames } from "../../../rust/symbols/fresh-names.ts";
import { attributesOf, spanWithAttributes } from "../../../rust/syntax/attributes.ts";
import { findEditable, isEditable } from "../../../rust/syntax/editable.ts";
import {
  ancestorsOf,
  field,
  hasModifier,
  inConstContext,
  parentOf,
  spanOf,
  statementsOf,
} from "../../../rust/syntax/nodes.ts";
import type { Edit } from "../../../text/edit.ts";
import { type Lines, linesOf } from "../../../text/lines.ts";
import type { MutationContext, Site } from "../mutation.ts";
import { HIDES_DEAD_CODE, isInForgetfulFunction } from "../shared/known-values.ts";
import { indentBefore, newlineOf } from "../shared/lexical.ts";
import { type BlockStyle, inertBlock, inertBlockWithoutCalls } from "./inert-block.ts";
import { spacedOut } from "./spacing.ts";

const INDENT = "    ";
/** A block in one of these, or as the length of an array, may have to be a bare `{ N }`. A nested function gets its own blocks. */
const BARRIERS = new Set(["type_arguments", "array_type", "const_parameter", "function_item"]);

interface Place {
  /** The block goes directly before this. */
  readonly offset: number;
  readonly form: "statement" | "only-statement" | "item";
  readonly cannotFail: boolean;
  /** The compiler allows a constant only so many calls, so a block that it may evaluate makes none. */
  readonly isConst?: boolean;
}

/** A block at the start of every function, about every ten lines of its body, and before every `impl` and trait. */
export function* blockSites(context: MutationContext, style: BlockStyle): Generator<Site> {
  const names = freshNames(context.crate);
  for (const file of context.crate.files) {
    const lines = linesOf(file.text);
    for (const [index, item] of findEditable(file, ["function_item", "impl_item", "trait_item"]).entries()) {
      const name = item.childForFieldName("name") ?? item.childForFieldName("type");
      const random = context.random.fork(file.path, index, name?.text ?? "");
      const places = placesFor(file, item, random);
      // The block at the start comes before any value that could be forgotten.
      if (places.length > 1 && isInForgetfulFunction(context.crate, file, spanOf(item))) {
        for (const { offset } of places.splice(1))
          context.skip(file.path, { start: offset, end: offset }, HIDES_DEAD_CODE);
      }
      for (const place of places) {
        const draw = place.isConst ? inertBlockWithoutCalls : inertBlock;
        const { statements, note } = draw(style, random, (word) => !names.isFresh(word));
        yield { edits: [insertion(file, lines, place, statements)], cannotFail: place.cannotFail, cue: note };
      }
    }
  }
}

function placesFor(file: SourceFile, item: Node, random: Random): Place[] {
  if (item.type !== "function_item") {
    return [{ offset: spanWithAttributes(file, item).start, form: "item", cannotFail: true }];
  }
  // A naked function may hold nothing but its assembly.
  if (attributesOf(file, item).some(({ name }) => name === "naked")) return [];
  const body = field(item, "body");
  const [first] = statementsOf(body);
  const isConst = hasModifier(item, "const");
  if (first === undefined) return [{ offset: body.endIndex - 1, form: "only-statement", cannotFail: true, isConst }];

  const lineOf = (node: Node) => node.startPosition.row;
  const isLong = body.endPosition.row > lineOf(first);
  const later = isLong ? spacedOut(statementsIn(file, body), lineOf, lineOf(first), random) : [];
  return [first, ...later].map((statement) => ({
    offset: spanWithAttributes(file, statement).start,
    form: "statement",
    // A macro may expand to nothing, and then the statement before it is the tail.
    cannotFail: statement === first || !isMacroCall(statement),
    isConst: isConst || (statement !== first && inConstContext(statement)),
  }));
}

/** The statements, at any depth, before which a block may go. */
function statementsIn(file: SourceFile, body: Node): Node[] {
  return body
    .descendantsOfType("block")
    .filter((block) => ancestorsOf(block).find(({ type }) => BARRIERS.has(type))?.id === parentOf(body)?.id)
    .filter((block) => parentOf(block)?.type !== "array_expression")
    .flatMap(statementsOf)
    .filter((statement) => runsAlways(file, statement))
    .filter(({ startIndex }) => isEditable(file, { start: startIndex, end: startIndex + 1 }))
    .sort((a, b) => a.startIndex - b.startIndex);
}

/** An item may follow a `return`; and a statement that is configured out may follow the tail. */
function runsAlways(file: SourceFile, statement: Node): boolean {
  const isItem = /_item$|^(use_declaration|extern_crate_declaration|macro_definition|empty_statement)$/;
  return !isItem.test(statement.type) && attributesOf(file, statement).length === 0;
}

function isMacroCall(statement: Node): boolean {
  return statement.type === "macro_invocation" || statement.firstNamedChild?.type === "macro_invocation";
}

/** The block gets lines of its own, so that it never shares one with labelled code. */
function insertion({ path, text }: SourceFile, lines: Lines, place: Place, statements: readonly string[]): Edit {
  const { offset, form } = place;
  const line = lines.spanOf(lines.lineAt(offset));
  const lineIndent = /^[ \t]*/.exec(text.slice(line.start, offset))?.[0] ?? "";
  const ownIndent = indentBefore(text, offset);
  const indent = lineIndent + (form === "only-statement" || (ownIndent === undefined && form !== "item") ? INDENT : "");
  const [open, close] = form === "item" ? ["const _: () = {", "};"] : ["{", "}"];
  const newline = newlineOf(text);
  const block = [open, ...statements.map((statement) => INDENT + statement), close]
    .map((part) => indent + part + newline)
    .join("");
  const insert = (at: number, added: string) => ({ file: path, span: { start: at, end: at }, parts: [added] });
  if (ownIndent !== undefined) return insert(offset - ownIndent.length, block);
  // A space that is already there becomes part of the next line's indent.
  const spaces = text[offset - 1] === " " ? 1 : 0;
  return insert(offset - spaces, newline + block + (form === "only-statement" ? lineIndent : indent).slice(spaces));
}
