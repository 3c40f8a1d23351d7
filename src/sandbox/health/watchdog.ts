import { readdirSync, statfsSync } from "node:fs";
import { sumOf } from "../../base/collections.ts";
import { type Limits, MIB } from "../limits.ts";
import { diskUsage } from "./disk-health.ts";
import { readProc, unlessGone } from "./process-usage.ts";

/** The kernel limits each process and each file. Without a cgroup or a quota, totals can only be watched. */
export const WATCH_INTERVAL_MS = 200;

/** Why the sandbox that the host process `pid` started must be stopped, if it must. */
export function processExcess(pid: number, limits: Limits): string | undefined {
  const proc = innerProc(pid);
  if (proc === undefined) return undefined;
  const processes = unlessGone(() => readdirSync(proc), []).filter((name) => /^\d+$/.test(name));
  if (processes.length > limits.processes) return `it started more than ${limits.processes} processes`;
  const bytes = sumOf(processes, (name) => memoryOf(`${proc}/${name}/status`));
  return bytes > limits.memoryBytes ? `it used more than ${limits.memoryBytes / MIB} MiB of memory` : undefined;
}

/** The sandbox's own `/proc`, as seen from the host. Its process 1 is the first `cat` down the chain of launchers. */
function innerProc(pid: number): string | undefined {
  if (readProc(`/proc/${pid}/comm`) === "cat\n") return `/proc/${pid}/root/proc`;
  const child = Number.parseInt(readProc(`/proc/${pid}/task/${pid}/children`), 10);
  return Number.isNaN(child) ? undefined : innerProc(child);
}

function memoryOf(statusFile: string): number {
  const amounts = [...readProc(statusFile).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+) kB/gm)];
  return sumOf(amounts, ([, kibibytes]) => Number(kibibytes) * 1024);
}

/** Gives a check that `folder` is not growing past its limit. A command may still run there, to make room. */
export function diskWatch(folder: string, { diskBytes }: Limits): () => Promise<string | undefined> {
  let free = freeBytes(folder);
  let measured = 0;
  let mostAdded = 0;
  return async () => {
    // Measuring the folder is slow, so it waits until the disk as a whole has lost enough room to matter.
    const before = free;
    free = freeBytes(folder);
    mostAdded += Math.max(0, before - free);
    if (measured + mostAdded <= diskBytes) return undefined;
    const tolerated = Math.max(measured, diskBytes);
    measured = (await diskUsage("-k", folder)) * 1024;
    mostAdded = 0;
    return measured > tolerated ? `its files took more than ${diskBytes / MIB} MiB` : undefined;
  };
}

function freeBytes(folder: string): number {
  const { bfree, bsize } = statfsSync(folder);
  return bfree * bsize;
}
