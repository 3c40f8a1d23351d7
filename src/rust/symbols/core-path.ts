import type { Crate, SourceFile } from "../crate.ts";
import { rootsOf, targetRoots } from "../modules.ts";
import { innerAttributesOf } from "../syntax/attributes.ts";

/** The path by which generated code in `file` reaches the core library, whatever names the crate defines. */
export function corePath(crate: Crate, file: SourceFile): string {
  if (crate.edition > 2015) return targetRoots(crate).some(redefinesCore) ? "::std" : "::core";
  const paths = new Set(rootsOf(crate, file).map(pathIn2015));
  // Without `::` the name comes from the extern prelude, which has `core` in every configuration.
  return paths.size > 1 ? "core" : ([...paths][0] ?? "::std");
}

/** A path without the leading `::` can be hidden by a name of the crate, or by `no_implicit_prelude`. */
export function alwaysResolves(path: string): boolean {
  return path.startsWith("::");
}

/** In 2015 `::name` starts at the crate's root, where the compiler puts either `std` or `core`. */
function pathIn2015(root: SourceFile): string {
  const noStd = innerAttributesOf(root).filter(({ name }) => name === "no_std");
  if (noStd.length === 0) return "::std";
  return noStd.some(({ conditional }) => !conditional) ? "::core" : "core";
}

function redefinesCore({ text }: SourceFile): boolean {
  return /\bextern\s+crate\s+(?!std\b|core\b)\w+\s+as\s+core\b/.test(text);
}
