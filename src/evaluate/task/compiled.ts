import { lstat, rename } from "node:fs/promises";
import { join, posix } from "node:path";
import { MACHINE_FAULT } from "../../cargo/cargo-failures.ts";
import { type Backend, DEPENDENCIES } from "../../sandbox/backends/backend.ts";
import { type SandboxPlan, withSandbox, workspaceOf } from "../../sandbox/open-sandbox.ts";
import type { Scratch } from "../../sandbox/scratch.ts";
import type { FileEntry } from "../../sandbox/write-tree.ts";
import type { Dependencies } from "./vendor.ts";

/** How much of the dependencies is compiled. Each stage holds all of the one before. */
export const STAGES = ["check", "build", "test"] as const;
export type Stage = (typeof STAGES)[number];

export interface Builder {
  readonly backend: Backend;
  /** Tells apart compilers and systems whose output cannot be mixed. */
  readonly key: string;
  readonly scratch: Scratch;
  readonly signal: AbortSignal;
}

export const BUILD_TIMEOUT_MS = 30 * 60_000;

const COMMANDS: Readonly<Record<Stage, readonly string[]>> = {
  check: ["check"],
  build: ["build"],
  test: ["build --all-targets", "check --all-targets"],
};

/** A dependency that hangs, is killed or passes a limit. The agent then meets the same, in its own time. */
class Unfinished extends Error {}

/** The stage that a shell command would profit from. A wrong guess costs time, and changes no result. */
export function stageWantedBy(command: string): Stage | undefined {
  const given = cargoWordsOf(command);
  const mentions = (...words: string[]): boolean => words.some((word) => given.includes(word));
  if (mentions("test", "t", "--all-targets", "--tests", "--test", "--examples", "--example")) return "test";
  if (mentions("build", "b", "run", "r", "rustc")) return "build";
  return mentions("check", "c", "doc") ? "check" : undefined;
}

export function cleansBuildFolder(command: string): boolean {
  return cargoWordsOf(command).includes("clean");
}

function cargoWordsOf(command: string): string[] {
  return (command.match(/\bcargo\s[^\n;|&]*/g) ?? []).flatMap((call) => call.split(/[\s'"()]+/));
}

/** A sandbox for `files` with these dependencies. */
export function planFor(folder: string, files: readonly FileEntry[], dependencies?: Dependencies): SandboxPlan {
  if (dependencies === undefined) return { folder, workspace: files };
  const { lock, config } = dependencies;
  return {
    folder,
    workspace: lock === undefined ? files : [...files, { path: "Cargo.lock", content: lock }],
    home: [{ path: ".cargo/config.toml", content: config }],
    dependencies: dependencies.folder,
  };
}

export function placeOf(stage: Stage, { key }: Builder): string {
  return posix.join("compiled", `${stage}-${key}`);
}

/** Gives a sandbox's own `target/` what a stage compiled: small files as copies, libraries as links into `/deps`. */
export function seedCommand(stage: Stage, builder: Builder): string {
  return `cp -an ${posix.join(DEPENDENCIES, placeOf(stage, builder), "target")} . 2>/dev/null`;
}

/**
 * Compiles the dependencies into their folder, unless that was done. The stage before must be there.
 * It happens in a sandbox of its own, from the skeleton, so nothing of a sample or an attempt is in the result.
 */
export async function compileStage(stage: Stage, dependencies: Dependencies, builder: Builder): Promise<boolean> {
  const { backend, scratch, signal } = builder;
  try {
    await scratch.cached(join(dependencies.folder, placeOf(stage, builder)), async (draft) => {
      const plan = planFor(scratch.newPath(), dependencies.skeleton, dependencies);
      return withSandbox(backend, plan, async (sandbox) => {
        const script = stageScript(stage, dependencies, builder);
        const { exitCode } = await sandbox.run(script, { timeoutMs: BUILD_TIMEOUT_MS, signal });
        const result = join(workspaceOf(plan.folder), "stage");
        if (exitCode !== 0 || !(await lstat(result)).isDirectory()) throw new Unfinished();
        await rename(result, draft);
      });
    });
    return true;
  } catch (error) {
    if (error instanceof Unfinished) return false;
    throw error;
  }
}

function stageScript(stage: Stage, { packageNames }: Dependencies, builder: Builder): string {
  const earlier = STAGES[STAGES.indexOf(stage) - 1];
  const store = posix.join(DEPENDENCIES, placeOf(stage, builder), "libraries");
  return [
    earlier === undefined ? "" : seedCommand(earlier, builder),
    // What fails here fails for the agent too, and all else is still worth keeping. But a kill may not happen again.
    ...COMMANDS[stage].flatMap((command) => [
      `cargo ${command} --keep-going --quiet --message-format=json-render-diagnostics 2>&1 >>/tmp/messages | grep -aE '${MACHINE_FAULT.source}'`,
      `case "\${PIPESTATUS[*]}" in "0 "* | "101 1") ;; *) exit 1 ;; esac`,
    ]),
    "set -e",
    // Cargo trusts timestamps, and would take the skeleton's result for the sample's.
    `cargo clean --quiet ${packageNames.map((name) => `--package ${name}`).join(" ")}`,
    "rm -rf target/*/incremental target/.rustc_info.json stage",
    "mkdir -p stage/libraries target",
    // Cargo's messages say where it put each library.
    `for file in $(grep -aoE '"/[^" ]*\\.(rlib|rmeta|so)"' /tmp/messages | tr -d '"'); do`,
    '  if [[ $file == "$PWD"/target/* && -f $file && ! -L $file ]]; then',
    `    mv "$file" "stage/libraries/\${file//\\//_}"; ln -s "${store}/\${file//\\//_}" "$file"`,
    "  fi",
    "done",
    "mv target stage/",
  ].join("\n");
}
