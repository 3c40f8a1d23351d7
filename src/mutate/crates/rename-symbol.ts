import { isUtf8 } from "node:buffer";
import { readFile, realpath } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { causeOf, InputError, WorkError } from "../../base/errors.ts";
import { exists, isInside } from "../../base/files.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { isIdentifier, plainName } from "../../rust/symbols/symbol.ts";
import type { Mutation } from "../mutations/mutation.ts";
import { type Found, siteAt } from "../mutations/rename/one-symbol.ts";
import { mutateCrates } from "./mutate-crates.ts";
import { cargoFolder } from "./workspace-layout.ts";

interface RenameOptions extends WorkOptions {
  /** The folder of a crate or a workspace. */
  readonly root: string;
  /** From `root`, or else from the current folder. */
  readonly file: string;
  /** Of any byte of the name, at its definition or at a use. The first byte of the file is 0. */
  readonly byteOffset: number;
  readonly newName: string;
}

export interface Renamed {
  readonly kind: "variable" | "function";
  readonly from: string;
  readonly to: string;
  readonly occurrences: number;
  /** From `root`. */
  readonly files: readonly string[];
}

/** Renames one variable or function with its uses, in place, if the crate's MIR stays the same. */
export async function renameSymbol(options: RenameOptions): Promise<Renamed> {
  const { newName, reporter, signal } = options;
  if (!isIdentifier(newName)) throw new InputError(`"${newName}" cannot be a name: it is a keyword or no identifier.`);
  const root = await cargoFolder(options.root);
  const path = await findFile(root, options.file);
  const { name, offset } = await nameAt(path, options.byteOffset);
  if (name === plainName(newName)) throw new InputError(`The name at byte ${options.byteOffset} is "${name}" already.`);

  const folder = await packageOf(path, root);
  let found: Found | undefined;
  const mutation = mutationOf(async (context) => {
    const file = context.crate.files.find((source) => join(folder, source.path) === path);
    found = file ? await siteAt(context, file, offset, name, newName) : undefined;
    return found && found.kind !== "refused" ? [found.site] : [];
  });
  const { crates } = await mutateCrates({ root, only: folder, mutations: [mutation], reporter, signal });
  if (found === undefined) throw new InputError(`${path} is not a source file of the package in ${folder}.`);

  const step = crates[0]?.steps[0];
  if (found.kind === "refused" || step?.applied !== 1) {
    const reason =
      found.kind === "refused" ? found.reason : (step?.dropped[0]?.reason ?? Object.keys(step?.left_alone ?? {})[0]);
    throw new WorkError(`Cannot rename "${name}" to "${newName}": ${reason}. No file was changed.`);
  }
  const { occurrences } = found.symbol;
  const files = [...new Set(occurrences.map(({ file }) => relative(root, join(folder, file))))].sort();
  return { kind: found.kind, from: name, to: newName, occurrences: occurrences.length, files };
}

function mutationOf(sites: Mutation["sites"]): Mutation {
  const summary = "Renames one symbol.";
  return { name: "rename", category: "contamination", summary, examples: [], proof: "mir", probeKeepsMir: true, sites };
}

async function findFile(root: string, file: string): Promise<string> {
  const given = (await exists(resolve(root, file))) || !(await exists(file)) ? resolve(root, file) : resolve(file);
  const path = await realpath(given).catch((cause) => {
    throw new InputError(`Cannot read ${given}: ${causeOf(cause)}.`, { cause });
  });
  if (!isInside(root, path)) throw new InputError(`${path} lies outside ${root}.`);
  if (!path.endsWith(".rs")) throw new InputError(`${path} is not a Rust file.`);
  return path;
}

async function packageOf(path: string, root: string): Promise<string> {
  let folder = dirname(path);
  while (folder !== root && !(await exists(join(folder, "Cargo.toml")))) folder = dirname(folder);
  return folder;
}

/** The word that holds a byte or ends just before it, and where it starts in the text. */
async function nameAt(path: string, byteOffset: number): Promise<{ name: string; offset: number }> {
  const bytes = await readFile(path).catch((cause) => {
    throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
  });
  if (!isUtf8(bytes)) throw new InputError(`${path} is not UTF-8 text, so the compiler cannot read it.`);
  if (byteOffset >= bytes.length) throw new InputError(`${path} has ${bytes.length} bytes, so none at ${byteOffset}.`);
  const at = bytes.subarray(0, byteOffset).toString().length;
  for (const { 0: word, index } of bytes.toString().matchAll(/(?:r#)?\p{XID_Continue}+/gu)) {
    if (index <= at && at <= index + word.length && isIdentifier(word)) return { name: plainName(word), offset: index };
  }
  throw new InputError(`${path} has no name at byte ${byteOffset}.`);
}
