import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import { findProgram, runProgram } from "../../base/process.ts";
import { MachineFault } from "../health/machine-fault.ts";
import { unlessGone } from "../health/process-usage.ts";
import { type HostPart, hostPart } from "../host-parts.ts";
import { DEFAULT_LIMITS, type Limits } from "../limits.ts";
import type { Scratch } from "../scratch.ts";
import { writeTree } from "../write-tree.ts";
import {
  type Account,
  type Backend,
  type BackendOptions,
  ENVIRONMENT,
  identityFiles,
  type Mount,
  NOBODY,
} from "./backend.ts";
import { ensureImage, lastLines } from "./container-image.ts";

type Engine = "docker" | "podman";

interface ContainerPlan {
  readonly engine: Engine;
  readonly name: string;
  readonly image: string;
  /** Who we are on the host. */
  readonly account: Account;
  readonly mounts: readonly Mount[];
  /** Left out for an engine that refuses caps. */
  readonly caps?: Pick<Limits, "memoryBytes" | "processes">;
}

/** Prints the caps that a container really has, in either version of cgroups. */
const SHOW_CAPS = "cd /sys/fs/cgroup; cat memory.max memory/memory.limit_in_bytes pids.max pids/pids.max; true";

export async function containerBackend(engine: Engine, scratch: Scratch, options: BackendOptions): Promise<Backend> {
  const { signal } = options;
  const program = findProgram(engine);
  if (program === undefined) throw new WorkError(`${engine} is not on the PATH`);
  const info = await runProgram(program, ["info"], { signal });
  if (info.exitCode !== 0) throw new WorkError(lastLines(info.stderr, 2));
  const target = options.withCheckers ? "checkers" : "sandbox";
  const image = await ensureImage(program, target, options);
  const account = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
  const identity = identityMounts(userOf(account), scratch);
  let parts = await identity.restore();
  const newPlan = () => ({ engine, name: `mizan-${randomBytes(8).toString("hex")}`, image: image.name, account });

  // Without the cgroups for them, one engine refuses the caps, and another takes them and does nothing.
  const trial = runArguments({ ...newPlan(), mounts: [], caps: DEFAULT_LIMITS }, ["bash", "-c", SHOW_CAPS]);
  const [shown, version] = await Promise.all([
    runProgram(program, trial, { signal }),
    runProgram(program, ["--version"]),
  ]);
  const capsTotals = showsCaps(shown.stdout, DEFAULT_LIMITS);
  return {
    kind: engine,
    version: `${version.stdout.trim()}, image ${image.name}`,
    system: image.id,
    owner: account.uid === 0 ? NOBODY : undefined,
    capsTotals,
    sharesAccount: !hasUserNamespace(engine, account),
    parts: () => parts,
    async mend() {
      await ensureImage(program, target, options);
      parts = await identity.restore();
    },
    launch(command, own, limits) {
      const mounts = [...identity.mounts, ...own];
      const plan = { ...newPlan(), mounts, caps: shown.exitCode === 0 ? limits : undefined };
      return {
        program,
        args: runArguments(plan, command),
        // For the client alone: a container inherits nothing.
        env: process.env,
        async findFirstProcess() {
          const pid = await firstProcessOf(program, plan);
          if (pid !== undefined || capsTotals) return pid;
          throw new MachineFault(`${engine} does not cap a container's memory and processes, and hides them from us.`);
        },
        async destroy() {
          await runProgram(program, ["rm", "--force", plan.name]);
        },
      };
    },
  };
}

export function showsCaps(printed: string, { memoryBytes, processes }: Limits): boolean {
  return [memoryBytes, processes].every((cap) => printed.split("\n").includes(String(cap)));
}

/** The runner exits when its stdin closes, however we end, and `--rm` then removes the container. */
export function runArguments(plan: ContainerPlan, command: readonly string[]): string[] {
  const { engine, name, image, account, mounts, caps } = plan;
  const { uid, gid } = userOf(account);
  const variables = Object.entries(ENVIRONMENT).map(([variable, value]) => `${variable}=${value}`);
  return [
    ...["run", "--rm", "--interactive", `--name=${name}`, "--label=rustmizan", "--pull=never", "--log-driver=none"],
    ...["--network=none", "--hostname=sandbox", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only"],
    // Relabelling for SELinux would change the user's cache, and cost time for each attempt.
    ...["--security-opt=label=disable", `--user=${uid}:${gid}`],
    ...(caps
      ? [`--memory=${caps.memoryBytes}`, `--memory-swap=${caps.memoryBytes}`, `--pids-limit=${caps.processes}`]
      : []),
    // The runner must be process 1, even where the engine adds an init by default. As such it ignores SIGTERM.
    ...["--init=false", "--stop-timeout=0"],
    ...(engine === "podman" ? ["--read-only-tmpfs=false"] : []),
    ...(hasUserNamespace(engine, account) ? ["--userns=keep-id"] : []),
    ...mounts.map(mountArgument),
    // Both engines pass on the user's proxy settings, which may hold a password.
    ...[image, "env", "-i", ...variables, ...command],
  ];
}

function userOf(account: Account): Account {
  return account.uid === 0 ? NOBODY : account;
}

function hasUserNamespace(engine: Engine, account: Account): boolean {
  return engine === "podman" && account.uid !== 0;
}

function mountArgument({ source, target, writable }: Mount): string {
  // The value is a line of CSV, and a path may hold a comma.
  const paths = [`source=${source}`, `target=${target}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=type=bind,${paths.join(",")}${writable ? "" : ",readonly"}`;
}

/** An engine would fill these files with the host's user name, hosts and name servers, or leave the account nameless. */
function identityMounts(user: Account, scratch: Scratch) {
  const files = [...identityFiles(user), { path: "resolv.conf", content: "" }];
  const folder = cachePath("identity", digestOf(JSON.stringify(files)).slice(0, 16));
  const mounts = files.map(({ path }) => ({ source: join(folder, path), target: `/etc/${path}`, writable: false }));
  async function restore(): Promise<HostPart[]> {
    await scratch.cached(folder, async (draft) => writeTree(draft, files));
    return [hostPart("files from the sandbox's /etc", folder)];
  }
  return { mounts, restore };
}

async function firstProcessOf(program: string, { name, mounts }: ContainerPlan): Promise<number | undefined> {
  const mount = mounts.find(({ writable }) => writable);
  if (process.platform !== "linux" || mount === undefined) return undefined;
  const pid = Number((await runProgram(program, ["container", "inspect", "--format={{.State.Pid}}", name])).stdout);
  // An engine in a virtual machine gives an id of that machine, which is some other process here.
  const isOurs = (): boolean => {
    const [inside, outside] = [statSync(`/proc/${pid}/root${mount.target}`), statSync(mount.source)];
    return inside.dev === outside.dev && inside.ino === outside.ino;
  };
  return unlessGone(isOurs, false) ? pid : undefined;
}
