import type { Node, Tree } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Crate } from "../crate.ts";
import { ancestorsOf, field, parentOf } from "../syntax/nodes.ts";
import { namesFromMacros } from "./macro-items.ts";

// Scopes are followed out to the module. Beyond it a name is known only if it has one meaning in the whole crate.

/** An item of the crate, or the path of one in the standard library. */
type Meaning = Readonly<{ item: Node; standard?: never } | { standard: readonly string[]; item?: never }>;
type Namespace = "type" | "value";

interface Entry {
  readonly name: string;
  readonly node: Node;
  /** What a `use` imports. The name of a glob is `*`. */
  readonly path?: readonly string[];
}

const ITEMS: Readonly<Record<Namespace, readonly string[]>> = {
  type: ["struct_item", "enum_item", "union_item", "type_item", "trait_item", "mod_item"],
  value: ["struct_item", "function_item", "function_signature_item", "const_item", "static_item", "enum_variant"],
};
const DECLARATIONS = [...new Set([...ITEMS.type, ...ITEMS.value, "use_declaration"])];
const STANDARD_ROOTS = new Set(["std", "core", "alloc", "libc"]);
const LOCAL_ROOTS = new Set(["crate", "self", "super"]);
const PRELUDE = new Set("Box Err None Ok Option Result Some String Vec align_of size_of size_of_val".split(" "));
const PRIMITIVE = /^(?:[iu](?:8|16|32|64|128|size)|f32|f64|bool|char|str)$/;

/** The names in a path, without its generic arguments. A part such as `<T as Trait>` is a name that nothing has. */
export function segmentsOf(path: Node): string[] {
  const inner = path.childForFieldName("function") ?? path.childForFieldName("type");
  if (path.type.startsWith("generic_") && inner !== null) return segmentsOf(inner);
  if (!path.type.startsWith("scoped_")) return [path.text];
  const head = path.childForFieldName("path");
  return [...(head === null ? [] : segmentsOf(head)), field(path, "name").text];
}

/** What `path` means at `place`, if that is beyond doubt. It does not look inside a type, so `Vec::new` is not found. */
export function resolve(crate: Crate, place: Node, path: readonly string[], space: Namespace): Meaning | undefined {
  const [first = "", ...rest] = path;
  const last = rest.at(-1);
  if (last === undefined) return resolveName(crate, place, first, space);
  if (rest.slice(0, -1).some((name) => /^\p{Lu}/u.test(name))) return undefined;
  if (LOCAL_ROOTS.has(first) || first === crate.libraryName) return onlyMeaning(crate, last, space);
  const root = resolveName(crate, place, first, "type");
  if (root?.standard) return { standard: [...root.standard, ...rest] };
  return root?.item.type === "mod_item" ? onlyMeaning(crate, last, space) : undefined;
}

/** The `type_parameter` or `const_parameter` of that name around `place`. */
export function parameterNamed(place: Node, name: string): Node | undefined {
  return ancestorsOf(place)
    .filter(({ type }) => type.endsWith("_item"))
    .flatMap((item) => item.childForFieldName("type_parameters")?.namedChildren ?? [])
    .find((parameter) => parameter.childForFieldName("name")?.text === name);
}

function resolveName(crate: Crate, place: Node, name: string, space: Namespace): Meaning | undefined {
  if (parameterNamed(place, name) !== undefined || namesFromMacros(crate).has(name)) return undefined;
  const { byScope } = entriesOf(place.tree);
  const globs: Entry[] = [];
  for (const scope of ancestorsOf(place)) {
    const entries = byScope.get(scope.id);
    const found = entries?.get(name)?.filter((entry) => isIn(entry, space)) ?? [];
    // A glob of an inner block may hide it.
    if (found.length > 0 && globs.length === 0) return agreed(found.map((entry) => meaningOf(crate, entry, space)));
    globs.push(...(entries?.get("*") ?? []).filter((glob) => originOf(crate, glob) !== "standard"));
    if (scope.type === "mod_item") break;
  }
  const isBuiltIn = PRIMITIVE.test(name) || STANDARD_ROOTS.has(name);
  const builtIn = isBuiltIn || PRELUDE.has(name) ? [{ standard: [name] }] : [];
  if (globs.length === 0) return builtIn[0];
  if (!isBuiltIn && hasForeignGlob(crate)) return undefined;
  return agreed([...builtIn, ...meaningsInCrate(crate, name, space)]);
}

