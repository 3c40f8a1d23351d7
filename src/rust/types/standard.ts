import { isNumber, type Type, typeNamed } from "./type.ts";

// What the standard library's functions return. In a result, `Self` is the receiver, `T` and `U` are its arguments,
// `A` is the first argument of the call, `G` is the first type in its turbofish, and `_` is not known.
// An `{iterator}` is small; an `{adapter}` holds a closure or another iterator, so its size is not known.

type Results = Readonly<Record<string, string>>;

const LENGTH: Results = { usize: "len capacity", bool: "is_empty contains contains_key starts_with ends_with" };
const ITERATOR: Results = {
  "Option<T>": "next next_back nth last find min max min_by_key max_by_key",
  "Option<usize>": "position rposition",
  usize: "count len",
  bool: "any all",
  G: "collect sum product",
  "tuple<usize,Option<usize>>": "size_hint",
  "{adapter}<T>": "rev skip take step_by filter take_while skip_while chain peekable fuse",
  "{adapter}<tuple<usize,T>>": "enumerate",
  "{adapter}<_>": "map filter_map flat_map flatten zip cloned copied",
};
const MAP: Results = {
  ...LENGTH,
  "Option<&<U>>": "get get_mut",
  "Option<U>": "insert remove",
  "{iterator}<_>": "iter keys values",
};
const LOCK = (guard: string) => `Result<${guard}<T>,Error>`;

