import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { WorkError } from "../../src/base/errors.ts";
import { packagePath } from "../../src/base/paths.ts";
import { runProgram } from "../../src/base/process.ts";
import type { Pack } from "../../src/dataset/sample.ts";
import { writeTree } from "../../src/sandbox/write-tree.ts";
import { startScriptedModel } from "./scripted-model.ts";

export interface Workload {
  readonly pack: Pack;
  readonly epochs: number;
  /** For output. */
  readonly folder: string;
}

export interface Timing {
  readonly attempts: number;
  readonly seconds: number;
  readonly busySeconds: number;
  readonly stderr: string;
}

const CONCURRENCY = "8";
const REPORT_PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** Runs the built `mizan evaluate run`. */
export async function runMizan(workload: Workload): Promise<Timing & { peakMiB: number }> {
  const out = join(await mkdtemp(join(workload.folder, "mizan-")), "run");
  const timing = await timed(workload, {}, (baseUrl) => [
    ...[
      process.execPath,
      "--import",
      REPORT_PEAK,
      packagePath("dist/cli/mizan.js"),
      "evaluate",
      "run",
      workload.pack.file,
    ],
    ...["--out", out, "--model", "openai-compatible/scripted", "--base-url", baseUrl, "--sandbox", "bubblewrap"],
    ...["--epochs", String(workload.epochs), "--concurrency", CONCURRENCY],
  ]);
  return { ...timing, peakMiB: Number(/^peak (\d+)$/m.exec(timing.stderr)?.[1]) / 1024 };
}

export async function runInspect(workload: Workload, python: string): Promise<Timing> {
  const folder = await mkdtemp(join(workload.folder, "inspect-"));
  const crates: Record<string, string>[] = [];
  for (const [index, { id }] of workload.pack.samples.entries()) {
    const { files } = await workload.pack.readSource(id);
    const crate = join(folder, String(index));
    writeTree(crate, files);
    crates.push(Object.fromEntries(files.map(({ path }) => [path, join(crate, path)])));
  }
  const list = join(folder, "crates.json");
  await writeFile(list, JSON.stringify(crates));
  // Inspect starts a login shell for each command. An empty home spares it the user's profile.
  const env = { HOME: folder, SCRIPTED_API_KEY: "none" };
  const script = packagePath("bench/harness/inspect_react.py");
  return timed(workload, env, (url) => [
    python,
    script,
    list,
    url,
    String(workload.epochs),
    CONCURRENCY,
    join(folder, "logs"),
  ]);
}

async function timed(workload: Workload, env: NodeJS.ProcessEnv, command: (url: string) => string[]): Promise<Timing> {
  const attempts = workload.pack.samples.length * workload.epochs;
  const model = await startScriptedModel();
  try {
    const [program = "", ...args] = command(model.baseUrl);
    const start = performance.now();
    const { exitCode, stderr } = await runProgram(program, args, { env: { ...process.env, ...env } });
    const seconds = (performance.now() - start) / 1000;
    if (exitCode !== 0 || model.completed() !== attempts) {
      throw new WorkError(`${program} completed ${model.completed()} of ${attempts} attempts.\n${stderr.slice(-2000)}`);
    }
    return { attempts, seconds, busySeconds: model.busySeconds(), stderr };
  } finally {
    model.close();
  }
}
