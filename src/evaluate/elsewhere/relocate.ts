import { isUtf8 } from "node:buffer";
import { DEPENDENCIES } from "../../sandbox/backends/backend.ts";
import type { FileEntry } from "../../sandbox/write-tree.ts";

// In a sandbox a crate lies at /workspace and its dependencies at /deps. Among other tasks both need names of their own.

const ROUTE_TO_DEPENDENCY = /(?<="(?:\.\.\/)+)deps(?=\/dep\d)/g;
const ROUTE_TO_CRATE = /(?<="(?:\.\.\/)+)workspace(?=["/])/g;

const isManifest = ({ path }: FileEntry): boolean => /(^|\/)Cargo\.toml$/.test(path);

/** A task's files, for dependencies in `folder`, whose path begins beside the task. `crateFolder` is that of its checkout. */
export function leadingTo(folder: string, files: readonly FileEntry[], crateFolder: string): FileEntry[] {
  // Code still climbs as far as it did in the checkout, since in a sandbox `..` stops at the root.
  const climb = crateFolder.split("/").length - 1;
  const routeInCode = new RegExp(String.raw`(\.\./){${climb}}deps(?=/dep\d)`, "g");
  return files.map((file) => {
    if (isManifest(file)) return replaced(file, ROUTE_TO_DEPENDENCY, folder);
    return file.path.endsWith(".rs") ? replaced(file, routeInCode, `../${folder}`) : file;
  });
}

/** The manifests of dependencies that depend on the task's own crate, with their paths changed to reach it. */
export function leadingBack(taskId: string, dependencyFiles: readonly FileEntry[]): FileEntry[] {
  return dependencyFiles.filter(isManifest).flatMap((file) => {
    const changed = replaced(file, ROUTE_TO_CRATE, `../${taskId}`);
    return changed === file ? [] : [changed];
  });
}

/** Cargo's settings for a task whose vendored crates are in `folder`. */
export function cargoConfig(folder: string, config: string): FileEntry {
  return { path: ".cargo/config.toml", content: config.replace(`"${DEPENDENCIES}/`, `"../${folder}/`) };
}

function replaced(file: FileEntry, route: RegExp, replacement: string): FileEntry {
  const bytes = Buffer.from(file.content);
  const text = isUtf8(bytes) ? bytes.toString() : "";
  const content = text.replace(route, replacement);
  return content === text ? file : { ...file, content };
}
