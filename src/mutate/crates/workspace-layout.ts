import { dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { exists, isInside } from "../../base/files.ts";
import { readUserText } from "../../base/user-files.ts";
import { cargoError } from "../../cargo/cargo-failures.ts";
import type { BuildContext } from "../../cargo/check/check-session.ts";
import type { Layout } from "../../cargo/check/workspace-copy.ts";
import { dependenciesOf, overridesOf, parseCargoManifest, type Table, tableOf } from "../../cargo/manifest.ts";
import { METADATA_ARGUMENTS, type Metadata, parseMetadata } from "../../cargo/metadata.ts";
import { runLimited } from "../../sandbox/build/run-limited.ts";
import { folderWith } from "../folder-with.ts";
import { outsideFiles } from "./outside-files.ts";

export function cargoFolder(folder: string): Promise<string> {
  return folderWith("Cargo.toml", folder, "Name the folder of a cargo crate or workspace.");
}

export async function describeWorkspace(root: string, { tools, signal }: BuildContext): Promise<Metadata> {
  const manifest = join(root, "Cargo.toml");
  // From `/`, so that the project's own cargo settings can start no program.
  const options = { cwd: "/", env: { ...process.env, RUSTC: tools.rustc }, signal };
  const result = await runLimited(
    tools.cargo,
    [...METADATA_ARGUMENTS, "--color=never", "--manifest-path", manifest],
    options,
  );
  if (result.exitCode !== 0) throw new InputError(`Cargo cannot read ${manifest}: ${cargoError(result.stderr)}`);
  return parseMetadata(result.stdout);
}

/** A user's workspace as it is, with all that it reaches by path. `subjects` are the folders to mutate. */
export async function layoutOf(
  { workspace_root: root, packages }: Metadata,
  subjects: readonly string[],
): Promise<Layout> {
  const members = new Set([root, ...packages.map(({ folder }) => folder)]);
  const reached = new Set(members);
  for (const folder of reached) {
    const manifest = await manifestIn(folder);
    const shared = Object.values(tableOf(tableOf(manifest.workspace).dependencies)).map(tableOf);
    for (const { path } of [
      ...dependenciesOf(manifest).map(([, entry]) => entry),
      ...shared,
      ...overridesOf(manifest),
    ]) {
      if (typeof path === "string") reached.add(resolve(folder, path));
    }
    if (!members.has(folder)) reached.add((await workspaceAround(folder)) ?? folder);
  }
  const folders = [...reached].filter((folder) => folder === root || !isInside(root, folder));
  const readable = [...folders, ...outsideFiles(folders, [...reached], packages)];
  let top = root;
  while (!readable.every((path) => isInside(top, path))) top = dirname(top);
  return {
    top,
    readable,
    workspaceFolder: relative(top, root) || ".",
    packageFolders: subjects.map((folder) => relative(top, folder) || "."),
    replaced: new Map(),
    onlyMembersByPath: reached.size === members.size,
  };
}

/** Empty if the folder has no `Cargo.toml`. */
export async function manifestIn(folder: string): Promise<Table> {
  const file = join(folder, "Cargo.toml");
  return (await exists(file)) ? parseCargoManifest(await readUserText(file), file) : {};
}

export async function hasBuildScript(folder: string, manifest: Table): Promise<boolean> {
  return Boolean(tableOf(manifest.package).build) || exists(join(folder, "build.rs"));
}

async function workspaceAround(folder: string): Promise<string | undefined> {
  if ((await manifestIn(folder)).workspace !== undefined) return folder;
  return dirname(folder) === folder ? undefined : workspaceAround(dirname(folder));
}
