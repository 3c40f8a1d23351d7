import { digestOf } from "../../base/hash.ts";
import { type Table, tableOf, tryParseManifest } from "../../cargo/manifest.ts";
import type { Crate, SourceFile } from "../../rust/crate.ts";
import { inclusionsOf, targetRoots } from "../../rust/modules.ts";
import { macroAt } from "../../rust/syntax/macro-input.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import { cleanRelativePath } from "../relative-path.ts";
import type { SourceEntry } from "../sample.ts";

/** What can be told of a crate from its files, without cargo. */
export interface CrateCode {
  /** Empty if it is missing or broken. */
  readonly manifest: Table;
  readonly packageName: string;
  readonly libraryName: string;
  /** The `.rs` files. */
  readonly files: readonly SourceFile[];
}

/** Equal for crates with the same Rust files, whatever they call themselves. */
export interface Fingerprint {
  readonly text: string;
  /** Blind to comments and layout too. */
  readonly tokens: string;
}

const DEFINITIONS = new Set(["fn", "impl", "trait", "static", "const", "struct", "enum", "type"]);
const PRODUCT_ROOTS = /^src\/(lib|main|bin\/[^/]+(\/main)?)\.rs$/;
const OTHER_ROOTS = /^(build|(tests|examples|benches)\/[^/]+(\/main)?)\.rs$/;

export function textOf({ content }: SourceEntry): string {
  return Buffer.from(content.buffer, content.byteOffset, content.length).toString();
}

export function crateCodeOf(entries: readonly SourceEntry[]): CrateCode {
  const stored = entries.find(({ path }) => path === "Cargo.toml");
  const manifest = tableOf(stored && tryParseManifest(stored.content, stored.path));
  const packageName = String(tableOf(manifest.package).name ?? "");
  return {
    manifest,
    packageName,
    libraryName: String(tableOf(manifest.lib).name ?? packageName.replaceAll("-", "_")),
    files: entries.filter(({ path }) => path.endsWith(".rs")).map((entry) => parseSource(entry.path, textOf(entry))),
  };
}

export function fingerprintOf({ files, libraryName }: CrateCode): Fingerprint {
  const ownName = /^\w+$/.test(libraryName) ? new RegExp(`\\b${libraryName}\\b`, "g") : undefined;
  const digest = (contentOf: (file: SourceFile) => string): string => {
    const unnamed = (text: string): string => (ownName ? text.replace(ownName, "\0") : text);
    return digestOf(files.map((file) => digestOf(file.path, unnamed(contentOf(file)))).join());
  };
  return {
    text: digest(({ text }) => text.replaceAll("\r\n", "\n").trimEnd()),
    tokens: digest(({ code }) => code.map(({ text }) => text).join(" ")),
  };
}

/** Whether neither the library nor a program of the crate defines anything. */
export function compilesNothing(code: CrateCode): boolean {
  const defines = ({ code: tokens }: SourceFile): boolean =>
    tokens.some(({ text }, index) => DEFINITIONS.has(text) || macroAt(tokens, index) !== undefined);
  return !reachedFrom(code, productRoots(code)).some(defines);
}

/** The files that are part of any target, with any feature. */
export function compiledFiles(code: CrateCode): SourceFile[] {
  const { manifest, files } = code;
  const declared = [manifest.test, manifest.example, manifest.bench, { path: tableOf(manifest.package).build }];
  const found = files.map(({ path }) => path).filter((path) => OTHER_ROOTS.test(path));
  return reachedFrom(code, [...productRoots(code), ...declaredPaths(declared), ...found]);
}

function productRoots({ manifest, files }: CrateCode): string[] {
  const hasOtherLibrary = tableOf(manifest.lib).path !== undefined;
  const isRoot = (path: string): boolean => PRODUCT_ROOTS.test(path) && !(hasOtherLibrary && path === "src/lib.rs");
  return [...declaredPaths([manifest.lib, manifest.bin]), ...files.map(({ path }) => path).filter(isRoot)];
}

function declaredPaths(targets: readonly unknown[]): string[] {
  const paths = targets.flat().map((target) => tableOf(target).path);
  return paths.flatMap((path) => (typeof path === "string" && cleanRelativePath(path)) || []);
}

function reachedFrom(code: CrateCode, rootPaths: readonly string[]): SourceFile[] {
  const crate = crateWithRoots(code, rootPaths);
  const roots = targetRoots(crate);
  return code.files.filter((file) => roots.includes(file) || inclusionsOf(crate, file).length > 0);
}

/** The library and the programs, for tracing their modules. */
export function productCrate(code: CrateCode): Crate {
  return crateWithRoots(code, productRoots(code));
}

/** Tracing modules looks only at the files and the roots. */
function crateWithRoots({ files, libraryName }: CrateCode, rootPaths: readonly string[]): Crate {
  return { edition: 2021, lints: {}, libraryName, files, targets: rootPaths.map((root) => ({ kind: "lib", root })) };
}
