import { existsSync, readdirSync, readFileSync } from "node:fs";

type Usage = Readonly<{ memoryBytes: number; cpuSeconds: number; writtenBytes: number }>;

const TICKS_PER_SECOND = 100;

/** What a process and its descendants use. Time and writes include those that have ended. Undefined outside Linux. */
export function usageOfTree(root: number): Usage | undefined {
  if (!existsSync(`/proc/${root}/task/${root}/children`)) return undefined;
  const total = { memoryBytes: 0, cpuSeconds: 0, writtenBytes: 0 };
  const pids = new Set([String(root)]);
  for (const pid of pids) {
    const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8");
    try {
      for (const thread of readdirSync(`/proc/${pid}/task`)) {
        for (const child of read(`task/${thread}/children`).match(/\d+/g) ?? []) pids.add(child);
      }
      // The fields after the program's name, which may hold anything.
      const fields = read("stat").replace(/^.*\) /s, "");
      for (const ticks of fields.split(" ").slice(11, 15)) total.cpuSeconds += Number(ticks) / TICKS_PER_SECOND;
      for (const [, kibibytes] of read("status").matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm)) {
        total.memoryBytes += Number(kibibytes) * 1024;
      }
      total.writtenBytes += Number(/^wchar: (\d+)/m.exec(read("io"))?.[1] ?? 0);
    } catch {
      // It ended while we looked at it.
    }
  }
  return total;
}

/** A file in which the kernel reports. Empty if this system has none, or its process has just ended. */
export function readProc(path: string): string {
  return unlessGone(() => readFileSync(path, "utf8"), "");
}

export function unlessGone<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
