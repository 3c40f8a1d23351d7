import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { InputError, WorkError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { runProgram } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { withTemporaryFolder } from "../../base/temporary-folder.ts";
import { GIT_URL, gitEnvironment, withoutCredentials } from "../../dataset/dataset-location.ts";

/** The files of one commit, in a folder. `paths` are relative to it. */
export type Tree = Readonly<{ root: string; paths: readonly string[] }>;

export interface FixCommit {
  readonly id: string;
  /** The day on which it was written or committed, whichever came first. */
  readonly day: string;
  readonly message: string;
  /** The Rust files that it adds, changes or removes. */
  readonly rustFiles: readonly string[];
  readonly before: Tree;
  readonly after: Tree;
}

/** The user's settings must not change what a sample is, nor make git write to their repository. */
const SETTINGS = ["autocrlf=false", "eol=lf", "fsmonitor=false", "splitIndex=false", "sparseCheckout=false"];

/** Runs `use` on a commit and its parent. A local repository is only read, and its uncommitted work is not seen. */
export function withFixCommit<T>(repo: string, fix: string, work: WorkOptions, use: (commit: FixCommit) => Promise<T>) {
  return withTemporaryFolder("commit", async (scratch) => {
    const shown = withoutCredentials(repo);
    const run = (cwd: string, ...args: string[]) =>
      runProgram("git", [...SETTINGS.flatMap((setting) => ["-c", `core.${setting}`]), ...args], {
        cwd,
        env: { ...gitEnvironment(), GIT_INDEX_FILE: join(scratch, "index") },
        signal: work.signal,
      });
    const must = async (cwd: string, ...args: string[]): Promise<string> => {
      const { exitCode, stdout, stderr } = await run(cwd, ...args);
      if (exitCode === 0) return stdout;
      throw new InputError(`Cannot read the repository ${shown}: ${withoutCredentials(stderr.trim())}`);
    };

    const isRemote = GIT_URL.test(repo) && !(await exists(repo));
    const place = isRemote ? join(scratch, "clone") : resolve(repo);
    if (isRemote) {
      work.reporter?.info(`Fetching ${shown}`);
      await must(scratch, "clone", "--quiet", "--bare", "--", repo.replace(/^git\+/, ""), place);
      // The commit of a pull request is on no branch.
      if (/^[\da-f]{40,64}$/.test(fix)) await run(place, "fetch", "--quiet", "origin", fix);
    } else if (!(await exists(place))) {
      throw new InputError(`Cannot find the repository ${shown}: it is neither a folder nor a git URL.`);
    }
    const gitFolder = (await must(scratch, "-C", place, "rev-parse", "--absolute-git-dir")).trim();
    const git = (...args: string[]) => must(scratch, `--git-dir=${gitFolder}`, ...args);
    const find = async (name: string) => {
      const found = await run(place, "rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
      return found.exitCode === 0 ? found.stdout.trim() : undefined;
    };

    const id = await find(fix);
    if (id === undefined) throw new InputError(`${shown} has no commit "${fix}".`);
    const { parents, day, message } = parseCommit(await git("cat-file", "commit", id));
    const parent = onlyParent(id, parents);
    if ((await find(parent)) === undefined) {
      throw new WorkError(`${shown} lacks the parent of ${shortId(id)}. Deepen it with "git fetch --unshallow".`);
    }
    const changed = namesIn(await git("diff-tree", "-r", "-z", "--name-only", "--no-renames", parent, id));
    const rustFiles = changed.filter((path) => path.endsWith(".rs"));
    if (rustFiles.length === 0) {
      throw new InputError(`The commit ${shortId(id)} changes no Rust file, and only Rust code can be labelled.`);
    }
    const treeOf = async (commit: string): Promise<Tree> => {
      const root = join(scratch, commit);
      await mkdir(root);
      await git("read-tree", commit);
      await must(root, `--git-dir=${gitFolder}`, "--work-tree=.", "checkout-index", "--all");
      return { root, paths: namesIn(await git("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)) };
    };
    return use({ id, day, message, rustFiles, before: await treeOf(parent), after: await treeOf(id) });
  });
}

export function shortId(commit: string): string {
  return commit.slice(0, 10);
}

function onlyParent(id: string, [parent, ...others]: readonly string[]): string {
  if (parent === undefined)
    throw new InputError(`${shortId(id)} is the first commit, so nothing comes before its fix.`);
  if (others.length === 0) return parent;
  throw new InputError(
    `${shortId(id)} is a merge commit, so it has no one state before the fix. Give the commit that makes the fix: ` +
      `"git log ${shortId(parent)}..${shortId(id)}" lists those that were merged.`,
  );
}

function parseCommit(text: string) {
  const [head = "", ...body] = text.split("\n\n");
  const seconds = [...head.matchAll(/^(?:author|committer) .* (\d+) [+-]\d+$/gm)].map(([, time]) => Number(time));
  return {
    parents: [...head.matchAll(/^parent (\w+)$/gm)].map(([, id = ""]) => id),
    day: new Date(Math.min(Date.now(), ...seconds.map((time) => time * 1000))).toISOString().slice(0, 10),
    message: body.join("\n\n"),
  };
}

function namesIn(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
