import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { packagePath } from "../../base/paths.ts";
import { findProgram, runProgram } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import type { Limits } from "../limits.ts";
import { type Account, type Backend, ENVIRONMENT, type Mount, NOBODY } from "./backend.ts";

type Engine = "docker" | "podman";

interface ContainerPlan {
  readonly engine: Engine;
  readonly name: string;
  readonly image: string;
  /** Who we are on the host. */
  readonly account: Account;
  readonly mounts: readonly Mount[];
  readonly limits: Limits;
}

export async function containerBackend(engine: Engine, options: WorkOptions): Promise<Backend> {
  const program = findProgram(engine);
  if (program === undefined) throw new WorkError(`${engine} is not on the PATH`);
  const info = await runProgram(program, ["info"], options);
  if (info.exitCode !== 0) throw new WorkError(lastLines(info.stderr, 2));
  if (ignoresLimits(info.stdout + info.stderr)) {
    options.reporter?.warn(`On this machine ${engine} cannot cap a container's total memory or its processes.`);
  }
  const image = await ensureImage(program, options);
  const account = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
  return {
    kind: engine,
    version: `${(await runProgram(program, ["--version"])).stdout.trim()}, image ${image}`,
    owner: account.uid === 0 ? NOBODY : undefined,
    capsTotals: true,
    parts: () => [],
    async mend() {
      await ensureImage(program, options);
    },
    launch(command, mounts, limits) {
      const name = `mizan-${randomBytes(8).toString("hex")}`;
      return {
        program,
        args: runArguments({ engine, name, image, account, mounts, limits }, command),
        // For the client alone: a container inherits nothing.
        env: process.env,
        async destroy() {
          await runProgram(program, ["rm", "--force", name]);
        },
      };
    },
  };
}

/** Judged from what `info` prints. Such an engine still takes the limits, and runs the container without them. */
export function ignoresLimits(info: string): boolean {
  const isRootlessOnOldCgroups = /^\s*cgroupVersion: v1$/m.test(info) && /^\s*rootless: true$/m.test(info);
  return isRootlessOnOldCgroups || info.includes("No memory limit support");
}

/** The runner exits when its stdin closes, however we end, and `--rm` then removes the container. */
export function runArguments(plan: ContainerPlan, command: readonly string[]): string[] {
  const { engine, name, image, account, mounts, limits } = plan;
  const { uid, gid } = account.uid === 0 ? NOBODY : account;
  const variables = Object.entries(ENVIRONMENT).map(([variable, value]) => `${variable}=${value}`);
  return [
    ...["run", "--rm", "--interactive", `--name=${name}`, "--label=rustmizan", "--pull=never", "--log-driver=none"],
    ...["--network=none", "--hostname=sandbox", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only"],
    // Relabelling for SELinux would change the user's cache, and cost time for each attempt.
    ...["--security-opt=label=disable", `--user=${uid}:${gid}`],
    ...[`--memory=${limits.memoryBytes}`, `--memory-swap=${limits.memoryBytes}`, `--pids-limit=${limits.processes}`],
    // The runner must be process 1, even where the engine adds an init by default.
    "--init=false",
    ...(engine === "podman" ? ["--read-only-tmpfs=false"] : []),
    ...(engine === "podman" && account.uid !== 0 ? ["--userns=keep-id"] : []),
    ...mounts.map(mountArgument),
    // Both engines pass on the user's proxy settings, which may hold a password.
    ...[image, "env", "-i", ...variables, ...command],
  ];
}

function mountArgument({ source, target, writable }: Mount): string {
  // The value is a line of CSV, and a host path may hold a comma.
  const quotedSource = `"source=${source.replaceAll('"', '""')}"`;
  return `--mount=type=bind,${quotedSource},target=${target}${writable ? "" : ",readonly"}`;
}

async function ensureImage(program: string, { reporter, signal }: WorkOptions): Promise<string> {
  const folder = packagePath("assets", "image");
  const image = `localhost/rustmizan-sandbox:${digestOf(await readFile(`${folder}/Dockerfile`)).slice(0, 12)}`;
  if ((await runProgram(program, ["image", "inspect", image], { signal })).exitCode === 0) return image;
  reporter?.info(`Building the image ${image}. This is done once, and needs the network.`);
  const { exitCode, stderr } = await runProgram(program, ["build", "--tag", image, folder], { signal });
  if (exitCode !== 0) throw new WorkError(`its image does not build:\n${lastLines(stderr, 10)}`);
  return image;
}

function lastLines(text: string, count: number): string {
  return text.trim().split("\n").slice(-count).join("\n");
}
