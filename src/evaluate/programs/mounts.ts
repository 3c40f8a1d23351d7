import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { causeOf, InputError } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { cachePath } from "../../base/paths.ts";
import { MIZAN_JSON } from "../../dataset/mizan-json.ts";
import { DEPENDENCIES, HOME, TOOLCHAIN, WORKSPACE } from "../../sandbox/backends/backend.ts";
import type { ShownPath } from "../../sandbox/shown-folders.ts";

const SANDBOX_OWN = [WORKSPACE, HOME, DEPENDENCIES, TOOLCHAIN, "/opt/bridge", "/usr/bin", "/bin", "/etc"];
/** A socket can be used even where it cannot be written. */
const LEAD_OUT = ["/proc", "/sys", "/dev", "/run", "/var/run"];
/** How far below a folder we look for a dataset. */
const SEARCH_DEPTH = 2;

const overlaps = (path: string) => (place: string) => isInside(path, place) || isInside(place, path);

/** Checks a folder of `--mount`, and gives how to show it. */
export function shownFolder(given: string): ShownPath {
  const target = resolve(given);
  const refuse = (why: string): never => {
    throw new InputError(`--mount ${given} ${why}.`);
  };
  let source = target;
  try {
    source = realpathSync(target);
  } catch (error) {
    refuse(`cannot be read: ${causeOf(error)}`);
  }
  if (!statSync(source).isDirectory()) refuse("is not a folder");
  const covered = target === "/tmp" ? target : SANDBOX_OWN.find(overlaps(target));
  if (covered !== undefined) refuse(`would cover the sandbox's own ${covered}. Copy what you need to another folder`);
  if (LEAD_OUT.some(overlaps(source))) refuse("would lead out of the sandbox");
  if (overlaps(source)(realPathOf(cachePath()))) refuse("would show mizan's cache, which holds the other attempts");
  const labels = labelsIn(source, SEARCH_DEPTH) ?? samplesAround(source);
  if (labels !== undefined) refuse(`would show the labels in ${labels}. Mount a folder that has only the tool`);
  return { source, target };
}

/** Refuses mounts that would show any of these files or folders, or a part of one. They need not exist yet. */
export function checkHidden(mounts: readonly string[], labelled: readonly string[]): void {
  for (const mount of mounts) {
    const shown = labelled.find((path) => overlaps(realPathOf(mount))(realPathOf(path)));
    if (shown !== undefined) {
      throw new InputError(
        `--mount ${mount} would show the labels in ${shown}. Mount a folder that has only the tool.`,
      );
    }
  }
}

function labelsIn(folder: string, depth: number): string | undefined {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    if (entries.some(({ name }) => name === MIZAN_JSON)) return join(folder, MIZAN_JSON);
    const below = depth === 0 ? [] : entries.filter((entry) => entry.isDirectory());
    return below.map(({ name }) => labelsIn(join(folder, name), depth - 1)).find(Boolean);
  } catch {
    // What we cannot read, the sandbox cannot either.
    return undefined;
  }
}

/** A dataset's samples show their labels in the names of their folders and packages. */
function samplesAround(folder: string): string | undefined {
  const parent = dirname(folder);
  if (basename(folder) === "samples" && existsSync(join(parent, MIZAN_JSON))) return folder;
  return parent === folder ? undefined : samplesAround(parent);
}

function realPathOf(given: string): string {
  const path = resolve(given);
  try {
    return realpathSync(path);
  } catch {
    return join(realPathOf(dirname(path)), basename(path));
  }
}
