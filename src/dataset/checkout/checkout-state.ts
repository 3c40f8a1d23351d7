import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { acquireLock, type Lock } from "../../base/lock.ts";

/** The folder in which a checkout keeps what is ours. It lies outside every crate. */
export const STATE_FOLDER = ".mizan";
export const LOCK_FOLDER = ".mizan.lock";

/** Held by whatever changes a checkout. */
export function lockCheckout(root: string): Promise<Lock> {
  return acquireLock(join(root, LOCK_FOLDER), `The checkout ${root}`);
}

/** `mizan mutate` keeps a file or folder here from before its first change until after its last. */
export function unfinishedPath(root: string): string {
  return join(root, STATE_FOLDER, "unfinished");
}

/** A half-mutated checkout is no variant at all. */
export async function refuseUnfinished(root: string): Promise<void> {
  if (!(await exists(unfinishedPath(root)))) return;
  throw new InputError(
    `"mizan mutate" is still running in ${root}, or was interrupted. Run the same "mizan mutate" again to finish it.`,
  );
}
