import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { memoByObject } from "../base/memo.ts";
import type { Crate, SourceFile } from "./crate.ts";
import { type Attribute, attributesBefore } from "./syntax/attributes.ts";
import { partnerOf } from "./syntax/brackets.ts";
import { macroAt } from "./syntax/macro-input.ts";
import type { Token } from "./syntax/tokens.ts";

/** A `mod name;` or an `include!` that makes a file part of a target. It may lie in macro input. */
interface Inclusion {
  readonly file: SourceFile;
  /** The `mod` or `include` token. */
  readonly token: Token;
  readonly attributes: readonly Attribute[];
}

interface ModuleTree {
  readonly inclusions: Map<SourceFile, Inclusion[]>;
  readonly roots: Map<SourceFile, SourceFile[]>;
}

const moduleTree = memoByObject(traceModules);

/** Where `file` is brought in. A target's root has no such place, nor has a file that we cannot trace. */
export function inclusionsOf(crate: Crate, file: SourceFile): readonly Inclusion[] {
  return moduleTree(crate).inclusions.get(file) ?? [];
}

/** The root files of the targets that `file` is part of; those of all targets if we cannot tell. */
export function rootsOf(crate: Crate, file: SourceFile): readonly SourceFile[] {
  return moduleTree(crate).roots.get(file) ?? targetRoots(crate);
}

/** The innermost node around an inclusion. */
export function nodeOf({ file, token }: Inclusion): Node {
  return file.root.namedDescendantForIndex(token.start, token.end) ?? file.root;
}

export function targetRoots({ files, targets }: Crate): SourceFile[] {
  return files.filter(({ path }) => targets.some(({ root }) => root === path));
}

function traceModules(crate: Crate): ModuleTree {
  const byPath = new Map(crate.files.map((file) => [file.path, file]));
  const tree: ModuleTree = { inclusions: new Map(), roots: new Map() };
  for (const root of targetRoots(crate)) {
    // Each file of the target, with the folder that holds its child modules. The map grows while it is read.
    const folders = new Map([[root, posix.dirname(root.path)]]);
    for (const [file, folder] of folders) {
      tree.roots.set(file, [...(tree.roots.get(file) ?? []), root]);
      for (const { inclusion, path, childFolder } of candidatesIn(file, folder)) {
        const child = byPath.get(path);
        if (child === undefined) continue;
        const others = (tree.inclusions.get(child) ?? []).filter(({ token }) => token !== inclusion.token);
        tree.inclusions.set(child, [...others, inclusion]);
        if (!folders.has(child)) folders.set(child, childFolder);
      }
    }
  }
  return tree;
}

type Candidate = Readonly<{ inclusion: Inclusion; path: string; childFolder: string }>;

/** Reads tokens, not the tree, so that it finds the modules inside `cfg_if!` too. */
function* candidatesIn(file: SourceFile, fileFolder: string): Generator<Candidate> {
  const { code } = file;
  const beside = posix.dirname(file.path);
  const inlineModules: { folder: string; close: number }[] = [];
  for (let at = 0; at < code.length; at++) {
    const token = code[at];
    if (token?.text === "include" && macroAt(code, at + 1) !== undefined) {
      const path = posix.join(beside, stringIn(code[at + 3]));
      yield { inclusion: { file, token, attributes: [] }, path, childFolder: posix.dirname(path) };
    }
    if (token?.text !== "mod") continue;
    while ((inlineModules.at(-1)?.close ?? at) < at) inlineModules.pop();
    const name = code[at + 1]?.text.replace(/^r#/, "") ?? "";
    const attributes = attributesBefore(code, startOfVisibility(code, at));
    const paths = attributes.filter((attribute) => attribute.name === "path");
    const given = paths.map(({ input }) => posix.join(inlineModules.at(-1)?.folder ?? beside, stringIn(input[0])));
    const folder = posix.join(inlineModules.at(-1)?.folder ?? fileFolder, name);
    if (code[at + 2]?.text === "{") inlineModules.push({ folder: given[0] ?? folder, close: partnerOf(code, at + 2) });
    if (code[at + 2]?.text !== ";") continue;
    const inclusion = { file, token, attributes };
    for (const path of given) yield { inclusion, path, childFolder: posix.dirname(path) };
    if (paths.some(({ conditional }) => !conditional)) continue;
    for (const path of [`${folder}.rs`, `${folder}/mod.rs`]) yield { inclusion, path, childFolder: folder };
  }
}

function startOfVisibility(code: readonly Token[], keyword: number): number {
  const before = code[keyword - 1]?.text === ")" ? partnerOf(code, keyword - 1) - 1 : keyword - 1;
  return code[before]?.text === "pub" ? before : keyword;
}

function stringIn(token: Token | undefined): string {
  return token?.text.slice(token.text.indexOf('"') + 1, token.text.lastIndexOf('"')) ?? "";
}
