import { Language, type Node, Parser, type Tree } from "web-tree-sitter";
import { InputError } from "../../base/errors.ts";
import { packagePath } from "../../base/paths.ts";
import type { Span } from "../../text/edit.ts";
import type { SourceFile } from "../crate.ts";
import { bracketDepth } from "./brackets.ts";
import { mask, suspectsIn } from "./mask.ts";
import { spanOf } from "./nodes.ts";
import { isComment, type Token, tokenize, tokensIn } from "./tokens.ts";

export const MAX_SOURCE_LENGTH = 8 * 2 ** 20;
const MAX_BRACKET_DEPTH = 256;
/** Chains nest without brackets: each `+ x`, `.f()` or `else if` adds a level or two. */
const MAX_TREE_DEPTH = 2000;

/** Tree-sitter copies all the text that its callback returns, so reads are kept short. */
const READ_LENGTH = 4096;

let loading: Promise<void> | undefined;
let parser: Parser | undefined;

/** Must have finished before the first tree is asked for. Further calls cost nothing. */
export function loadParser(): Promise<void> {
  loading ??= Parser.init().then(async () => {
    parser = new Parser().setLanguage(await Language.load(packagePath("assets", "tree-sitter-rust.wasm")));
  });
  return loading;
}

/** Lexes and parses on first use. That throws an `InputError` if the file is past one of the limits above. */
export function parseSource(path: string, text: string): SourceFile {
  return new LazySource(path, text);
}

type Parsed = Readonly<{ tree: Tree; root: Node; unparsed: readonly Span[] }>;

class LazySource implements SourceFile {
  readonly path: string;
  readonly text: string;
  #tokens: readonly Token[] | undefined;
  #code: readonly Token[] | undefined;
  #parsed: Parsed | undefined;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
  }

  get tokens(): readonly Token[] {
    this.#tokens ??= lex(this);
    return this.#tokens;
  }

  get code(): readonly Token[] {
    this.#code ??= this.tokens.filter((token) => !isComment(token) && token.kind !== "shebang");
    return this.#code;
  }

  get root(): Node {
    this.#parsed ??= parse(this);
    return this.#parsed.root;
  }

  get unparsed(): readonly Span[] {
    this.#parsed ??= parse(this);
    return this.#parsed.unparsed;
  }

  dispose(): void {
    this.#parsed?.tree.delete();
    this.#parsed = undefined;
  }
}

function lex({ path, text }: SourceFile): Token[] {
  if (text.length > MAX_SOURCE_LENGTH) {
    throw new InputError(
      `${path} is too large: it has ${text.length} characters, and the limit is ${MAX_SOURCE_LENGTH}.`,
    );
  }
  const tokens = tokenize(text);
  const depth = bracketDepth(tokens) ?? 0;
  if (depth > MAX_BRACKET_DEPTH) {
    throw new InputError(
      `${path} nests too deeply: ${depth} levels of brackets, and the limit is ${MAX_BRACKET_DEPTH}.`,
    );
  }
  return tokens;
}

function parse(file: SourceFile): Parsed {
  const { text, code } = file;
  // Error recovery is slow, and learns nothing from text that is not even made of token trees.
  if (bracketDepth(code) === undefined || code.some(({ kind }) => kind === "unknown")) {
    const tree = treeOf("", text);
    return { tree, root: tree.rootNode, unparsed: [{ start: 0, end: text.length }] };
  }
  const first = parseMasked(file, mask(text, code));
  const suspects = first.unparsed.flatMap((span) => suspectsIn(tokensIn(code, span)));
  if (suspects.length === 0) return first;
  const second = parseMasked(file, mask(text, code, new Set(suspects)));
  const [better, worse] = unparsedLength(second) < unparsedLength(first) ? [second, first] : [first, second];
  worse.tree.delete();
  return better;
}

function unparsedLength({ unparsed }: Parsed): number {
  return unparsed.reduce((sum, { start, end }) => sum + end - start, 0);
}

function parseMasked({ path, text, code }: SourceFile, masked: string): Parsed {
  const tree = treeOf(masked, text);
  const root = tree.rootNode;
  if (isDeeperThan(root, MAX_TREE_DEPTH)) {
    tree.delete();
    throw new InputError(`${path} nests too deeply: its syntax has more than ${MAX_TREE_DEPTH} levels.`);
  }
  return { tree, root, unparsed: unparsedSpans(root, code) };
}

function treeOf(masked: string, original: string): Tree {
  if (parser === undefined) throw new Error("Await loadParser() before reading a syntax tree.");
  let source = masked;
  const tree = parser.parse((offset) => source.slice(offset, offset + READ_LENGTH));
  if (tree === null) throw new Error("The parser gave no tree.");
  // The tree reads the text of its nodes through the same callback.
  source = original;
  return tree;
}

function isDeeperThan(root: Node, limit: number): boolean {
  let level = [root];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > limit) return true;
    // A subtree with few nodes cannot reach the limit, which spares nearly the whole walk.
    level = level.filter((node) => depth + node.descendantCount > limit).flatMap((node) => node.namedChildren);
  }
  return false;
}

/** The items that hold a syntax error, in order. All of an item is distrusted, as recovery may misread any of it. */
function unparsedSpans(root: Node, code: readonly Token[]): Span[] {
  if (!root.hasError) return [];
  return root.isError ? [spanOf(root)] : brokenItems(root, code);
}

function brokenItems(list: Node, code: readonly Token[]): Span[] {
  const items = list.children.filter(({ type }) => type !== "{" && type !== "}");
  const broken = items.filter((item) => item.hasError);
  const isWhole = (item: Node) => bracketDepth(tokensIn(code, spanOf(item))) !== undefined;
  // Once recovery has paired brackets wrongly, the items after it may belong anywhere.
  if (!broken.every(isWhole)) return [spanOf(list)];
  return items.flatMap((item, index) => {
    // Stray tokens are often the start or end of the item beside them.
    if (items[index - 1]?.isError || items[index + 1]?.isError) return [spanOf(item)];
    if (!item.hasError) return [];
    const body = item.childForFieldName("body");
    const onlyInBody = item.children.every((child) => !child.hasError || child.id === body?.id);
    return body?.type === "declaration_list" && onlyInBody ? brokenItems(body, code) : [spanOf(item)];
  });
}
