import type { Node } from "web-tree-sitter";
import type { Crate } from "../crate.ts";
import { field } from "../syntax/nodes.ts";
import { fieldsOf } from "./declared.ts";
import { isNumber, type Type } from "./type.ts";

export const SMALL_BYTES = 256;
/** No field needs more alignment, and so more padding, and no tag or flag is larger. */
const WORD_BYTES = 16;
const MAX_DEPTH = 6;

/** Upper bounds for the types whose size does not depend on their arguments. */
const FIXED_BYTES = new Map(
  Object.entries({
    1: "bool u8 i8 PhantomData Ordering ErrorKind",
    2: "u16 i16",
    4: "char u32 i32 f32",
    8: "u64 i64 f64 usize isize fn AtomicBool AtomicUsize AtomicIsize AtomicU32 AtomicU64 AtomicPtr",
    16: "u128 i128 {integer} & * Box Rc Arc Weak NonNull Layout Duration Instant TypeId File Error",
    32: `Vec String VecDeque BinaryHeap LinkedList BTreeMap BTreeSet CString OsString PathBuf
      Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard Sender Receiver JoinHandle`,
    96: "{iterator}",
  }).flatMap(([bytes, names]) => names.split(/\s+/).map((name) => [name, Number(bytes)] as const)),
);
/** Types that hold their arguments, and how many they have. */
const HOLDERS = new Map([
  ..."Option Cell RefCell UnsafeCell Mutex RwLock MaybeUninit ManuallyDrop Wrapping Pin Range RangeInclusive"
    .split(" ")
    .map((name) => [name, 1] as const),
  ["Result", 2],
]);
/** For hash maps and sets, how many type arguments come before the hasher. */
const HASH_TABLES = new Map(Object.entries({ HashMap: 2, HashSet: 1 }));

/** Whether a value is known to take at most `SMALL_BYTES` in every configuration and for all generic arguments. */
export function isSmall(crate: Crate, type: Type | undefined): boolean {
  return bytesAtMost(crate, type, 0) <= SMALL_BYTES;
}

function bytesAtMost(crate: Crate, type: Type | undefined, depth: number): number {
  if (type === undefined || depth > MAX_DEPTH) return Infinity;
  const sum = (parts: Type["args"]) => {
    let bytes = 0;
    for (const part of parts) {
      if (bytes <= SMALL_BYTES) bytes += Math.ceil(bytesAtMost(crate, part, depth + 1) / WORD_BYTES) * WORD_BYTES;
    }
    return bytes;
  };
  const { name, args, item, length } = type;
  if (name === "array") return (length ?? Infinity) * Math.max(1, bytesAtMost(crate, args[0], depth + 1));
  if (name === "tuple") return sum(args);
  if (HOLDERS.get(name) === args.length) return WORD_BYTES + sum(name.startsWith("Range") ? [args[0], args[0]] : args);
  if (args.length <= (HASH_TABLES.get(name) ?? -1)) return 48;
  if (item === undefined) return FIXED_BYTES.get(name) ?? Infinity;
  if (hasAlignment(item)) return Infinity;
  const fieldBytes = (variant: Node) => sum(fieldsOf(crate, type, variant).map(([, part]) => part));
  if (item.type !== "enum_item") return fieldBytes(item);
  const variants = field(item, "body").namedChildren.filter((child) => child.type === "enum_variant");
  return variants.reduce((most, variant) => Math.max(most, fieldBytes(variant)), 0) + WORD_BYTES;
}

function hasAlignment(item: Node): boolean {
  for (let node = item.previousSibling; node?.type === "attribute_item"; node = node.previousSibling) {
    if (/\balign\b/.test(node.text)) return true;
  }
  return false;
}

/** Whether every bit pattern is known to be a valid value, so that `Option` has no niche in which to keep `None`. */
export function hasNoNiche(crate: Crate, type: Type | undefined, depth = 0): boolean {
  if (type === undefined || depth > MAX_DEPTH) return false;
  const parts = type.item?.type === "struct_item" ? fieldsOf(crate, type).map(([, part]) => part) : undefined;
  const inner = type.name === "tuple" || type.name === "array" ? type.args : parts;
  return (
    inner?.every((part) => hasNoNiche(crate, part, depth + 1)) ??
    (hasNoInvalidValue(type) || type.name === "PhantomData")
  );
}

/** A number, or a raw pointer that is known to have no vtable. A vtable must not be null. */
export function hasNoInvalidValue(type: Type | undefined): boolean {
  if (type?.name !== "*") return isNumber(type);
  const { name = "" } = type.args[0] ?? {};
  return /^(?:slice|str|array|\*|&)$/.test(name) || (FIXED_BYTES.has(name) && name !== "Error");
}

export function hasNoDestructor(type: Type | undefined): boolean {
  if (type === undefined) return false;
  if (["tuple", "array", "Option"].includes(type.name)) return type.args.length > 0 && type.args.every(hasNoDestructor);
  return isNumber(type) || ["&", "*", "bool", "char", "fn", "NonNull"].includes(type.name);
}
