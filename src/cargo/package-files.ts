import { isUtf8 } from "node:buffer";
import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** The text of each `.rs` file of a package, by its path in the package, in sorted order. */
export type Texts = ReadonlyMap<string, string>;

/** The `.rs` files of the package in `folder`. Links, hidden folders, build output and inner packages are not its own. */
export function listRustFiles(folder: string): string[] {
  return listOwn(folder, (entry) => entry.isFile() && entry.name.endsWith(".rs"));
}

/** The links of the package in `folder` that lead to something. */
export function listLinks(folder: string): string[] {
  return listOwn(folder, (entry) => entry.isSymbolicLink()).filter((path) => existsSync(join(folder, path)));
}

function listOwn(folder: string, isWanted: (entry: Dirent) => boolean): string[] {
  const paths: string[] = [];
  const visit = (prefix: string): void => {
    const entries = readdirSync(join(folder, prefix), { withFileTypes: true });
    if (prefix !== "" && entries.some(({ name }) => name === "Cargo.toml" || name === "CACHEDIR.TAG")) return;
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (isWanted(entry)) paths.push(path);
      else if (entry.isDirectory() && path !== "target" && !entry.name.startsWith(".")) visit(`${path}/`);
    }
  };
  visit("");
  return paths.sort();
}

/** A file that is not UTF-8 is left out: rustc cannot read it either. */
export function readRustFiles(folder: string): Texts {
  const texts = new Map<string, string>();
  for (const path of listRustFiles(folder)) {
    const bytes = readFileSync(join(folder, path));
    if (isUtf8(bytes)) texts.set(path, bytes.toString());
  }
  return texts;
}

export function rustBytesIn(folder: string): number {
  return listRustFiles(folder).reduce((bytes, path) => bytes + statSync(join(folder, path)).size, 0);
}
