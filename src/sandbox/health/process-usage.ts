import { existsSync, readdirSync, readFileSync } from "node:fs";

type Usage = Readonly<{ memoryBytes: number; cpuSeconds: number; writtenBytes: number }>;

const TICKS_PER_SECOND = 100;

/** What a process and its descendants use. Time and writes include those that have ended. Undefined outside Linux. */
export function usageOfTree(root: number): Usage | undefined {
  if (!existsSync(`/proc/${root}/task/${root}/children`)) return undefined;
  const total = { memoryBytes: 0, cpuSeconds: 0, writtenBytes: 0 };
  for (const { memoryBytes, cpuSeconds, writtenBytes } of processesOf(root)) {
    total.memoryBytes += memoryBytes;
    total.cpuSeconds += cpuSeconds;
    total.writtenBytes += writtenBytes;
  }
  return total;
}

/** Ends the descendant that holds the most memory, as the kernel does in a container that reaches its cap. */
export function killLargest(root: number): void {
  const [, ...descendants] = processesOf(root);
  const [largest] = descendants.sort((a, b) => b.memoryBytes - a.memoryBytes);
  try {
    if (largest !== undefined) process.kill(largest.pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

function processesOf(root: number): (Usage & Readonly<{ pid: number }>)[] {
  const pids = new Set([root]);
  const processes = [];
  for (const pid of pids) {
    const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8");
    const usage = { pid, memoryBytes: 0, cpuSeconds: 0, writtenBytes: 0 };
    processes.push(usage);
    try {
      for (const thread of readdirSync(`/proc/${pid}/task`)) {
        for (const child of read(`task/${thread}/children`).match(/\d+/g) ?? []) pids.add(Number(child));
      }
      // The fields after the program's name, which may hold anything.
      const fields = read("stat").replace(/^.*\) /s, "");
      for (const ticks of fields.split(" ").slice(11, 15)) usage.cpuSeconds += Number(ticks) / TICKS_PER_SECOND;
      for (const [, kibibytes] of read("status").matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm)) {
        usage.memoryBytes += Number(kibibytes) * 1024;
      }
      usage.writtenBytes += Number(/^wchar: (\d+)/m.exec(read("io"))?.[1] ?? 0);
    } catch {
      // It ended while we looked at it.
    }
  }
  return processes;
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
