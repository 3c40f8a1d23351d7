import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { rootsOf } from "../../../rust/modules.ts";
import { corePath } from "../../../rust/symbols/core-path.ts";
import { freshNames } from "../../../rust/symbols/fresh-names.ts";
import { attributesOf, innerAttributesOf, isInnerDoc } from "../../../rust/syntax/attributes.ts";
import { field, spanOf } from "../../../rust/syntax/nodes.ts";
import { indexFrom, isComment } from "../../../rust/syntax/tokens.ts";
import type { Mutation } from "../mutation.ts";
import { between, nodesIn, replace } from "../shared/sites.ts";

export const unreachablePanic: Mutation = {
  name: "unreachable-panic",
  category: "rust-specific",
  summary: "Moves each function body into a `match` whose other arm panics and is never taken.",
  examples: [
    {
      before: "fn f(n: u8) -> u8 { #![allow(unused_mut)] n + 1 }",
      after:
        "fn f(n: u8) -> u8 { #![allow(unused_mut)] const _ENABLED: ::core::primitive::bool = true; match _ENABLED { true => { n + 1 } false => ::core::panic!() } }",
    },
  ],
  leavesAlone: ["trait A { fn f(); }", "fn f() -> impl Fn(&str) -> &str { |text| text.trim() }"],
  *sites(context) {
    const { crate, skip } = context;
    // With the underscore the constant is not `dead_code` in a function that is allowed to be.
    const flag = freshNames(crate).take("_ENABLED");
    for (const { file, node } of nodesIn(context, "function_item", "fn")) {
      const body = field(node, "body");
      const hazard = hazardOf(crate, file, node);
      if (hazard !== undefined) {
        skip(file.path, spanOf(field(node, "name")), hazard);
        continue;
      }
      const core = corePath(crate, file);
      const start = afterInnerAttributes(file, body);
      const parts = [
        between(body.startIndex, start),
        ` const ${flag}: ${core}::primitive::bool = true; match ${flag} { true => {`,
        between(start, body.endIndex),
        ` false => ${core}::panic!() } }`,
      ];
      yield { edits: [replace(file, spanOf(body), parts)] };
    }
  },
};

function hazardOf(crate: Crate, file: SourceFile, fn: Node): string | undefined {
  const attributes = [...attributesOf(file, fn), ...rootsOf(crate, file).flatMap((root) => innerAttributesOf(root))];
  if (attributes.some(({ name }) => name === "naked" || name === "panic_handler" || name === "no_builtins")) {
    return "the function must not refer to the panic machinery";
  }
  const returnsClosure = /\bimpl\b.*\b(?:Async)?Fn(?:Mut|Once)?\b/s.test(
    fn.childForFieldName("return_type")?.text ?? "",
  );
  const hasClosure = () => field(fn, "body").descendantsOfType("closure_expression").length > 0;
  return returnsClosure && hasClosure() ? "a `match` would hide the returned closure's signature from it" : undefined;
}

/** The first offset in the body that follows all its inner attributes and inner doc comments. */
function afterInnerAttributes(file: SourceFile, body: Node): number {
  const { tokens } = file;
  let offset = innerAttributesOf(file, body).at(-1)?.span.end ?? body.startIndex + 1;
  for (let at = indexFrom(tokens, offset), token = tokens[at]; token && isComment(token); token = tokens[++at]) {
    if (isInnerDoc(token)) offset = tokens[at + 1]?.start ?? offset;
  }
  return offset;
}
