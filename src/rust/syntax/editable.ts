import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Span } from "../../text/edit.ts";
import type { SourceFile } from "../crate.ts";
import { attributesAt } from "./attributes.ts";
import { partnerOf, splitAtCommas } from "./brackets.ts";
import { outermostMacros } from "./macro-input.ts";
import { parentOf, spanOf } from "./nodes.ts";
import { indexFrom, type Token } from "./tokens.ts";

const BUILT_IN_ATTRIBUTES = `allow automatically_derived bench cfg cold collapse_debuginfo coverage debugger_visualizer deny
  deprecated derive doc expect export_name forbid global_allocator ignore inline instruction_set link link_name
  link_ordinal link_section macro_export macro_use must_use naked no_implicit_prelude no_link no_mangle no_sanitize
  non_exhaustive optimize panic_handler path proc_macro proc_macro_attribute proc_macro_derive repr rustfmt_skip
  should_panic stable target_feature test track_caller unstable used warn`;
/** Well-known attribute macros that pass the code of their item on as it is. */
const TRANSPARENT_MACROS = `async_trait async_trait::async_trait async_std::main async_std::test tokio::main tokio::test
  quickcheck wasm_bindgen_test`;
const HARMLESS_ATTRIBUTES = new Set(`${BUILT_IN_ATTRIBUTES} ${TRANSPARENT_MACROS}`.split(/\s+/));
const TOOL_ATTRIBUTE = /^(?:rustfmt|clippy|diagnostic|miri|rust_analyzer)::|^rustc_/;
const BUILT_IN_DERIVES = new Set("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd".split(" "));
const TRANSPARENT_DERIVES = new Set(["Serialize", "Deserialize"]);
/** On a type an unknown attribute is nearly always the inert helper of a derive, so there the derive decides. */
const ITEMS_WITH_CODE = new Set(["function_item", "impl_item", "trait_item", "mod_item"]);
const TYPE_ITEMS = new Set(["struct_item", "enum_item", "union_item"]);

/** Whether the attribute is known not to depend on how its item is written. */
export function isHarmlessAttribute(name: string): boolean {
  return HARMLESS_ATTRIBUTES.has(name) || TOOL_ATTRIBUTE.test(name);
}

/** `path` is one entry of a `derive(…)`. */
export function isBuiltInDerive(path: readonly Token[]): boolean {
  const [root, more] = path.filter(({ kind }) => kind === "identifier");
  const isStandard = more === undefined || root?.text === "core" || root?.text === "std";
  return isStandard && BUILT_IN_DERIVES.has(path.at(-1)?.text ?? "");
}

/** The nodes of these types that are code: not in an attribute, in macro input or in an unparsed region. */
export function findEditable(file: SourceFile, types: string | string[]): Node[] {
  return file.root.descendantsOfType(types).filter((node) => isEditable(file, spanOf(node)));
}

/** Whether `span` lies outside attributes, macro input and unparsed regions. It may hold the first two whole. */
export function isEditable(file: SourceFile, span: Span): boolean {
  const opaque = opaqueSpansOf(file);
  const around = opaque[indexFrom(opaque, span.start + 1) - 1];
  if (around !== undefined && span.end <= around.end) return false;
  const nearest = file.unparsed[indexFrom(file.unparsed, span.end) - 1];
  return nearest === undefined || nearest.end <= span.start;
}

const opaqueSpansOf = memoByObject((file: SourceFile) => outermost([...macroInputs(file), ...attributeRegions(file)]));

function* macroInputs({ code }: SourceFile): Generator<Span> {
  for (const { open, close } of outermostMacros(code)) {
    yield { start: code[open]?.end ?? 0, end: code[close]?.start ?? 0 };
  }
}

/** The inside of each attribute, and each item that is the input of a procedural macro. */
function* attributeRegions(file: SourceFile): Generator<Span> {
  const { code } = file;
  for (let at = 0; at < code.length; at++) {
    if (code[at]?.text !== "#") continue;
    for (const { name, input, span } of attributesAt(code, at)) {
      yield { start: span.start + 1, end: span.end - 1 };
      const isMacro = name === "derive" ? !splitAtCommas(input).every(isHarmlessDerive) : !isHarmlessAttribute(name);
      const item = isMacro ? itemAfter(file, at, name === "derive" ? TYPE_ITEMS : ITEMS_WITH_CODE) : undefined;
      if (item !== undefined) yield spanOf(item);
    }
  }
}

function isHarmlessDerive(path: readonly Token[]): boolean {
  return isBuiltInDerive(path) || TRANSPARENT_DERIVES.has(path.at(-1)?.text ?? "");
}

function itemAfter({ code, root }: SourceFile, hash: number, types: ReadonlySet<string>): Node | undefined {
  let at = hash;
  while (code[at]?.text === "#" && code[at + 1]?.text === "[") at = partnerOf(code, at + 1) + 1;
  const first = code[at];
  let node = (first && root.descendantForIndex(first.start, first.end)) ?? undefined;
  while (node !== undefined && node.startIndex === first?.start) {
    if (types.has(node.type)) return node;
    node = parentOf(node);
  }
  return undefined;
}

function outermost(spans: Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (span.end > (kept.at(-1)?.end ?? 0)) kept.push(span);
  }
  return kept;
}
