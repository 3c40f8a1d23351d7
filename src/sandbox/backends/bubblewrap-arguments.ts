import { lstatSync, readlinkSync } from "node:fs";

/** No network, no view of other processes, no capabilities, no terminal, and no life after ours. */
export const ISOLATION = [
  ["--unshare-all", "--unshare-user"],
  ["--cap-drop", "ALL"],
  ["--hostname", "sandbox"],
  ["--die-with-parent", "--new-session"],
  // Writable, it would let a sandbox that root started change kernel settings.
  ["--proc", "/proc", "--remount-ro", "/proc"],
  ["--dev", "/dev"],
].flat();

/** Shows those of the host's `paths` that exist, read-only. A link stays a link, as `/lib` is on most systems. */
export function mirrored(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (entry === undefined) return [];
    return entry.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
}
