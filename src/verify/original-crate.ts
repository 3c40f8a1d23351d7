import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../rust/crate.ts";
import { isIdentifier, plainName, wordsOf } from "../rust/symbols/symbol.ts";
import { attributesOf } from "../rust/syntax/attributes.ts";
import { isField, parentOf } from "../rust/syntax/nodes.ts";
import { parseSource } from "../rust/syntax/parse.ts";
import type { FileEntry } from "../sandbox/write-tree.ts";
import { applyEdits, type TextEdit } from "../text/apply-edits.ts";

/** Each new name that a mutation gave, and the original one. */
export type Renames = ReadonlyMap<string, string>;

/** Something that a mutation has renamed. */
export interface RenamedItem {
  readonly from: string;
  readonly to: string;
  readonly isModule: boolean;
  /** The original names in the trait's name or the type of the `impl` that holds it. */
  readonly owners: readonly string[];
  readonly isInTrait: boolean;
}

const ITEM = /_item$|^(enum_variant|field_declaration|macro_definition|associated_type)$/;
const LATER_KEYWORDS = new Set(["async", "await", "dyn", "gen", "try"]);

/** Stands in the compiler's message for each use of the item, and on the first line of its definition. */
export function markOf({ to }: Pick<RenamedItem, "to">): string {
  return `<renamed to ${to}>`;
}

export function spelling(name: string): string {
  return isIdentifier(name) && !LATER_KEYWORDS.has(name) ? name : `r#${name}`;
}

/** A mutated crate with the original names back, and those items deprecated, so that the compiler points out each use. */
export function withOriginalNames(mutated: readonly FileEntry[], renames: Renames) {
  const items: RenamedItem[] = [];
  const files = mutated.map((entry): FileEntry => {
    const text = entry.path.endsWith(".rs") ? Buffer.from(entry.content).toString() : "";
    if (![...renames.keys()].some((name) => text.includes(name))) return entry;
    const file = parseSource(entry.path, text);
    try {
      return { ...entry, content: applyEdits(text, restoringEdits(file, renames, items)).text };
    } finally {
      file.dispose();
    }
  });
  return { files, items };
}

/** A new name occurs nowhere else in its crate, so every token that spells it is the item's. Adds to `items`. */
function restoringEdits(file: SourceFile, renames: Renames, items: RenamedItem[]): TextEdit[] {
  return file.code.flatMap(({ kind, text, start, end }): TextEdit[] => {
    const to = plainName(text);
    const from = kind === "identifier" ? renames.get(to) : undefined;
    if (from === undefined) return [];
    const restoring = { span: { start, end }, parts: [spelling(from)] };
    const name = file.root.namedDescendantForIndex(start, end);
    const node = name && parentOf(name);
    if (!name || !node || !ITEM.test(node.type) || !isField(name, node, "name")) return [restoring];
    const holder = holderOf(node);
    if (holder?.childForFieldName("trait")) return [restoring];

    const header = holder?.childForFieldName(holder.type === "impl_item" ? "type" : "name");
    const owners = wordsOf(header?.text.replace(/<.*/s, "") ?? "").map((word) => renames.get(word) ?? word);
    items.push({ from, to, owners, isModule: node.type === "mod_item", isInTrait: holder?.type === "trait_item" });
    // An item may be deprecated only once.
    const earlier = attributesOf(file, node).filter(({ name }) => name === "deprecated");
    const mark = `#[deprecated(note = "${markOf({ to })}")] `;
    return [
      ...earlier.map(({ span }) => ({ span, parts: [] })),
      { span: { start: node.startIndex, end: node.startIndex }, parts: [mark] },
      restoring,
    ];
  });
}

/** The `impl` or the trait that an item is a member of. */
export function holderOf(item: Node): Node | undefined {
  const list = parentOf(item);
  const holder = list?.type === "declaration_list" ? parentOf(list) : undefined;
  return holder?.type === "impl_item" || holder?.type === "trait_item" ? holder : undefined;
}
