import type { Token } from "../../../rust/syntax/tokens.ts";

/** What the rest of the package tells of a crate's name. */
export interface NameScope {
  /** The file can import the crate. A library cannot import itself, though its macros may write paths into it. */
  readonly isImportable: boolean;
  /** Some module of the package has the same name. */
  readonly isModule: boolean;
  /** The package passes the crate on, so that `crate::name` means it too. */
  readonly isReexported: boolean;
  /** The name by which the package's tests import its library. */
  readonly ownName: string;
}

/** Where a name stands. `parent` is the path segment before it: "" at the head of a path, "::" after a leading `::`. */
type Place = Readonly<{ parent: string; importHead: string | undefined }>;

const OWN_ROOTS = new Set(["crate", "self", "super"]);

/**
 * The tokens that name the crate `name`, among a file's tokens without comments. A crate is often named after a plain
 * word (`bytes`, `time`, `image`), so a method, variable, macro or module of the same spelling must be told from it.
 */
export function crateUses(code: readonly Token[], name: string, scope: NameScope): Token[] {
  if (scope.isModule && !scope.isImportable) return [];
  const imports = importPlaces(code);
  const text = (index: number): string => code[index]?.text ?? "";
  const placeOf = (index: number): Place =>
    imports.get(index) ?? { parent: parentOf(code, index), importHead: undefined };
  const passesOn = (parent: string): boolean =>
    scope.isReexported && !scope.isModule && (OWN_ROOTS.has(parent) || (parent === scope.ownName && name !== parent));
  const declaresCrate = (index: number): boolean =>
    text(index - 1) === "crate" ||
    (text(index - 3) === "crate" && text(index - 2) === "self" && text(index - 1) === "as");

  /** Whether the token gives the name another meaning in this file. */
  const shadows = (index: number): boolean => {
    if (text(index - 1) === "mod") return true;
    if (text(index - 1) === "as") return !declaresCrate(index) && (imports.has(index) || text(index - 3) === "crate");
    const { parent, importHead } = placeOf(index);
    if (importHead === undefined || parent === "" || parent === "::" || passesOn(parent)) return false;
    const isBound = text(index + 1) === "::" ? importsSelf(code, index) : text(index + 1) !== "as";
    // `use smallvec::smallvec` brings in a macro.
    return isBound && (importHead !== name || scope.isModule);
  };

  const found = [...code.keys()].filter((index) => text(index) === name);
  const globsOwnModule = (index: number): boolean => text(index) === "*" && OWN_ROOTS.has(placeOf(index).parent);
  const isShadowed = found.some(shadows) || (scope.isModule && [...imports.keys()].some(globsOwnModule));

  const namesCrate = (index: number): boolean => {
    if (declaresCrate(index)) return true;
    if ([".", "$", "#", "as"].includes(text(index - 1)) && (text(index - 1) !== "as" || imports.has(index)))
      return false;
    const { parent, importHead } = placeOf(index);
    const startsPath = text(index + 1) === "::" && text(index + 2) !== "<";
    if (!startsPath && (importHead === undefined || !scope.isImportable)) return false;
    if (parent === "::" || passesOn(parent)) return true;
    // In `use image::image;` the first is still the crate.
    return parent === "" && (!isShadowed || (importHead === name && text(index + 2) === name));
  };
  return found.filter(namesCrate).flatMap((index) => code[index] ?? []);
}

function importsSelf(code: readonly Token[], index: number): boolean {
  if (code[index + 2]?.text !== "{") return false;
  for (let next = index + 3; next < code.length && code[next]?.text !== "}"; next++) {
    if (code[next]?.text === "self") return code[next + 1]?.text !== "as";
  }
  return false;
}

function parentOf(code: readonly Token[], index: number): string {
  const [before, separator, token] = [code[index - 2], code[index - 1], code[index]];
  if (separator?.text !== "::") return "";
  const endsSegment = before?.kind === "identifier" || before?.text === ">" || before?.text === ">>";
  // Only the spacing tells `impl<T> ::name::Trait` from `Vec<T>::name`.
  const standsApart = before?.end !== separator.start && separator.end === token?.start;
  return before === undefined || !endsSegment || standsApart ? "::" : before.text;
}

/** The place of each token inside a `use` declaration, where braces carry a path on. */
function importPlaces(code: readonly Token[]): Map<number, Place> {
  const places = new Map<number, Place>();
  let groups: string[] | undefined;
  let importHead = "";
  for (const [index, { text, kind }] of code.entries()) {
    if (text === "use" && code[index + 1]?.text !== "<") [groups, importHead] = [[], ""];
    else if (text === ";") groups = undefined;
    else if (groups !== undefined) {
      const parent = parentOf(code, index) || (groups.at(-1) ?? "");
      if (kind === "identifier" && (parent === "" || parent === "::") && code[index - 1]?.text !== "as")
        importHead = text;
      places.set(index, { parent, importHead });
      if (text === "{") groups.push(parent);
      if (text === "}") groups.pop();
    }
  }
  return places;
}