const METHODS: Readonly<Record<string, Results>> = {
  number: {
    Self: `abs signum min max clamp pow powi powf sqrt floor ceil round trunc exp ln sin cos next_power_of_two div_ceil
      rem_euclid div_euclid rotate_left rotate_right swap_bytes reverse_bits to_be to_le wrapping_add wrapping_sub
      wrapping_mul wrapping_neg wrapping_shl wrapping_shr saturating_add saturating_sub saturating_mul`,
    "Option<Self>": "checked_add checked_sub checked_mul checked_div checked_rem checked_pow checked_next_power_of_two",
    "tuple<Self,bool>": "overflowing_add overflowing_sub overflowing_mul",
    u32: "leading_zeros trailing_zeros count_ones count_zeros",
    "{integer}": "to_bits abs_diff unsigned_abs",
    bool: "is_power_of_two is_nan is_finite",
  },
  char: { usize: "len_utf8 len_utf16", "Option<u32>": "to_digit" },
  "*": {
    Self: "add sub offset wrapping_add wrapping_sub wrapping_offset cast_mut cast_const",
    "*<G>": "cast",
    T: "read read_unaligned read_volatile",
    bool: "is_null",
    isize: "offset_from",
    usize: "align_offset",
    "Option<&<T>>": "as_ref as_mut",
  },
  NonNull: { "*<T>": "as_ptr", "&<T>": "as_ref as_mut", "NonNull<G>": "cast" },
  slice: {
    ...LENGTH,
    "*<T>": "as_ptr as_mut_ptr",
    "Vec<T>": "to_vec to_owned",
    "Option<&<T>>": "first last first_mut last_mut",
    "Option<&<_>>": "get get_mut",
    "&<_>": "get_unchecked get_unchecked_mut",
    "{iterator}<&<T>>": "iter iter_mut",
    "{iterator}<&<Self>>": "chunks chunks_mut chunks_exact windows",
    "tuple<&<Self>,&<Self>>": "split_at split_at_mut",
  },
  Vec: {
    usize: "capacity",
    "Option<T>": "pop",
    T: "remove swap_remove",
    Self: "split_off to_owned",
    "&<slice<T>>": "as_slice as_mut_slice",
    "Box<slice<T>>": "into_boxed_slice",
    "{iterator}<T>": "drain",
  },
  VecDeque: { ...LENGTH, "Option<T>": "pop_front pop_back", "{iterator}<&<T>>": "iter iter_mut" },
  str: {
    ...LENGTH,
    "*<u8>": "as_ptr as_mut_ptr",
    "&<slice<u8>>": "as_bytes",
    "&<str>": "trim trim_start trim_end trim_matches trim_start_matches trim_end_matches",
    String: "to_owned to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase replace repeat",
    "Option<usize>": "find rfind",
    "Option<&<str>>": "strip_prefix strip_suffix",
    "Result<G,_>": "parse",
    "{iterator}<char>": "chars",
    "{iterator}<u8>": "bytes",
    "{iterator}<tuple<usize,char>>": "char_indices",
    "{iterator}<&<str>>": "lines split_whitespace",
    "{adapter}<&<str>>": "split splitn rsplit",
  },
  String: { usize: "capacity", "&<str>": "as_str", "Vec<u8>": "into_bytes", "Option<char>": "pop" },
  Option: {
    T: "unwrap expect unwrap_or unwrap_or_else unwrap_or_default",
    Self: "take replace or or_else filter",
    "Option<&<T>>": "as_ref as_mut",
    "Option<_>": "map and_then cloned copied",
    "Result<T,_>": "ok_or ok_or_else",
    bool: "is_some is_none",
    A: "map_or",
  },
  Result: {
    T: "unwrap expect unwrap_or unwrap_or_else unwrap_or_default",
    "Option<T>": "ok",
    "Result<T,_>": "map_err",
    U: "unwrap_err",
    bool: "is_ok is_err",
  },
  Cell: { T: "get replace take into_inner", "*<T>": "as_ptr" },
  UnsafeCell: { "*<T>": "get" },
  RefCell: { "Ref<T>": "borrow", "RefMut<T>": "borrow_mut" },
  Mutex: { [LOCK("MutexGuard")]: "lock" },
  RwLock: { [LOCK("RwLockReadGuard")]: "read", [LOCK("RwLockWriteGuard")]: "write" },
  MaybeUninit: { T: "assume_init", "*<T>": "as_ptr as_mut_ptr" },
  AtomicUsize: { usize: "load swap fetch_add fetch_sub fetch_or fetch_and" },
  AtomicIsize: { isize: "load swap fetch_add fetch_sub fetch_or fetch_and" },
  AtomicBool: { bool: "load swap" },
  AtomicPtr: { "*<T>": "load swap" },
  Layout: { usize: "size align" },
  Instant: { Duration: "elapsed" },
  HashMap: MAP,
  BTreeMap: MAP,
  HashSet: LENGTH,
  BTreeSet: LENGTH,
  Range: ITERATOR,
  RangeInclusive: ITERATOR,
  "{iterator}": ITERATOR,
  "{adapter}": ITERATOR,
  /** Whatever the receiver, by a convention that all libraries keep. */
  any: {
    usize: "len capacity",
    bool: "is_empty is_null is_some is_none",
    "*<_>": "as_ptr as_mut_ptr",
    String: "to_string",
  },
};

