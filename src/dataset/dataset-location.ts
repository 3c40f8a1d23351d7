import { stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { packagePath } from "../base/paths.ts";
import { runProgram } from "../base/process.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { withTemporaryFolder } from "../base/temporary-folder.ts";
import { MIZAN_JSON } from "./mizan-json.ts";

export const GIT_URL = /^((git\+)?(https?|ssh|git|file):\/\/|[\w.-]+@[\w.-]+:)/;

/**
 * Runs `use` on the folder of a dataset. `dataset` is a folder or a git URL with an optional `#ref`, whose clone lasts as
 * long as `use`. The default is the current folder if it has a `mizan.json`, else the starter dataset.
 */
export async function withDataset<T>(
  dataset: string | undefined,
  options: WorkOptions,
  use: (root: string) => Promise<T>,
): Promise<T> {
  if (dataset === undefined) return use((await exists(MIZAN_JSON)) ? resolve() : packagePath("starter"));
  if (basename(dataset) === MIZAN_JSON && (await exists(dataset))) return use(resolve(dirname(dataset)));
  if (await exists(join(dataset, MIZAN_JSON))) return use(resolve(dataset));
  if (!(await isRepository(dataset))) throw new InputError(await whyNoDataset(dataset));
  return withClone(dataset, options, async (clone) => {
    if (await exists(join(clone, MIZAN_JSON))) return use(clone);
    throw new InputError(`${withoutCredentials(dataset)} is not a dataset: it has no ${MIZAN_JSON} at its root.`);
  });
}

/** Runs `use` on a temporary clone of `url`, which may end in `#branch`, `#tag` or `#commit`. */
export async function withClone<T>(url: string, options: WorkOptions, use: (folder: string) => Promise<T>): Promise<T> {
  return withTemporaryFolder("clone", async (folder) => {
    await clone(url, folder, options);
    return use(folder);
  });
}

async function clone(url: string, folder: string, { reporter, signal }: WorkOptions): Promise<void> {
  const { address, ref } = splitRef(url);
  const remote = GIT_URL.test(address) ? address.replace(/^git\+/, "") : resolve(address);
  const shown = withoutCredentials(address);
  if (ref.startsWith("-") || /[\s:*]/.test(ref)) throw new InputError(`"${ref}" is not a branch, tag or commit.`);
  const git = (...args: string[]) => runProgram("git", args, { cwd: folder, env: gitEnvironment(), signal });
  const must = async (...args: string[]): Promise<string> => {
    const { exitCode, stdout, stderr } = await git(...args);
    if (exitCode === 0) return stdout.trim();
    throw new InputError(`Cannot fetch ${shown}: ${withoutCredentials(stderr.trim())}`);
  };

  reporter?.info(`Fetching ${withoutCredentials(url)}`);
  await must("init", "--quiet");
  let commit = "FETCH_HEAD";
  if ((await git("fetch", "--quiet", "--depth=1", "--", remote, ref)).exitCode !== 0) {
    // Some servers have no shallow fetch, and none can look up a shortened commit id.
    await must("fetch", "--quiet", "--tags", "--", remote, "+refs/heads/*:refs/remotes/*", "+HEAD:refs/remotes/HEAD");
    const found = await git("rev-parse", "--verify", "--quiet", `${ref === "HEAD" ? "remotes/HEAD" : ref}^{commit}`);
    if (found.exitCode !== 0) throw new InputError(`${shown} has no branch, tag or commit "${ref}".`);
    commit = found.stdout.trim();
  }
  // The user's line-ending setting must not change what a sample is.
  await must("-c", "core.autocrlf=false", "-c", "core.eol=lf", "checkout", "--quiet", "--detach", commit);
  reporter?.info(`Using commit ${await must("rev-parse", "HEAD")}`);
}

export function gitEnvironment(): NodeJS.ProcessEnv {
  // Inside a git hook these would point our commands at the user's own repository.
  const { GIT_DIR: _, GIT_WORK_TREE: __, GIT_INDEX_FILE: ___, ...env } = process.env;
  return process.stdin.isTTY ? env : { ...env, GIT_TERMINAL_PROMPT: "0" };
}

function splitRef(url: string): Readonly<{ address: string; ref: string }> {
  const [, address = url, ref] = /^(.*)#([^#]*)$/.exec(url) ?? [];
  return { address, ref: ref || "HEAD" };
}

/** A URL, a bare repository, or a local repository with a `#ref`. */
async function isRepository(dataset: string): Promise<boolean> {
  const { address } = splitRef(dataset);
  if (GIT_URL.test(address)) return true;
  const isBare = (await exists(join(address, "HEAD"))) && (await exists(join(address, "objects")));
  return isBare || (address !== dataset && (await exists(join(address, ".git"))));
}

async function whyNoDataset(dataset: string): Promise<string> {
  const stats = await stat(dataset).catch(() => undefined);
  if (stats === undefined) return `Cannot find the dataset ${dataset}: it is neither a folder nor a git URL.`;
  if (stats.isDirectory()) return `${dataset} is not a dataset: it has no ${MIZAN_JSON}.`;
  return `${dataset} is a file. A dataset is a folder with a ${MIZAN_JSON}, or a git URL.`;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/@\s]+@/g, "$1");
}
