import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { listLinks, type Texts } from "../cargo/package-files.ts";

const READ_AS_DATA =
  /\binclude_(?:str|bytes)!\s*[([{]\s*(?:concat!\s*\(\s*env!\s*\(\s*"(CARGO_MANIFEST_DIR)"\s*\)\s*,\s*)?"([^"]+\.rs)"/g;
const READ_AS_CODE = /(?:\bpath\s*=|\binclude(?:_str|_bytes)?!\s*[([{])\s*()"([^"]+\.rs)"/g;
const FOUND_BY_CARGO = /^(src|tests|examples|benches)(\/|$)|\.rs$/;

/** The Rust files whose text the package in `folder` embeds. Like all paths here, they are absolute. */
export function embeddedFiles(folder: string, texts: Texts): string[] {
  return filesNamedBy(READ_AS_DATA, folder, texts);
}

/** The Rust files that it loads by a path, which may lead to another package. */
export function includedFiles(folder: string, texts: Texts): string[] {
  return filesNamedBy(READ_AS_CODE, folder, texts);
}

/** The files and folders that it may compile through a link. */
export function linkedSources(folder: string, texts: Texts): string[] {
  return compiledLinks(folder, texts).map((path) => realpathSync(join(folder, path)));
}

/** Those links, by their path in the package. One that nothing names, as for a manual, does not count. */
export function compiledLinks(folder: string, texts: Texts): string[] {
  const isNamed = (name: string): boolean =>
    [readFileSync(join(folder, "Cargo.toml"), "utf8"), ...texts.values()].some((text) =>
      [`mod ${name}`, `mod r#${name}`, `"${name}/`, `/${name}/`, `${name}"`].some((use) => text.includes(use)),
    );
  return listLinks(folder).filter((path) => FOUND_BY_CARGO.test(path) || isNamed(basename(path)));
}

function filesNamedBy(pattern: RegExp, folder: string, texts: Texts): string[] {
  return [...texts].flatMap(([path, text]) =>
    [...text.matchAll(pattern)].map(([, fromTop, name = ""]) =>
      fromTop ? join(folder, name) : resolve(folder, dirname(path), name),
    ),
  );
}
