import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../rust/crate.ts";
import { type Attribute, attributesAt } from "../rust/syntax/attributes.ts";
import { splitAtCommas } from "../rust/syntax/brackets.ts";
import { parentOf, spanOf } from "../rust/syntax/nodes.ts";
import type { Token } from "../rust/syntax/tokens.ts";
import type { Span } from "../text/edit.ts";
import { type Unit, valuesOf } from "./check/unit.ts";

/** The options that are set for one unit, spelled as `rustc --print cfg` does. */
export type Configuration = ReadonlySet<string>;

/** Stands in a configuration for `--test`, without which `#[test]` functions are stripped. */
const HARNESS = "--test";
const TEST_ATTRIBUTE = /(^|::)(test|bench)$/;
const MAY_HAVE_GATES = /\b(cfg|test|bench)\b/;
/** Nodes whose attributes are their children. All others have theirs as siblings before them. */
const HOLDS_ATTRIBUTES = /^(match_arm|(shorthand_)?field_initializer)$/;

export function configurationOf({ args, kind }: Unit, host: readonly string[]): Configuration {
  const given = [...valuesOf(args, "--cfg"), ...args.flatMap((arg) => /^--cfg=(.*)/.exec(arg)?.[1] ?? [])];
  const options = new Set([...host, ...given.map((option) => option.replace(/\s*=\s*/, "="))]);
  if (args.includes("--test")) options.add(HARNESS).add("test");
  if (kind === "proc-macro") options.add("proc_macro");
  if (args.includes("debug-assertions=off")) options.delete("debug_assertions");
  return options;
}

/** Whether the compiler surely keeps what carries `attribute`. */
export function keeps(configuration: Configuration, { name, input }: Attribute): boolean {
  if (name === "cfg") return holds(splitAtCommas(input)[0] ?? [], configuration) === true;
  return !TEST_ATTRIBUTE.test(name) || configuration.has(HARNESS);
}

/** The parts of `file` that none of `configurations` compiles. They are sorted, and do not overlap. */
export function configuredOut(file: SourceFile, configurations: readonly Configuration[]): Span[] {
  if (configurations.length === 0) return [{ start: -1, end: file.text.length + 1 }];
  if (!MAY_HAVE_GATES.test(file.text)) return [];
  const spans: Span[] = [];
  const open: { end: number; active: readonly Configuration[] }[] = [];
  for (const { span, attribute } of gatesIn(file, configurations)) {
    while ((open.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= span.start) open.pop();
    const outer = open.at(-1)?.active ?? configurations;
    const active = outer.filter((configuration) => keeps(configuration, attribute));
    if (outer.length > 0 && active.length === 0) spans.push(span);
    open.push({ end: span.end, active });
  }
  return spans;
}

type Gate = Readonly<{ span: Span; attribute: Attribute }>;

/** Outer gates come before inner ones. */
function gatesIn(file: SourceFile, configurations: readonly Configuration[]): Gate[] {
  const gates: Gate[] = [];
  for (const [index, { text }] of file.code.entries()) {
    if (text !== "#") continue;
    for (const attribute of attributesAt(file.code, index)) {
      if (attribute.name !== "cfg" && !TEST_ATTRIBUTE.test(attribute.name)) continue;
      const node = file.root.namedDescendantForIndex(attribute.span.start, attribute.span.end) ?? file.root;
      if (node.type === "token_tree") {
        // Macro input has no structure that we know, and `cfg_if!` also gates its `else` branches.
        gates.push({ span: spanOf(node), attribute: { ...attribute, name: "cfg", input: [] } });
      } else if (!configurations.every((configuration) => keeps(configuration, attribute))) {
        gates.push({ span: ownerOf(node), attribute });
      }
    }
  }
  return gates.sort((a, b) => a.span.start - b.span.start || b.span.end - a.span.end);
}

function ownerOf(attribute: Node): Span {
  const parent = parentOf(attribute) ?? attribute;
  if (attribute.type === "inner_attribute_item") {
    const owner = parentOf(parent);
    return owner ? spanOf(owner.type.endsWith("_item") ? owner : parent) : { start: -1, end: parent.endIndex + 1 };
  }
  if (attribute.type !== "attribute_item" || HOLDS_ATTRIBUTES.test(parent.type)) return spanOf(parent);
  let owner = attribute.nextNamedSibling;
  while (owner?.type === "attribute_item" || owner?.type === "visibility_modifier") owner = owner.nextNamedSibling;
  return { start: attribute.startIndex, end: (owner ?? parent).endIndex };
}

/** Undefined for a predicate that we do not understand. */
function holds(predicate: readonly Token[], configuration: Configuration): boolean | undefined {
  const [name, next, value] = predicate.map(({ text }) => text);
  if (name === undefined) return undefined;
  if (next === undefined) return name === "true" || configuration.has(name);
  if (next === "=") return /^"[^\\]*"$/.test(value ?? "") ? configuration.has(`${name}=${value}`) : undefined;
  const results = splitAtCommas(predicate.slice(2, -1)).map((inner) => holds(inner, configuration));
  if (results.includes(undefined)) return undefined;
  if (name === "all") return !results.includes(false);
  if (name === "any") return results.includes(true);
  return name === "not" ? !results[0] : undefined;
}
