import { dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { cargoError } from "../../cargo/cargo-failures.ts";
import type { BuildContext } from "../../cargo/check/check-session.ts";
import type { Layout } from "../../cargo/check/workspace-copy.ts";
import { manifestIn } from "../../cargo/manifest.ts";
import { METADATA_ARGUMENTS, type Metadata, parseMetadata } from "../../cargo/metadata.ts";
import { dependencyPathsOf, walkPackages, workspacePathsOf } from "../../cargo/package-graph.ts";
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
  const reached = await walkPackages(members, async (folder) => {
    const manifest = await manifestIn(folder);
    const named = [...dependencyPathsOf(manifest), ...workspacePathsOf(manifest)].map((path) => resolve(folder, path));
    return members.has(folder) ? named : [...named, (await workspaceAround(folder)) ?? folder];
  });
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

async function workspaceAround(folder: string): Promise<string | undefined> {
  if ((await manifestIn(folder)).workspace !== undefined) return folder;
  return dirname(folder) === folder ? undefined : workspaceAround(dirname(folder));
}
