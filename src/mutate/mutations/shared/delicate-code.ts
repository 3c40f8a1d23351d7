import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { ancestorsOf, field, spanOf } from "../../../rust/syntax/nodes.ts";
import { indexFrom, type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import { isNumber, typeNamed } from "../../../rust/types/type.ts";
import type { Span } from "../../../text/edit.ts";
import { ownerOf } from "../declarations/generics.ts";

// An extra move is harmless to a small, valid value. It is not harmless to one that is invalid, dangling, pinned or
// aliased by a raw pointer. Such values come from "delicate" code, which is known by its words.

const RAW_WORDS = new Set(
  "addr_of addr_of_mut as_mut_ptr as_ptr into_raw NonNull null_mut PhantomPinned Pin pin UnsafeCell".split(" "),
);
const STANDARD_TYPES = new Set(
  "Arc BTreeMap BTreeSet Box Cell HashMap HashSet ManuallyDrop MaybeUninit Mutex Rc RefCell String Vec VecDeque".split(
    " ",
  ),
);
const NAMED_ITEMS = [
  "function_item",
  "struct_item",
  "enum_item",
  "union_item",
  "type_item",
  "const_item",
  "static_item",
  "macro_definition",
];
const LOOPS = new Set(["loop_expression", "while_expression", "for_expression"]);

/** Whether delicate code can have run in the same function by the end of `statement`. */
export function followsDelicateCode(crate: Crate, file: SourceFile, statement: Node): boolean {
  const { ancestors, item } = surroundingsOf(statement);
  // In a loop, what is written later may run earlier.
  const end = (ancestors.findLast(({ type }) => LOOPS.has(type)) ?? statement).endIndex;
  const spans = [{ start: item.startIndex, end }, ...implHeaderOf(item)];
  return spans.some((span) => startsWithin(delicateTokens(crate)(file), span));
}

/** Whether the function of `statement` has delicate code anywhere. */
export function isInDelicateFunction(crate: Crate, file: SourceFile, statement: Node): boolean {
  return startsWithin(delicateTokens(crate)(file), spanOf(surroundingsOf(statement).item));
}

function surroundingsOf(statement: Node): { ancestors: Node[]; item: Node } {
  const all = ancestorsOf(statement);
  const index = all.findIndex(({ type }) => type.endsWith("_item"));
  return { ancestors: all.slice(0, index), item: all[index] ?? statement };
}

function startsWithin(sorted: readonly Span[], { start, end }: Span): boolean {
  return (sorted[indexFrom(sorted, start)]?.start ?? end) < end;
}

/** A method handles its `Self` type, whether or not it names it. */
function implHeaderOf(item: Node): Span[] {
  const owner = ownerOf(item);
  return owner?.type === "impl_item" ? [spanOf(field(owner, "type"))] : [];
}

const delicateTokens = memoByObject((crate: Crate) => {
  const names = delicateNames(crate);
  return memoByObject((file: SourceFile) =>
    file.code.filter((token, at) => isMarker(file.code, at) || (names.has(token.text) && isUse(file.code, at))),
  );
});

/** Items that hold a marker, and those that use such an item. Items of the same name count as one. */
function delicateNames(crate: Crate): Set<string> {
  const items = crate.files.flatMap((file) => itemsOf(file));
  const users = new Map<string, Set<string>>();
  for (const { name, uses } of items) {
    for (const used of uses) users.set(used, (users.get(used) ?? new Set<string>()).add(name));
  }
  const names = new Set(items.filter(({ hasMarker }) => hasMarker).map(({ name }) => name));
  // The set grows while it is read.
  for (const name of names) for (const user of users.get(name) ?? []) names.add(user);
  return names;
}

const itemsOf = memoByObject((file: SourceFile) =>
  file.root.descendantsOfType(NAMED_ITEMS).flatMap((item) => {
    const name = item.childForFieldName("name");
    if (name === null || givesOnlyScalars(item)) return [];
    const tokens = [...implHeaderOf(item), spanOf(item)].flatMap((span) => tokensIn(file.code, span));
    const uses = new Set(tokens.filter((_, at) => isUse(tokens, at)).map(({ text }) => text));
    const hasMarker = item.type === "union_item" || tokens.some((_, at) => isMarker(tokens, at));
    return [{ name: name.text, uses, hasMarker }];
  }),
);

/** Whether a function's signature rules out that it hands a delicate value to its caller. */
function givesOnlyScalars(item: Node): boolean {
  if (item.type !== "function_item" || /&[^,]*\bmut\b|\*/.test(field(item, "parameters").text)) return false;
  const returned = item.childForFieldName("return_type");
  return returned === null || isNumber(typeNamed(returned.text));
}

/** A name that may be one of the crate's items: not a variable, not a declaration and not the `new` of `Vec::new`. */
function isUse(tokens: readonly Token[], at: number): boolean {
  const [before, token, after] = [tokens[at - 1]?.text, tokens[at], tokens[at + 1]?.text];
  if (token?.kind !== "identifier" || before === "fn") return false;
  if (before === "::") return !STANDARD_TYPES.has(tokens[at - 2]?.text ?? "");
  return after === "(" || after === "::" || after === "!" || /^\p{Lu}/u.test(token.text);
}

function isMarker(tokens: readonly Token[], at: number): boolean {
  const [text = "", next] = [tokens[at]?.text, tokens[at + 1]?.text];
  if (text === "unsafe") return !isRoundTrip(tokens, at);
  if (text === "*" || text === "raw") return next === "const" || next === "mut";
  return RAW_WORDS.has(text);
}

/** The `(…) { v => unsafe { v.assume_init() } }` that maybeuninit-wrap writes. */
function isRoundTrip(tokens: readonly Token[], at: number): boolean {
  const name = tokens[at - 2]?.text;
  const texts = tokens.slice(Math.max(0, at - 3), at + 5).map(({ text }) => text);
  return texts.join(" ") === `{ ${name} => unsafe { ${name} . assume_init`;
}
