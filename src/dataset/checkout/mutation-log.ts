import { join } from "node:path";
import { z } from "zod";
import { parseUserJson, readUserText } from "../../base/user-files.ts";
import { listOf } from "../labels/label-fields.ts";
import { LIMITS } from "../limits.ts";
import { realPathInside } from "../read-tree.ts";
import type { PackInfo } from "../sample.ts";
import { nameOfList } from "./variant-name.ts";

export const MUTATION_LOG_FILE = "mizan_mutations.json";

const logSchema = z.looseObject({
  mutations_applied: listOf(z.string()),
  skipped: z.record(z.string(), z.array(z.string())).nullish(),
  variant: z.string().nullish(),
  variant_name: z.string().nullish(),
  seed: z.number().nullish(),
  placement: z.enum(["blind", "targeted"]).nullish(),
});

export type MutationSummary = Pick<PackInfo, "variant" | "mutations" | "seed" | "placement" | "unmutated">;

/** What packing and auditing need of `mizan_mutations.json`. */
interface PackedLog {
  readonly summary: MutationSummary;
  /** One line of JSON for a parquet's metadata: `{}` if nothing was mutated. */
  readonly text: string;
}

export async function readPackedLog(root: string): Promise<PackedLog> {
  const path = join(root, MUTATION_LOG_FILE);
  if ((await realPathInside(root, MUTATION_LOG_FILE)) === undefined)
    return { summary: summarizeMutations("{}", path), text: "{}" };
  const log = parseUserJson(await readUserText(path, LIMITS.mutationLogBytes), logSchema, path);
  const whole = JSON.stringify(log);
  // Every reader of a parquet loads its metadata, so the details of a very large run stay in the checkout.
  const text = whole.length > LIMITS.packedLogBytes ? JSON.stringify({ ...log, runs: undefined }) : whole;
  return { summary: summaryOf(log), text };
}

/** `place` names the text in messages. */
export function summarizeMutations(logText: string, place: string): MutationSummary {
  return summaryOf(parseUserJson(logText, logSchema, place));
}

/** Whether any of these mutations is one that placement applies to. */
export function hasCues(mutations: readonly string[]): boolean {
  return mutations.some((name) => /^(benign|malignant)-/.test(name));
}

function summaryOf(log: z.output<typeof logSchema>): MutationSummary {
  const { mutations_applied: mutations, skipped, variant, seed, placement } = log;
  if (mutations.length === 0) return { variant: "vanilla", mutations };
  // The reference logs no placement: it always puts its cues at the labelled lines.
  const impliedPlacement = hasCues(mutations) ? "targeted" : undefined;
  return {
    variant: variant || log.variant_name || nameOfList(mutations),
    mutations,
    seed: seed ?? undefined,
    placement: placement ?? impliedPlacement,
    unmutated: Object.values(skipped ?? {}).flat(),
  };
}
