import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import pMap from "p-map";

const STAGE_FOLDER = ".mizan-replacing";
const WRITES_AT_ONCE = 8;

/**
 * Replaces files below `root` (content by path) at one instant: whenever the process is killed, a reader finds all of
 * them old or all of them new. Each file briefly becomes a link that passes through one switch, which is turned once.
 */
export async function replaceTogether(root: string, files: ReadonlyMap<string, string>): Promise<void> {
  const stage = join(realpathSync(root), STAGE_FOLDER);
  try {
    await pMap(files, ([path, text]) => stageFile(root, stage, path, text), { concurrency: WRITES_AT_ONCE });
    if (files.size === 0) return;
    putLink(stage, "old", join(stage, "current"));
    for (const path of files.keys()) {
      const place = join(root, path);
      mkdirSync(dirname(place), { recursive: true });
      putLink(stage, relative(realpathSync(dirname(place)), join(stage, "current", path)), place);
    }
    putLink(stage, "new", join(stage, "current"));
  } finally {
    finishReplacing(root);
  }
}

/** Turns the links that a killed `replaceTogether` left back into files, with the content that they show. */
export function finishReplacing(root: string): void {
  const stage = join(realpathSync(root), STAGE_FOLDER);
  if (lstatSync(join(stage, "current"), { throwIfNoEntry: false }) && existsSync(join(stage, "new"))) {
    for (const path of readdirSync(join(stage, "new"), { recursive: true, encoding: "utf8" })) {
      const [place, staged] = [join(root, path), join(stage, "current", path)];
      if (!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
      if (resolve(realpathSync(dirname(place)), readlinkSync(place)) !== staged) continue;
      if (existsSync(staged)) renameSync(staged, place);
      else rmSync(place);
    }
  }
  rmSync(stage, { recursive: true, force: true });
}

async function stageFile(root: string, stage: string, path: string, text: string): Promise<void> {
  const [place, old, fresh] = [join(root, path), join(stage, "old", path), join(stage, "new", path)];
  for (const copy of [old, fresh]) mkdirSync(dirname(copy), { recursive: true });
  const file = await open(fresh, "wx");
  try {
    await file.writeFile(text);
    await file.datasync();
  } finally {
    await file.close();
  }
  if (!existsSync(place)) return;
  copyFileSync(place, old);
  chmodSync(fresh, statSync(place).mode);
}

function putLink(stage: string, target: string, place: string): void {
  symlinkSync(target, join(stage, "link"));
  renameSync(join(stage, "link"), place);
}
