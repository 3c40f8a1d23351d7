import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError, WorkError } from "../../base/errors.ts";
import { cachePath } from "../../base/paths.ts";
import { findProgram, runProgram } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { isWhole } from "../../sandbox/cached-folder.ts";
import { openScratch } from "../../sandbox/scratch.ts";
import type { CodingAgent } from "./coding-agent.ts";

/** None of a package's code runs outside the sandbox. The user's own settings of npm must not undo the rest. */
const INSTALL = `install --ignore-scripts --include=optional --global=false --dry-run=false --install-strategy=hoisted
  --no-audit --no-fund --no-update-notifier --no-bin-links --loglevel=error`.split(/\s+/);

/** Gives the cached folder whose `node_modules` holds this version, and installs it first if need be. */
export async function install(agent: CodingAgent, version: string, { reporter, signal }: WorkOptions): Promise<string> {
  const folder = cachePath("agents", `${agent.name}-${version}-${process.arch}`);
  if (isWhole(folder)) return folder;
  const wanted = `${agent.npmPackage}@${version}`;
  reporter?.info(`Installing ${wanted} into ${dirname(folder)}. This is done once. Its own licence applies.`);
  const npm = findProgram("npm") ?? join(dirname(process.execPath), "npm");
  const scratch = await openScratch();
  try {
    await scratch.cached(folder, async (draft) => {
      const manifest = { private: true, dependencies: { [agent.npmPackage]: version } };
      await writeFile(join(draft, "package.json"), JSON.stringify(manifest));
      const { exitCode, stderr } = await runProgram(npm, INSTALL, { cwd: draft, signal });
      if (exitCode === 0 && existsSync(join(draft, "node_modules", agent.entry))) return;
      // npm passes over an optional package that it fails to fetch. Such a folder must not stay in the cache.
      if (exitCode === 0)
        throw new WorkError(`npm installed ${wanted} without ${agent.entry}. Try again, or try another version.`);
      if (stderr.includes("ETARGET")) throw new InputError(`npm has no ${wanted}. Check --agent-version.`);
      throw new WorkError(`Cannot install ${wanted}:\n${stderr.trim().split("\n").slice(0, 6).join("\n")}`);
    });
  } finally {
    await scratch.close();
  }
  return folder;
}
