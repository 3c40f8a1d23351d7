import type { Node } from "web-tree-sitter";
import { type Attribute, attributesOf, innerAttributesOf, spanWithAttributes } from "../../rust/attributes.ts";
import type { Crate, SourceFile } from "../../rust/crate.ts";
import { inclusionsOf, nodeOf } from "../../rust/modules.ts";
import { ancestorsOf, parentOf, statementsOf } from "../../rust/nodes.ts";
import type { MacroRules } from "../../rust/symbols/macro-rules.ts";
import { beside, type Mentions } from "../../rust/symbols/mentions.ts";
import { holdsCondition, macrosAround } from "../../rust/symbols/token-context.ts";

/** A place for an item that draws a warning if, and only if, the compiler checks the code around it. */
export type Witness = Readonly<{ file: string; offset: number }>;

/** Tells which witnesses must be heard for the compiler to have seen a token. */
export class Coverage {
  readonly #crate: Crate;
  readonly #macros: MacroRules;
  readonly #mentions: Mentions;
  readonly #witnesses = new Map<string, Witness>();
  readonly #ofMacro = new Map<string, readonly Witness[] | undefined>();
  readonly #ofNode = new Map<SourceFile, Map<number, Node | null>>();

  /** `mentions` must know the names of the crate's macros. */
  constructor(crate: Crate, macros: MacroRules, mentions: Mentions) {
    this.#crate = crate;
    this.#macros = macros;
    this.#mentions = mentions;
  }

  /** All that have been asked for so far. */
  get witnesses(): Witness[] {
    return [...this.#witnesses.values()];
  }

  /** Undefined if no witness can tell. The body of a macro is seen if all its calls are. */
  ofToken(file: SourceFile, index: number): readonly Witness[] | undefined {
    const macros = macrosAround(file, index);
    if (macros.some(({ name }) => this.#macros.isConditional(name))) return undefined;
    const outermost = macros.at(-1);
    if (outermost !== undefined && holdsCondition(file, outermost)) return undefined;
    const definition = macros.find(({ isDefinition }) => isDefinition);
    if (definition !== undefined) return this.#ofCalls(definition.name);
    const { start = 0, end = 0 } = file.code[outermost?.open ?? index] ?? {};
    if (file.unparsed.some((span) => span.start <= start && start < span.end)) return undefined;
    return this.ofNode(file, file.root.namedDescendantForIndex(start, end) ?? file.root);
  }

  ofNode(file: SourceFile, node: Node): readonly Witness[] | undefined {
    const container = this.#widestContainer(file, node);
    if (container === null) return undefined;
    const [first] = statementsOf(container).filter(({ type }) => type !== "shebang");
    const offset = first === undefined ? container.endIndex - 1 : spanWithAttributes(file, first).start;
    const key = `${offset}:${file.path}`;
    const witness = this.#witnesses.get(key) ?? { file: file.path, offset };
    this.#witnesses.set(key, witness);
    return [witness];
  }

  /** Whether some configuration leaves `node` out. */
  isOptional(file: SourceFile, node: Node): boolean {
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
    const known = this.#ofNode.get(file) ?? new Map<number, Node | null>();
    this.#ofNode.set(file, known);
    let container: Node | null = null;
    // From the file inwards, so that what is known of an ancestor serves all its descendants.
    for (const inner of [node, ...ancestorsOf(node)].reverse()) {
      if (!known.has(inner.id))
        known.set(inner.id, (isConditional(file, inner) ? null : container) ?? asContainer(inner));
      container = known.get(inner.id) ?? null;
    }
    return container;
  }

  #ofCalls(macro: string): readonly Witness[] | undefined {
    if (this.#ofMacro.has(macro)) return this.#ofMacro.get(macro);
    // A macro's calls of itself add nothing.
    this.#ofMacro.set(macro, []);
    const calls = this.#mentions.of(macro).filter((mention) => beside(mention, 1) === "!");
    const lists = calls.map(({ source, index, doctest }) => (doctest ? [] : this.ofToken(source, index)));
    const witnesses = lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
    this.#ofMacro.set(macro, witnesses);
    return witnesses;
  }
}

function asContainer(node: Node): Node | null {
  const isModule = node.type === "declaration_list" && parentOf(node)?.type === "mod_item";
  return isModule || node.type === "block" || node.type === "source_file" ? node : null;
}

function isConditional(file: SourceFile, node: Node): boolean {
  const isCondition = ({ name }: Attribute): boolean => name === "cfg" || /(?:^|::)(?:test|bench)$/.test(name);
  const hasInner = node.type === "block" || node.type === "declaration_list";
  const owner = node.type === "declaration_list" ? parentOf(node) : node;
  return attributesOf(file, node).some(isCondition) || (hasInner && innerAttributesOf(file, owner).some(isCondition));
}
