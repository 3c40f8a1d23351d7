import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { WorkError } from "../base/errors.ts";
import { withTemporaryFolder } from "../base/temporary-folder.ts";
import type { Edition } from "../rust/crate.ts";
import { type BuildLimits, buildLimits, describeLimit } from "../sandbox/build/build-limits.ts";
import { runLimited } from "../sandbox/build/run-limited.ts";
import { NoVerdict } from "./cargo-failures.ts";
import { findRustfmt } from "./toolchain.ts";

export type RustfmtOptions = Readonly<Record<string, string | number | boolean>>;
type Formatted = Readonly<{ kind: "formatted"; text: string } | { kind: "refused"; reason: string }>;

/** Every option that would move, merge or respell tokens is off, and the style does not drift with the edition. */
const LAYOUT_ONLY: RustfmtOptions = {
  style_edition: 2021,
  skip_children: true,
  newline_style: "Unix",
  reorder_imports: false,
  reorder_modules: false,
  merge_derives: false,
  remove_nested_parens: false,
  use_try_shorthand: false,
  match_arm_leading_pipes: "Preserve",
  match_arm_blocks: false,
  format_macro_bodies: false,
};

/** Keeps a command line well below the system's limit. */
const FILES_PER_PROCESS = 2000;

/** The exit codes for SIGKILL and SIGTERM. They come from outside, and say nothing of the file. */
const KILLED = [null, 137, 143];

/** Formats each text as a file of its own. No `rustfmt.toml` is read, and `mod x;` is not followed. */
export async function rustfmt(texts: readonly string[], edition: Edition, options: RustfmtOptions) {
  // Stable rustfmt takes unstable options on the command line, but not from a file.
  const config = Object.entries({ ...LAYOUT_ONLY, ...options }).map(([name, value]) => `${name}=${value}`);
  const args = ["--edition", `${edition}`, "--color", "never", "--config-path", "empty.toml", "--config", `${config}`];
  return withTemporaryFolder("rustfmt", async (folder) => {
    await writeFile(join(folder, "empty.toml"), "");
    const results: Formatted[] = [];
    for (let start = 0; start < texts.length; start += FILES_PER_PROCESS) {
      results.push(...(await formatBatch(texts.slice(start, start + FILES_PER_PROCESS), folder, args)));
    }
    return results;
  });
}

async function formatBatch(texts: readonly string[], folder: string, args: readonly string[]): Promise<Formatted[]> {
  const names = texts.map((_, index) => `${index}.rs`);
  for (const [index, text] of texts.entries()) await writeFile(join(folder, `${index}.rs`), text);
  const { exitCode, stderr, exceeded } = await runLimited(
    await findRustfmt(),
    [...args, ...names],
    { cwd: folder },
    limitsFor(texts),
  );
  if (!exceeded && KILLED.includes(exitCode)) throw new NoVerdict(`rustfmt was killed (${exitCode}).`);

  if (exitCode !== 0 && exitCode !== 1) {
    // A crash on one file also ends the work on those after it.
    const reason = exceeded ? describeLimit("rustfmt", exceeded) : "rustfmt crashed on the file";
    if (texts.length === 1) return [{ kind: "refused", reason }];
    const half = texts.length >> 1;
    const first = await formatBatch(texts.slice(0, half), folder, args);
    return [...first, ...(await formatBatch(texts.slice(half), folder, args))];
  }
  if (exitCode === 1 && !/--> .*\d+\.rs:/.test(stderr)) {
    throw new WorkError(`rustfmt does not work: ${stderr.trim().split("\n")[0]}. Try "mizan doctor".`);
  }

  const errors = syntaxErrors(stderr);
  const results: Formatted[] = [];
  for (const name of names) {
    const error = errors.get(name);
    if (error === undefined) results.push({ kind: "formatted", text: await readFile(join(folder, name), "utf8") });
    else results.push({ kind: "refused", reason: `rustfmt cannot read the file: ${error}` });
  }
  return results;
}

/**
 * rustfmt takes exponential time on deeply nested calls. The limit is some thirty times what ordinary code needs, and
 * is on CPU time, so that a busy machine gives the same result.
 */
function limitsFor(texts: readonly string[]): BuildLimits {
  const megabytes = texts.reduce((sum, { length }) => sum + length, 0) / 1e6;
  return { ...buildLimits(), cpuSeconds: Math.round(3 + 15 * megabytes) };
}

/** By file name. An `error[internal]`, such as a line that is still too long, does not stop the formatting. */
function syntaxErrors(stderr: string): Map<string, string> {
  const errors = [...stderr.matchAll(/^error(?:\[E\d+\])?: (.*)\n\s*--> .*?(\d+\.rs):\d+:\d+$/gm)];
  return new Map(errors.reverse().map(([, message = "", name = ""]) => [name, message]));
}
