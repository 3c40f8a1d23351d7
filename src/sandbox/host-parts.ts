import { statSync } from "node:fs";
import { MachineFault } from "./health/machine-fault.ts";

/** A file or folder of the host that a sandbox relies on, as it was when it was known to be good. */
export type HostPart = Readonly<{ name: string; path: string; writable: boolean; stamp: string | undefined }>;

export function hostPart(name: string, path: string, writable = false): HostPart {
  return { name, path, writable, stamp: stampOf(path, writable) };
}

export function checkParts(parts: readonly HostPart[]): void {
  const lost = parts.find(({ path, writable, stamp }) => stamp === undefined || stampOf(path, writable) !== stamp);
  if (lost !== undefined) throw new MachineFault(`Another program removed ${lost.name}.`);
}

/** The inode shows a folder that was made again, which a mount would not follow. A writable one's time may change. */
function stampOf(path: string, writable: boolean): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${writable ? "" : stats.mtimeMs}`;
}
