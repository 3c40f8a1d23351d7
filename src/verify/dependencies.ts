import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { WorkError } from "../base/errors.ts";
import { writeJsonAtomic } from "../base/files.ts";
import { digestOf } from "../base/hash.ts";
import { cachePath } from "../base/paths.ts";
import { runProgram } from "../base/process.ts";
import { removeTree } from "../base/temporary-folder.ts";
import { readUserJson } from "../base/user-files.ts";
import { cargoError } from "../cargo/cargo-failures.ts";
import { askCargo } from "../cargo/toolchain.ts";
import { DEPENDENCIES, ENVIRONMENT, WORKSPACE } from "../sandbox/backends/backend.ts";
import { type FileEntry, writeTree } from "../sandbox/write-tree.ts";
import type { CheckerProfile } from "./sandbox-profile.ts";
import { DRIVER, SUBJECT, type SubjectCrate } from "./subject-crate.ts";

const commandSchema = z.object({
  cwd: z.string(),
  /** As NAME=VALUE. */
  variables: z.array(z.string()),
  /** The source file, the edition, the features and the native libraries. */
  crateArguments: z.array(z.string()),
  /** Where the dependencies are. A program needs these too. */
  linkArguments: z.array(z.string()),
});

/** A crate's compiled dependencies, and how cargo would call rustc on its library. No later build needs cargo. */
export type Dependencies = Readonly<z.output<typeof commandSchema> & { folder: string }>;

/** Makes the recorded paths hold in a sandbox that has the folder as its dependencies. */
export const LINK_TARGET = `ln -sfn ${DEPENDENCIES}/target ${WORKSPACE}/target`;

/** Raise it when the folder changes. */
const LAYOUT_VERSION = "1";
const COMMAND_FILE = "command.json";

/** Stands in for rustc. It notes the command for the sample's library, and fails so that cargo goes no further. */
const RECORDER = `#!/bin/bash
[[ $CARGO_PKG_NAME/$CARGO_CRATE_NAME == ${SUBJECT}/${SUBJECT} ]] || exec "$@"
printf '%s\\0' "$PWD" "\${@:2}" >${WORKSPACE}/arguments
env -0 >${WORKSPACE}/variables
exit 1
`;
const BUILD = `cd ${DRIVER} && RUSTC_WRAPPER=${WORKSPACE}/recorder RUSTFLAGS=--cap-lints=allow CARGO_TARGET_DIR=${WORKSPACE}/target cargo build --quiet --keep-going`;
const OF_THE_BUILD = /^(CARGO_MAKEFLAGS|RUSTC_WRAPPER|LD_LIBRARY_PATH|OLDPWD|PWD|SHLVL|_)$/;

/**
 * Compiles the dependencies without a checker, so that one build serves every checker, sample and variant.
 * Their generic code is still checked, since it is compiled where it is used.
 */
export async function buildDependencies(
  profile: CheckerProfile,
  crate: SubjectCrate,
  features: readonly string[],
): Promise<Dependencies> {
  const key = digestOf(LAYOUT_VERSION, profile.system, crate.dependencyKey, ...features).slice(0, 24);
  const folder = cachePath("verify", "dependencies", key);
  await profile.scratch.cached(folder, async (draft) => {
    const downloads = profile.scratch.newPath();
    try {
      const files = [...crate.files, ...crate.driverFiles(features)];
      const settings = crate.needsDownloads ? await download(profile, files, downloads) : undefined;
      const workspace = [...files, ...(settings ?? []), { path: "recorder", content: RECORDER, executable: true }];
      await profile.inSandbox({ workspace, dependencies: settings && join(downloads, "vendor") }, async (box) => {
        const { output } = await box.run(BUILD);
        const [args, variables] = [await box.readFile("arguments"), await box.readFile("variables")];
        // Cargo starts on the library while its dependencies are still being finished, so those can fail too.
        const otherFailure = new RegExp(`^error: could not compile \`(?!${SUBJECT}\`)`, "m").test(output);
        if (args.kind !== "text" || variables.kind !== "text" || otherFailure) {
          throw new WorkError(`the sample's dependencies do not build: ${cargoError(output)}`);
        }
        await box.take("target", join(draft, "target"));
        await writeJsonAtomic(join(draft, COMMAND_FILE), commandOf(args.text, variables.text));
      });
    } finally {
      await removeTree(downloads);
    }
  });
  return { folder, ...(await readUserJson(join(folder, COMMAND_FILE), commandSchema)) };
}

/** Fetches into `root/vendor`, and gives the files by which cargo finds that in a sandbox. No code of the sample runs. */
async function download(profile: CheckerProfile, files: readonly FileEntry[], root: string): Promise<FileEntry[]> {
  const [driver, vendor] = [join(root, DRIVER), join(root, "vendor")];
  writeTree(root, files);
  await mkdir(vendor);
  const args = ["vendor", "--versioned-dirs", "--respect-source-config", vendor];
  const { exitCode, stdout, stderr } = await askCargo(args, driver, { signal: profile.signal });
  if (exitCode !== 0) throw new WorkError(`cargo cannot fetch the sample's dependencies: ${cargoError(stderr)}`);
  // A sandbox may run under another account.
  await runProgram("chmod", ["-R", "go+rX", vendor]);
  return [
    { path: `${DRIVER}/Cargo.lock`, content: await readFile(join(driver, "Cargo.lock")) },
    { path: ".cargo/config.toml", content: stdout.replace(/^directory = .*$/m, `directory = "${DEPENDENCIES}"`) },
  ];
}

function commandOf(recorded: string, environment: string): z.output<typeof commandSchema> {
  const [cwd = "", ...words] = recorded.split("\0");
  const valuesOf = (...options: string[]): string[] =>
    words.flatMap((word, index) => (options.includes(word) ? [word, words[index + 1] ?? ""] : []));
  const edition = words.filter((word) => word.startsWith("--edition="));
  // Cargo begins with `--crate-name NAME`, the edition and the file.
  const [source = ""] = words.slice(2 + edition.length);
  const isSetByCargo = (variable: string): boolean => {
    const [name = ""] = variable.split("=", 1);
    return name !== "" && !OF_THE_BUILD.test(name) && !Object.hasOwn(ENVIRONMENT, name);
  };
  return {
    cwd,
    variables: environment.split("\0").filter(isSetByCargo),
    crateArguments: [source, ...edition, ...valuesOf("--cfg", "-l")],
    linkArguments: valuesOf("--extern", "-L").map((word) => word.replace(/\.rmeta$/, ".rlib")),
  };
}
