import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { unfinishedPath } from "../../dataset/checkout/checkout-state.ts";
import { type MutationLog, type RunLog, readLog, withoutLastRun } from "./log.ts";

/** What makes two `mutate` commands the same one. */
export type Request = Pick<RunLog, "mutations" | "seed" | "placement">;

/**
 * The log from before `request`, and what an earlier try of it got done. A finished run counts as such a try too:
 * a kill just after its last write must not lead to a second round of mutations.
 */
export async function startingPoint(
  root: string,
  request: Request,
): Promise<{ earlier: MutationLog; resumed?: RunLog }> {
  const log = await readLog(root);
  const last = log.runs.at(-1);
  if (last === undefined) return { earlier: log };
  if (commandOf(last) === commandOf(request)) return { earlier: withoutLastRun(log), resumed: last };
  if (Object.keys(last.samples).length === 0) return { earlier: withoutLastRun(log) };
  if (!(await exists(unfinishedPath(root)))) return { earlier: log };
  throw new InputError(
    `Another command was interrupted in ${root}. Finish it first, or check out afresh:\n  ${commandOf(last)}`,
  );
}

function commandOf({ mutations, seed, placement }: Request): string {
  return `mizan mutate -m ${mutations.join(",")} --seed ${seed} --placement ${placement}`;
}
