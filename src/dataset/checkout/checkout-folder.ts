import { mkdir, readdir, realpath, rename, rm, rmdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { causeOf, codeOf, InputError } from "../../base/errors.ts";
import { exists, isInside } from "../../base/files.ts";
import { MIZAN_JSON } from "../mizan-json.ts";
import { LOCK_FOLDER, lockCheckout, STATE_FOLDER } from "./checkout-state.ts";
import { MUTATION_LOG_FILE } from "./mutation-log.ts";

export const TOOLCHAIN_FILES = ["rust-toolchain.toml", "rust-toolchain"];

const STAGING_FOLDER = ".mizan.new";
/** What `--force` removes. `mizan.json` goes first and arrives last, so half a checkout never passes for one. */
const CHECKOUT_ENTRIES = [
  MIZAN_JSON,
  MUTATION_LOG_FILE,
  "samples",
  "Cargo.toml",
  "Cargo.lock",
  ...TOOLCHAIN_FILES,
  STATE_FOLDER,
];

/** Refuses an output folder in which a checkout would harm the dataset, or anything the user did not ask to replace. */
export async function checkOutputFolder(output: string, datasetRoot: string, force: boolean): Promise<void> {
  const [realOutput, realDataset] = [await realPathToBe(output), await realpath(datasetRoot)];
  if (isInside(realOutput, realDataset) || isInside(join(realDataset, "samples"), realOutput)) {
    throw new InputError(
      `The output folder ${output} overlaps the dataset ${datasetRoot}. Choose another with --output.`,
    );
  }
  if (!(await exists(output))) return;
  const stats = await stat(output).catch(() => undefined);
  if (!stats?.isDirectory()) throw new InputError(`The output ${output} is not a folder.`);
  const entries = (await readdir(output)).filter((name) => name !== STAGING_FOLDER && name !== LOCK_FOLDER);
  if (entries.length === 0) return;
  if (!force) throw new InputError(`The output folder ${output} is not empty. Choose another, or pass --force.`);

  const inTheWay = entries.filter((name) => CHECKOUT_ENTRIES.includes(name));
  const isProject = isInside(realOutput, await realpath(".")) || entries.includes(".git");
  if (isProject && inTheWay.length > 0 && !entries.includes(STATE_FOLDER)) {
    throw new InputError(
      `${output} is a repository or holds the current folder, and is not an earlier checkout. ` +
        `--force would replace its ${inTheWay.join(", ")}: remove them yourself, or choose another --output.`,
    );
  }
}

/** Has `write` build a checkout beside the old one, and swaps them only if it succeeds. */
export async function replaceCheckout(output: string, write: (staging: string) => Promise<void>): Promise<void> {
  const isNew = !(await exists(output));
  const staging = join(output, STAGING_FOLDER);
  const lock = await lockCheckout(output);
  try {
    await rm(staging, { recursive: true, force: true });
    await mkdir(join(staging, STATE_FOLDER), { recursive: true });
    await write(staging);
    await swap(staging, output);
  } finally {
    await rm(staging, { recursive: true, force: true });
    await lock.release();
    // Succeeds only if the work failed and left the folder empty.
    if (isNew) await rmdir(output).catch(() => {});
  }
}

async function swap(staging: string, output: string): Promise<void> {
  const [present, arriving] = [await readdir(output), await readdir(staging)];
  // A path dependency may bring a folder of any name.
  const others = arriving.filter((name) => present.includes(name) && !CHECKOUT_ENTRIES.includes(name));
  if (others.length > 0 && !present.includes(STATE_FOLDER)) {
    throw new InputError(`The checkout would replace ${others.join(", ")} in ${output}. Choose another --output.`);
  }
  for (const name of [...CHECKOUT_ENTRIES, ...others]) await rm(join(output, name), { recursive: true, force: true });
  for (const name of [...arriving.filter((name) => name !== MIZAN_JSON), MIZAN_JSON]) {
    await rename(join(staging, name), join(output, name));
  }
}

/** The real path of an output, which may not exist yet. */
export async function realPathToBe(path: string): Promise<string> {
  return realpath(path).catch(async (cause) => {
    if (codeOf(cause) === "ENOENT") return join(await realPathToBe(dirname(path)), basename(path));
    throw new InputError(`Cannot write ${path}: ${causeOf(cause)}.`, { cause });
  });
}
