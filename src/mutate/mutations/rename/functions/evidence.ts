import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../../rust/crate.ts";
import { inclusionsOf, nodeOf } from "../../../../rust/modules.ts";
import type { Doctest } from "../../../../rust/symbols/docs/doctests.ts";
import type { FunctionDefinition } from "../../../../rust/symbols/functions.ts";
import type { MacroRules } from "../../../../rust/symbols/macros/macro-rules.ts";
import {
  holdsAttribute,
  holdsCondition,
  macrosAround,
  openersAround,
} from "../../../../rust/symbols/macros/token-context.ts";
import { beside, type Mention, type Mentions } from "../../../../rust/symbols/mentions.ts";
import { plainName } from "../../../../rust/symbols/symbol.ts";
import {
  type Attribute,
  attributesOf,
  innerAttributesOf,
  spanWithAttributes,
} from "../../../../rust/syntax/attributes.ts";
import { ancestorsOf, parentOf, statementsOf } from "../../../../rust/syntax/nodes.ts";

/** A place for an item that draws a warning if, and only if, the compiler checks the code around it. */
export type Witness = Readonly<{ file: string; offset: number }>;

/** What the compiler must have checked to have seen a token. Undefined if nothing can show that. */
export type Evidence = readonly (Witness | Doctest)[] | undefined;

/** Finds what would show that the compiler has seen a token, and collects the witnesses and doctests to ask it about. */
export class EvidenceFinder {
  readonly witnesses: Witness[] = [];
  readonly doctests = new Set<Doctest>();
  readonly #crate: Crate;
  readonly #macros: MacroRules;
  readonly #mentions: Mentions;

  readonly #ofMacro = new Map<string, Evidence>();
  readonly #known = memoByObject((_: SourceFile) => ({
    byToken: new Map<number, Evidence>(),
    byContainer: new Map<number, readonly Witness[]>(),
    containers: new Map<number, Node | null>(),
  }));

  /** `mentions` must know the names of the crate's macros. */
  constructor(crate: Crate, macros: MacroRules, mentions: Mentions) {
    this.#crate = crate;
    this.#macros = macros;
    this.#mentions = mentions;
  }

  /** A token in a macro's definition counts as seen if the macro is called, and every call is seen. */
  of({ source: file, index, doctest }: Mention, visited = new Set<string>()): Evidence {
    if (doctest?.isWhole) this.doctests.add(doctest);
    if (doctest) return doctest.isWhole && !/\bcfg\b/.test(doctest.code) ? [doctest] : undefined;
    const macros = macrosAround(file, index);
    if (macros.some(({ name }) => this.#macros.isConditional(name))) return undefined;
    const outermost = macros.at(-1);
    if (outermost !== undefined && holdsCondition(file, outermost)) return undefined;
    const definition = macros.find(({ isDefinition }) => isDefinition);
    if (definition !== undefined) return this.#ofCalls(plainName(definition.name), visited);
    // Asking the tree is slow, and the answer is one for all of a group that holds no attribute.
    const place = outermost?.open ?? index;
    for (const open of [...openersAround(file, place)].reverse()) {
      const witnesses = holdsAttribute(file, open) ? undefined : this.#ofCode(file, open);
      if (witnesses !== undefined) return witnesses;
    }
    return this.#ofCode(file, place);
  }

  #ofCode(file: SourceFile, index: number): Evidence {
    const { byToken, byContainer } = this.#known(file);
    if (byToken.has(index)) return byToken.get(index);
    const { start = 0, end = 0 } = file.code[index] ?? {};
    const isUnparsed = file.unparsed.some((span) => span.start <= start && start < span.end);
    const node = isUnparsed ? null : file.root.namedDescendantForIndex(start, end);
    // The name of a function is compiled when its body is.
    const body = node && file.code[index - 1]?.text === "fn" ? parentOf(node)?.childForFieldName("body") : undefined;
    const container = node && this.#widestContainer(file, body ?? node);
    if (container && !byContainer.has(container.id)) {
      const witness = { file: file.path, offset: startOfItems(file, container) };
      this.witnesses.push(witness);
      byContainer.set(container.id, [witness]);
    }
    byToken.set(index, container ? byContainer.get(container.id) : undefined);
    return byToken.get(index);
  }

  /** Whether some configuration leaves the function out. */
  isOptional({ file, node }: FunctionDefinition): boolean {
    const files = new Set([file]);
    for (const inner of files) {
      for (const inclusion of inclusionsOf(this.#crate, inner)) {
        const isConditional = inclusion.attributes.some(({ name }) => name === "cfg" || name === "path");
        if (isConditional || nodeOf(inclusion).type !== "mod_item") return true;
        files.add(inclusion.file);
      }
    }
    return this.#widestContainer(file, node)?.type !== "source_file";
  }

  /** The outermost block, module or file that is compiled exactly when `node` is. */
  #widestContainer(file: SourceFile, node: Node): Node | null {
    const known = this.#known(file).containers;
    let container: Node | null = null;
    // From the file inwards, so that what is known of an ancestor serves all its descendants.
    for (const inner of [node, ...ancestorsOf(node)].reverse()) {
      if (!known.has(inner.id)) {
        known.set(inner.id, (isConditional(file, inner) ? null : container) ?? asContainer(inner));
      }
      container = known.get(inner.id) ?? null;
    }
    return container;
  }

  #ofCalls(macro: string, visited: Set<string>): Evidence {
    if (this.#ofMacro.has(macro)) return this.#ofMacro.get(macro);
    if (visited.has(macro)) return [];
    // Macros may call each other, so only the search that starts at a macro sees all its callers.
    const isStart = visited.size === 0;
    visited.add(macro);
    const calls = this.#mentions.of(macro).filter((mention) => beside(mention, 1) === "!");
    const lists = calls.map((call) => this.of(call, visited));
    const isKnown = calls.length > 0 && !lists.includes(undefined);
    const evidence = isKnown ? [...new Set(lists.flatMap((list) => list ?? []))] : undefined;
    if (isStart) this.#ofMacro.set(macro, evidence);
    return evidence;
  }
}

function asContainer(node: Node): Node | null {
  const isModule = node.type === "declaration_list" && parentOf(node)?.type === "mod_item";
  // An included file may be one expression.
  const isFileOfItems = node.type === "source_file" && node.firstNamedChild?.type !== "expression_statement";
  return isModule || isFileOfItems || node.type === "block" ? node : null;
}

function isConditional(file: SourceFile, node: Node): boolean {
  const isCondition = ({ name }: Attribute): boolean => name === "cfg" || /(?:^|::)(?:test|bench)$/.test(name);
  const hasInner = node.type === "block" || node.type === "declaration_list";
  const owner = node.type === "declaration_list" ? parentOf(node) : node;
  return attributesOf(file, node).some(isCondition) || (hasInner && innerAttributesOf(file, owner).some(isCondition));
}

function startOfItems(file: SourceFile, container: Node): number {
  const first = statementsOf(container).find(({ type }) => type !== "shebang");
  return first === undefined ? container.endIndex - 1 : spanWithAttributes(file, first).start;
}
