import { existsSync } from "node:fs";
import { join } from "node:path";
import { readProc } from "./process-usage.ts";

/** How often the machine's own limits have struck. Both are 0 on a system that does not tell. */
export type KernelCounts = Readonly<{ oomKills: number; refusedForks: number }>;

let forkEvents: string[] | undefined;

export function kernelCounts(): KernelCounts {
  forkEvents ??= forkEventFiles();
  return {
    oomKills: countIn("/proc/vmstat", /^oom_kill (\d+)/m),
    refusedForks: forkEvents.reduce((sum, file) => sum + countIn(file, /^max (\d+)/m), 0),
  };
}

/** Those of our cgroup and of the ones above it, in either version of cgroups. */
function forkEventFiles(): string[] {
  return [...readProc("/proc/self/cgroup").matchAll(/^\d+:(pids|):(.*)$/gm)]
    .flatMap(([, controller = "", path = ""]) =>
      path.split("/").map((_, depth, names) => join("/sys/fs/cgroup", controller, ...names.slice(0, depth + 1))),
    )
    .map((group) => join(group, "pids.events"))
    .filter(existsSync);
}

function countIn(file: string, line: RegExp): number {
  return Number(line.exec(readProc(file))?.[1] ?? 0);
}
