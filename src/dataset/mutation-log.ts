import { join } from "node:path";
import { z } from "zod";
import { exists } from "../base/files.ts";
import { parseUserJson, readUserText } from "../base/user-files.ts";
import { listOf } from "./label-fields.ts";
import type { PackInfo } from "./sample.ts";

export const MUTATION_LOG_FILE = "mizan_mutations.json";

const summarySchema = z.object({
  mutations_applied: listOf(z.string()),
  variant: z.string().nullish(),
  seed: z.number().nullish(),
  placement: z.enum(["blind", "targeted"]).nullish(),
});

export type MutationSummary = Pick<PackInfo, "variant" | "mutations" | "seed" | "placement">;

/** The log of a checkout as one line of JSON: `{}` if it was never mutated. */
export async function readMutationLogText(root: string): Promise<string> {
  const path = join(root, MUTATION_LOG_FILE);
  if (!(await exists(path))) return "{}";
  const text = await readUserText(path);
  summarizeMutations(text, path);
  return JSON.stringify(JSON.parse(text));
}

/** `place` names the text in messages. */
export function summarizeMutations(logText: string, place: string): MutationSummary {
  const { mutations_applied: mutations, variant, seed, placement } = parseUserJson(logText, summarySchema, place);
  if (mutations.length === 0) return { variant: "vanilla", mutations };
  // The reference logs no placement: it always puts its cues at the labelled lines.
  const impliedPlacement = mutations.some((name) => /^(benign|malignant)-/.test(name)) ? "targeted" : undefined;
  return { variant: variant || "custom", mutations, seed: seed ?? undefined, placement: placement ?? impliedPlacement };
}
