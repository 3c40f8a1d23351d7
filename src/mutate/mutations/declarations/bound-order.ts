import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { angleStep, opens, partnerOf } from "../../../rust/syntax/brackets.ts";
import { ancestorsOf, childOfType, field, parentOf, spanOf } from "../../../rust/syntax/nodes.ts";
import { type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import type { Span } from "../../../text/edit.ts";

// A call's bounds are solved in the order written: inline ones, then the `where` clause, then each `impl Trait`. If
// `D: Reads<W>` holds for several `W`, the compiler takes the one that the caller's own bounds name, and goes on. So
// the first such bound can decide a type.

export const DECIDES_INFERENCE = "the order of the bounds may decide an inferred type";

/** One bound of a list. */
interface Bound extends Span {
  /** The last name in the trait's path. */
  readonly trait: string;
  /** A bound that `chooses` may pick one of several types for a parameter. One that `implies` gives the only one. */
  readonly effect: "chooses" | "implies" | "none";
}

/**
 * The bounds of these parameters, predicates or `impl Trait` types that must keep their order among themselves.
 * There are none unless at least two matter.
 */
export function orderedBounds(crate: Crate, file: SourceFile, owners: readonly Node[]): Bound[] {
  const bounds = owners.flatMap((owner) => boundsOf(file, owner));
  if (bounds.length < 2) return [];
  const chooses = (bound: Bound) => bound.effect === "chooses" || indirectTraits(crate).has(bound.trait);
  const ordered = bounds.filter((bound) => bound.effect === "implies" || chooses(bound));
  return ordered.length > 1 && ordered.some(chooses) ? ordered : [];
}

/** Whether to solve the bounds of `before` in the order of `after`, which has the same owners, may change a type. */
export function reordersBounds(
  crate: Crate,
  file: SourceFile,
  before: readonly Node[],
  after: readonly Node[],
): boolean {
  if (before.every((owner, index) => owner.id === after[index]?.id)) return false;
  const [old, next] = [before, after].map((owners) => orderedBounds(crate, file, owners).map(({ start }) => start));
  return old?.join() !== next?.join();
}

export function inlineOwners(item: Node): Node[] {
  return item.childForFieldName("type_parameters")?.namedChildren ?? [];
}

export function whereOwners(item: Node): Node[] {
  return childOfType(item, "where_clause")?.namedChildren ?? [];
}

/** Split on tokens, as the grammar may give the `+ B` of `Fn() -> A + B` to the return type. */
export function boundsOf(file: SourceFile, owner: Node): Bound[] {
  const isImpl = owner.type === "abstract_type" || owner.type === "bounded_type";
  const list = isImpl ? owner : owner.childForFieldName("bounds");
  if (list === null) return [];
  const tokens = tokensIn(file.code, spanOf(list)).slice(1);
  const parameters = parametersAround(parentOf(owner) ?? owner);
  const isOpen = ({ text }: Token) => parameters.has(text);
  const subject = owner.childForFieldName("left");
  const isSubjectOpen = subject !== null && isCompound(subject) && tokensIn(file.code, spanOf(subject)).some(isOpen);
  const bounds: Bound[] = [];
  let [first, depth] = [0, 0];
  for (let at = 0; at <= tokens.length; at++) {
    depth += angleStep(tokens[at]);
    if (opens(tokens[at])) at = partnerOf(tokens, at);
    else if (at === tokens.length || (depth === 0 && tokens[at]?.text === "+")) {
      const { trait, effect } = readBound(tokens.slice(first, at), isOpen);
      // The last token may be a `>>` of which only half is ours.
      const end = Math.min(tokens[at - 1]?.end ?? 0, list.endIndex);
      bounds.push({
        start: tokens[first]?.start ?? 0,
        end,
        trait,
        effect: isSubjectOpen && trait ? "chooses" : effect,
      });
      first = at + 1;
    }
  }
  return bounds;
}

function readBound(tokens: readonly Token[], isOpen: (token: Token) => boolean): Pick<Bound, "trait" | "effect"> {
  const isTrait = ({ kind, text }: Token, at: number) =>
    kind === "identifier" && text !== "for" && tokens[at + 1]?.text !== "::";
  const name = tokens.findIndex(
    (token, at) => isTrait(token, at) || (token.text === "::" && tokens[at + 1]?.text === "<"),
  );
  const trait = name < 0 ? "" : (tokens[tokens[name]?.text === "::" ? name - 1 : name]?.text ?? "");
  const isCall = tokens[name + 1]?.text === "(";
  let [effect, depth, inBinding]: [Bound["effect"], number, boolean] = [isCall ? "implies" : "none", 0, false];
  for (const token of tokens.slice(name + 1)) {
    depth += angleStep(token);
    if (depth === 1 && (token.text === "=" || token.text === ",")) inBinding = token.text === "=";
    if (token.kind !== "identifier" && token.text !== "!") continue;
    if (isOpen(token)) effect = effect === "chooses" || !(isCall || inBinding) ? "chooses" : "implies";
  }
  return { trait, effect };
}

/** The words that can stand for a type which a call leaves to inference. `!` is that of a macro. */
const parametersAround = memoByObject((list: Node): ReadonlySet<string> => {
  const declared = ancestorsOf(list)
    .filter(({ type }) => type.endsWith("_item") || type === "associated_type")
    .flatMap(inlineOwners);
  return new Set(["Self", "impl", "!", ...declared.flatMap((node) => node.childForFieldName("name")?.text ?? [])]);
});

/** `Vec<T>` or `(T, U)`, unlike `T` or `T::Item`, can be known in part. */
function isCompound(subject: Node): boolean {
  const type = subject.type === "higher_ranked_trait_bound" ? field(subject, "type") : subject;
  return !/^(?:(?:scoped_)?type_identifier|lifetime)$/.test(type.type);
}

/** Traits that can choose a type without naming it: by a bound on a compound type, or by the bounds of an `impl`. */
const indirectTraits = memoByObject((crate: Crate): ReadonlySet<string> => {
  const links = crate.files.flatMap((file) => linksIn(file));
  const traits = new Set(links.filter(({ chooses }) => chooses).map(({ trait }) => trait));
  // The set grows while it is read.
  for (const name of traits) for (const { trait, needs } of links) if (needs.includes(name)) traits.add(trait);
  traits.delete("");
  return traits;
});

const linksIn = memoByObject((file: SourceFile) =>
  file.root.descendantsOfType(["impl_item", "where_predicate"]).flatMap((node) => {
    if (node.type === "where_predicate") {
      const bounds = isCompound(field(node, "left")) ? boundsOf(file, node) : [];
      return bounds.map(({ trait }) => ({ trait, chooses: true, needs: [] as string[] }));
    }
    const implemented = node.childForFieldName("trait");
    if (implemented === null || node.childForFieldName("type_parameters") === null) return [];
    const { trait } = readBound(tokensIn(file.code, spanOf(implemented)), () => false);
    const bounds = [...inlineOwners(node), ...whereOwners(node)].flatMap((owner) => boundsOf(file, owner));
    return [
      { trait, chooses: bounds.some(({ effect }) => effect === "chooses"), needs: bounds.map((bound) => bound.trait) },
    ];
  }),
);