const NEW = "new with_capacity from default from_iter";
/** By the last name before the function's. `Self` is the type of that name. */
const FUNCTIONS: Readonly<Record<string, Results>> = {
  "": { usize: "size_of align_of size_of_val" },
  mem: {
    usize: "size_of align_of size_of_val align_of_val",
    bool: "needs_drop",
    G: "zeroed uninitialized",
    "@A": "replace take",
  },
  ptr: { "*<G>": "null null_mut", "@A": "read read_unaligned read_volatile replace" },
  slice: { "&<slice<@A>>": "from_raw_parts from_raw_parts_mut" },
  str: { "Result<&<str>,Error>": "from_utf8", "&<str>": "from_utf8_unchecked" },
  cmp: { A: "min max" },
  alloc: { "*<u8>": "alloc alloc_zeroed realloc" },
  number: {
    Self: "from default from_le_bytes from_be_bytes from_ne_bytes from_be from_le from_bits max_value min_value",
    "Result<Self,Error>": "try_from from_str_radix",
  },
  Vec: { Self: `${NEW} from_raw_parts` },
  String: { Self: `${NEW} from_utf8_unchecked`, "Result<Self,_>": "from_utf8" },
  Box: { "Box<A>": "new", "Box<@A>": "from_raw", "*<@A>": "into_raw", "Box<_>": "from default" },
  Rc: { "Rc<A>": "new", "Rc<_>": "clone", "*<@A>": "into_raw", usize: "strong_count" },
  Arc: { "Arc<A>": "new", "Arc<_>": "clone", "*<@A>": "into_raw", usize: "strong_count" },
  NonNull: { "NonNull<@A>": "new_unchecked", "Option<NonNull<@A>>": "new", Self: "dangling" },
  ManuallyDrop: { "ManuallyDrop<A>": "new", "@A": "into_inner" },
  Layout: { Self: "new for_value from_size_align_unchecked", "Result<Self,Error>": "array from_size_align" },
  Duration: { Self: "new from_secs from_millis from_micros from_nanos" },
  Instant: { Self: "now" },
  File: { "Result<Self,Error>": "open create" },
  CString: { "Result<Self,_>": "new" },
  ...Object.fromEntries(
    "Cell RefCell UnsafeCell Mutex RwLock MaybeUninit".split(" ").map((name) => [name, { [`${name}<A>`]: "new" }]),
  ),
  ...Object.fromEntries(
    "VecDeque BinaryHeap LinkedList BTreeMap BTreeSet PathBuf".split(" ").map((name) => [name, { Self: NEW }]),
  ),
  ...Object.fromEntries(
    "HashMap HashSet AtomicUsize AtomicBool".split(" ").map((name) => [name, { Self: "new with_capacity" }]),
  ),
};

const POINTERS = new Set("& Box Rc Arc Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop".split(" "));

export interface Call {
  readonly name: string;
  readonly firstArgument: () => Type | undefined;
  readonly turbofish: () => Type | undefined;
}

/** The type to which the compiler dereferences `type` in search of a field or a method. */
export function dereferenced({ name, args }: Type): Type | undefined {
  if (name === "Vec" || name === "array") return typeNamed("slice", args[0]);
  if (name === "String") return typeNamed("str");
  return POINTERS.has(name) ? args[0] : undefined;
}

export function hasStandardMethod(receiver: Type, name: string): boolean {
  return lookUp(METHODS, receiver, name) !== undefined;
}

/** A receiver named `any` stands for one that is not known. */
export function standardMethod(receiver: Type, call: Call): Type | undefined {
  return instantiate(lookUp(METHODS, receiver, call.name), receiver, call);
}

/** `owner` is the type or the module before the function's name. */
export function standardFunction(owner: Type, call: Call): Type | undefined {
  return instantiate(lookUp(FUNCTIONS, owner, call.name), owner, call);
}

function lookUp(tables: typeof METHODS, owner: Type, name: string): string | undefined {
  const key = owner.name;
  const results = Object.entries(tables[isNumber(owner) ? "number" : key] ?? {});
  return results.find(([, names]) => names.split(/\s+/).includes(name))?.[0];
}

/** `@` takes what the type after it points to. */
function instantiate(result: string | undefined, self: Type, call: Call): Type | undefined {
  const words = result?.match(/[<>,@]|[^<>,@]+/g) ?? ["_"];
  const variables: Readonly<Record<string, () => Type | undefined>> = {
    Self: () => self,
    T: () => self.args[0],
    U: () => self.args[1],
    A: call.firstArgument,
    G: call.turbofish,
    _: () => undefined,
  };
  const read = (): Type | undefined => {
    const word = words.shift() ?? "_";
    if (word === "@") return pointee(read());
    if (Object.hasOwn(variables, word)) return variables[word]?.();
    const args: (Type | undefined)[] = [];
    if (words[0] === "<") while (words.shift() !== ">") args.push(read());
    return typeNamed(word, ...args);
  };
  return read();
}

export function pointee(type: Type | undefined): Type | undefined {
  return type?.name === "*" ? type.args[0] : type && dereferenced(type);
}
