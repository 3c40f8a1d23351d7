import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Account, Mount } from "./backends/backend.ts";

/** A file or folder of the host, and where a sandbox shows it, read-only. */
export type ShownPath = Readonly<{ source: string; target: string }>;

const OTHERS_MAY_ENTER = 0o005;

/** Root's sandboxes run as `owner`, who cannot enter a private folder such as `mktemp -d` makes, but can read its entries. */
export function mountsShowing({ source, target }: ShownPath, owner: Account | undefined): Mount[] {
  const stats = statSync(source, { throwIfNoEntry: false });
  const isClosed = owner !== undefined && stats?.isDirectory() && (stats.mode & OTHERS_MAY_ENTER) !== OTHERS_MAY_ENTER;
  if (!isClosed) return [{ source, target, writable: false }];
  // A link would be followed on the host, and so out of the folder.
  return readdirSync(source, { withFileTypes: true })
    .filter((entry) => entry.isFile() || entry.isDirectory())
    .map(({ name }) => ({ source: join(source, name), target: posix.join(target, name), writable: false }));
}
