import { readFile } from "node:fs/promises";
import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { packagePath } from "../../base/paths.ts";
import { runProgram } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";

/** The stages of `assets/image/Dockerfile` that are run. */
export type ImageTarget = "sandbox" | "checkers";

/** `id` changes when the image is built again, and may then have other system packages. */
export type Image = Readonly<{ name: string; id: string }>;

/** The Dockerfile's arguments. A variable of the same name, with `MIZAN_` before it, sets each. */
const BASE_IMAGES = ["RUST_IMAGE", "DEBIAN_IMAGE"];

/** Builds the image unless the engine `program` has it. */
export async function ensureImage(program: string, target: ImageTarget, options: WorkOptions): Promise<Image> {
  const { reporter, signal } = options;
  const folder = packagePath("assets", "image");
  const bases = BASE_IMAGES.flatMap((argument) => {
    const base = process.env[`MIZAN_${argument}`];
    return base ? `--build-arg=${argument}=${base}` : [];
  });
  const name = `localhost/rustmizan-${target}:${digestOf(await readFile(`${folder}/Dockerfile`), ...bases).slice(0, 12)}`;
  const inspect = () => runProgram(program, ["image", "inspect", "--format={{.Id}}", name], { signal });
  const found = await inspect();
  if (found.exitCode === 0) return { name, id: found.stdout.trim() };
  reporter?.info(`Building the image ${name}. This is done once, and needs the network.`);
  // On the host's network, a rootless engine needs no helper program, and a proxy on loopback is in reach.
  const build = ["build", "--network=host", `--target=${target}`, `--tag=${name}`, ...bases, folder];
  const { exitCode, stderr } = await runProgram(program, build, { signal });
  if (exitCode !== 0) throw new WorkError(`its image does not build:\n${lastLines(stderr, 10)}`);
  return { name, id: (await inspect()).stdout.trim() };
}

export function lastLines(text: string, count: number): string {
  return text.trim().split("\n").slice(-count).join("\n");
}
