import { existsSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { isInside } from "../../base/files.ts";
import type { Package } from "../../cargo/metadata.ts";
import { listRustFiles, readRustFiles } from "../../cargo/package-files.ts";
import { compiledLinks } from "../borrowed-files.ts";

const NAMED_PATH =
  /(?:\bpath\s*=|\binclude(?:_str|_bytes)?!\s*[([{])\s*(?:concat!\s*\(\s*(env!\s*\(\s*"CARGO_MANIFEST_DIR"\s*\)\s*,)?)?((?:\s*r?#*"[^"]*"#*\s*,?)+)/g;
const MODULE = /\bmod\s+(?:r#)?(\w+)\s*([;{])/g;
const DEVICES = ["/dev", "/proc", "/sys"];

/**
 * The files and folders beyond `known` that the compiler reads for the packages in `folders`: by `include!` and its
 * kin, `#[path]`, a target's path or a link. A sandbox shows them, so what only a build script names is not among them.
 */
export function outsideFiles(known: readonly string[], folders: readonly string[], members: readonly Package[]) {
  const found = new Set<string>();
  const isKnown = (path: string): boolean => known.some((folder) => isInside(folder, path));
  const admit = (path: string): boolean => {
    if (!existsSync(path)) return false;
    const places = [path, realpathSync(path)].filter((place) => !isKnown(place));
    if (!places.every((place) => mayShow(place, known))) return false;
    for (const place of places) found.add(place);
    return true;
  };

  for (const folder of folders.filter((path) => existsSync(join(path, "Cargo.toml")))) {
    admit(folder);
    const texts = readRustFiles(folder);
    const links = compiledLinks(folder, texts).map((path) => join(folder, path));
    const roots = members.flatMap((member) => (member.folder === folder ? member.targets : []));
    const pending = new Set([
      ...[...texts.keys()].map((path) => join(folder, path)),
      ...roots.map((at) => at.src_path),
    ]);
    for (const link of links) {
      if (!admit(resolve(dirname(link), readlinkSync(link)))) continue;
      for (const path of statSync(link).isDirectory() ? listRustFiles(link) : [""]) pending.add(join(link, path));
    }
    for (const file of pending) {
      const own = texts.get(relative(folder, file));
      if (own === undefined && !(admit(file) && file.endsWith(".rs") && statSync(file).isFile())) continue;
      for (const path of pathsNamedIn(own ?? readFileSync(file, "utf8"), file, folder, own === undefined))
        pending.add(path);
    }
  }
  return [...found];
}

/** Candidates only: most do not exist. */
function pathsNamedIn(text: string, file: string, packageFolder: string, withModules: boolean): string[] {
  const modules = [...text.matchAll(MODULE)];
  const inline = modules.flatMap(([, name = "", end]) => (end === "{" ? name : []));
  const bases = [dirname(file), file.replace(/\.rs$/, "")].flatMap((base) =>
    ["", ...inline].map((name) => join(base, name)),
  );
  const named = [...text.matchAll(NAMED_PATH)].flatMap(([whole, fromPackage, literals = ""]) => {
    const path = [...literals.matchAll(/"([^"]*)"/g)].map(([, part]) => part).join("");
    if (fromPackage) return join(packageFolder, path);
    return (whole.startsWith("path") ? bases : [dirname(file)]).map((base) => join(base, path));
  });
  const declared = modules.flatMap(([, name, end]) =>
    withModules && end === ";" ? [`${name}.rs`, `${name}/mod.rs`] : [],
  );
  const files = [...named, ...declared.flatMap((path) => bases.map((base) => join(base, path)))];
  return files.filter((path) => existsSync(path) && statSync(path).isFile());
}

/** A crate must not get at the user's keys by naming them: those lie in hidden folders, such as `~/.ssh`. */
function mayShow(path: string, known: readonly string[]): boolean {
  if ([homedir(), ...known].some((folder) => isInside(path, folder))) return false;
  if (DEVICES.some((folder) => isInside(folder, path) && !known.some((own) => isInside(folder, own)))) return false;
  const isHidden = (name: string): boolean => name.startsWith(".") && name !== "..";
  return known.some((folder) => !relative(folder, path).split(sep).some(isHidden));
}