function meaningOf(crate: Crate, entry: Entry, space: Namespace): Meaning | undefined {
  if (entry.path === undefined) return { item: entry.node };
  const origin = originOf(crate, entry);
  if (origin === "standard") return { standard: entry.path };
  return origin === "local" ? onlyMeaning(crate, entry.path.at(-1) ?? "", space) : undefined;
}

function onlyMeaning(crate: Crate, name: string, space: Namespace): Meaning | undefined {
  return namesFromMacros(crate).has(name) ? undefined : agreed(meaningsInCrate(crate, name, space));
}

function meaningsInCrate(crate: Crate, name: string, space: Namespace): (Meaning | undefined)[] {
  return (entriesByName(crate).get(name) ?? [])
    .filter((entry) => isIn(entry, space))
    .flatMap((entry) => {
      if (entry.path === undefined || originOf(crate, entry) !== "local") return [meaningOf(crate, entry, space)];
      return entry.path.at(-1) === name ? [] : [undefined];
    });
}

function agreed(meanings: readonly (Meaning | undefined)[]): Meaning | undefined {
  const keys = new Set(
    meanings.map(
      (meaning) =>
        meaning?.item?.id ??
        meaning?.standard
          ?.slice(-2)
          .join()
          .replace(/^(?:std|core|alloc),/, ""),
    ),
  );
  return keys.size === 1 ? meanings[0] : undefined;
}

function isIn({ node, path }: Entry, space: Namespace): boolean {
  return path !== undefined || ITEMS[space].includes(node.type);
}

function originOf(crate: Crate, { path: [root = ""] = [] }: Entry): "standard" | "local" | "foreign" {
  const isDeclared = entriesByName(crate)
    .get(root)
    ?.some((entry) => !entry.path && isIn(entry, "type"));
  if (isDeclared || LOCAL_ROOTS.has(root) || root === crate.libraryName) return "local";
  return STANDARD_ROOTS.has(root) ? "standard" : "foreign";
}

const hasForeignGlob = memoByObject((crate: Crate) =>
  (entriesByName(crate).get("*") ?? []).some((glob) => originOf(crate, glob) === "foreign"),
);

const entriesByName = memoByObject((crate: Crate) =>
  byName(crate.files.flatMap(({ root }) => entriesOf(root.tree).entries)),
);

const entriesOf = memoByObject((tree: Tree) => {
  const scoped = new Map<number, Entry[]>();
  for (const node of tree.rootNode.descendantsOfType(DECLARATIONS)) {
    const scope = parentOf(node) ?? node;
    if (scope.type === "declaration_list" && /^(?:impl|trait)_item$/.test(parentOf(scope)?.type ?? "")) continue;
    // The items of an `extern` block belong to the scope around it.
    const block = parentOf(scope);
    const { id } = block?.type === "foreign_mod_item" ? (parentOf(block) ?? block) : scope;
    const entries = scoped.get(id) ?? [];
    scoped.set(id, entries);
    const argument = node.childForFieldName("argument");
    entries.push(
      ...(argument ? importsIn(argument, []) : [{ name: node.childForFieldName("name")?.text ?? "", node }]),
    );
  }
  const byScope = new Map([...scoped].map(([id, entries]) => [id, byName(entries)]));
  return { entries: [...scoped.values()].flat(), byScope };
});

function byName(entries: readonly Entry[]): ReadonlyMap<string, readonly Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    if (!groups.has(entry.name)) groups.set(entry.name, []);
    groups.get(entry.name)?.push(entry);
  }
  return groups;
}

function importsIn(node: Node, prefix: readonly string[]): Entry[] {
  const pathTo = (end: Node | null) => [...prefix, ...(end === null ? [] : segmentsOf(end))];
  switch (node.type) {
    case "use_list":
      return node.namedChildren.flatMap((child) => importsIn(child, prefix));
    case "scoped_use_list":
      return importsIn(field(node, "list"), pathTo(node.childForFieldName("path")));
    case "use_wildcard":
      return [{ name: "*", node, path: pathTo(node.firstNamedChild) }];
    case "use_as_clause":
      return importsIn(field(node, "path"), prefix).map((entry) => ({ ...entry, name: field(node, "alias").text }));
    default: {
      const path = node.type === "self" ? prefix : pathTo(node);
      return [{ name: path.at(-1) ?? "", node, path }];
    }
  }
}
