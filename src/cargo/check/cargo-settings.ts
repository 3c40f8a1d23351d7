import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../../base/files.ts";
import type { Package } from "../metadata.ts";

const NAMES_GIT = /\bgit["']?\s*=/;
const REDIRECTS_CRATES = /\b(source|patch|paths|include)\b/;

/**
 * Whether all that the workspace in `folder` downloads comes from a registry as published. Only then does the name of
 * a compiled dependency stand for its code: two revisions of a git branch get one name, as does an edited vendored crate.
 */
export function usesOnlyRegistries(top: string, folder: string, members: readonly Package[]): boolean {
  const sources = members.flatMap(({ dependencies }) => dependencies.map(({ source }) => String(source)));
  if (sources.some((source) => source.startsWith("git+")) || mentions(NAMES_GIT, folder, "Cargo.toml")) return false;
  for (let around = folder; isInside(top, around); around = dirname(around)) {
    if (["config", "config.toml"].some((name) => mentions(REDIRECTS_CRATES, around, ".cargo", name))) return false;
  }
  return true;
}

/** Whether the settings of the workspace in `folder` may give rustc flags. Only those in `readable` folders count. */
export function setsCompilerFlags(folder: string, readable: readonly string[]): boolean {
  if (!readable.some((top) => isInside(top, folder))) return false;
  if (["config", "config.toml"].some((name) => mentions(/\b(rustflags|include)\b/, folder, ".cargo", name)))
    return true;
  return dirname(folder) !== folder && setsCompilerFlags(dirname(folder), readable);
}

function mentions(pattern: RegExp, ...path: string[]): boolean {
  return existsSync(join(...path)) && pattern.test(readFileSync(join(...path), "utf8"));
}
