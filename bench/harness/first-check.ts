import { WorkError } from "../../src/base/errors.ts";
import { parseCargoManifest, tableOf } from "../../src/cargo/manifest.ts";
import type { Pack } from "../../src/dataset/sample.ts";
import { type AnonymisedTask, anonymisedTask } from "../../src/evaluate/task/anonymise/anonymised-task.ts";
import { openSandboxFactory, type SandboxFactory } from "../../src/evaluate/task/sandbox-factory.ts";

export type Build = Readonly<{ seconds: number; crates: number }>;

/** An agent's first cargo command in a fresh sandbox: from an empty build folder, and as the harness prepares it. */
export async function firstBuild(pack: Pack, sampleId: string, args: string): Promise<{ before: Build; after: Build }> {
  const task = anonymisedTask(await pack.readSource(sampleId));
  const sandboxes = await openSandboxFactory({ sandbox: "auto" });
  try {
    // Some earlier attempt has asked for the same, once.
    await build(sandboxes, task, `cargo ${args}`);
    return {
      before: await build(sandboxes, task, `CARGO_TARGET_DIR=/tmp/empty cargo ${args}`),
      after: await build(sandboxes, task, `cargo ${args}`),
    };
  } finally {
    await sandboxes.close();
  }
}

/** The sample that names the most dependencies for a plain build. Undefined if none has one. */
export async function mostDependent(pack: Pack): Promise<string | undefined> {
  let best: Readonly<{ id?: string; count: number }> = { count: 0 };
  for (const { id } of pack.samples) {
    const manifest = (await pack.readSource(id)).files.find(({ path }) => path === "Cargo.toml");
    const { dependencies } = parseCargoManifest(new TextDecoder().decode(manifest?.content), id);
    const count = Object.values(tableOf(dependencies)).filter((dependency) => !tableOf(dependency).optional).length;
    if (count > best.count) best = { id, count };
  }
  return best.id;
}

async function build(sandboxes: SandboxFactory, task: AnonymisedTask, command: string): Promise<Build> {
  const sandbox = await sandboxes.open(task);
  const start = performance.now();
  const counted = `set -o pipefail; ${command} 2>&1 | grep -cE '^ +(Checking|Compiling) '`;
  const { exitCode, output } = await sandbox.run(counted, { timeoutMs: 3_600_000 });
  const seconds = (performance.now() - start) / 1000;
  await sandbox.close();
  if (exitCode !== 0) throw new WorkError(`"${command}" fails on this sample.`);
  return { seconds, crates: Number(output) };
}
