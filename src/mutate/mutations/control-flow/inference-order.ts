import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { ancestorsOf, spanOf } from "../../../rust/syntax/nodes.ts";
import { tokensIn } from "../../../rust/syntax/tokens.ts";
import { typesOf } from "../../../rust/types/infer.ts";
import { localAt } from "../../../rust/types/locals.ts";
import type { Type } from "../../../rust/types/type.ts";
import { boundsOf, inlineOwners, whereOwners } from "../declarations/bound-order.ts";

// In a function with `D: Reads<u8> + Writes<u64>`, the first call that needs either trait decides a type that is
// still open. With a blanket impl the other call compiles all the same, so no check would notice.

export const REORDERS_INFERENCE = "the first branch may decide an inferred type";

/** A type as the first argument, unlike a lifetime or `Item = T`. */
const NAMES_A_TYPE = /^[^(]*?\w\s*<(?!\s*\w+\s*=|\s*'\w+\s*>)/;

/** Whether the order in which the compiler reads the two branches may decide the type of an earlier variable. */
export function swapReordersInference(crate: Crate, file: SourceFile, first: Node, second: Node): boolean {
  const choices = ancestorsOf(first)
    .filter(({ type }) => type.endsWith("_item"))
    .flatMap((item) => [
      ...inlineOwners(item),
      ...whereOwners(item),
      ...(item.childForFieldName("parameters")?.descendantsOfType(["abstract_type", "bounded_type"]) ?? []),
    ])
    .flatMap((owner) => boundsOf(file, owner))
    .filter(({ start, end }) => NAMES_A_TYPE.test(file.text.slice(start, end)));
  const isOpen = (name: string): boolean => {
    const local = localAt(first, name);
    return (
      local !== undefined && !local.binder.type.endsWith("parameter") && !isWhole(typesOf(crate).ofLocal(local, name))
    );
  };
  const usesOpen = (branch: Node) => tokensIn(file.code, spanOf(branch)).some(({ text }) => isOpen(text));
  return choices.length > 1 && usesOpen(first) && usesOpen(second);
}

function isWhole(type: Type | undefined): boolean {
  if (type === undefined || type.name === "{integer}") return false;
  const parameters = type.item?.childForFieldName("type_parameters")?.namedChildCount ?? 0;
  const isBare = type.args.length === 0 && /^(?:Vec|Hash|BTree|BinaryHeap|LinkedList|Phantom|NonNull)/.test(type.name);
  return !isBare && type.args.length >= parameters && type.args.every(isWhole);
}
