import { join, posix } from "node:path";
import { writeAtomic } from "../../base/files.ts";
import { STATE_FOLDER } from "../checkout/checkout-state.ts";
import type { Sample } from "../sample.ts";
import type { SampleTriggers, Trigger } from "./triggers.ts";
import { readTriggersJson, TRIGGERS_FILE, TRIGGERS_VERSION, type TriggerTarget, triggersIn } from "./triggers-json.ts";

// In a checkout each sample has its own copy of its programs, so that any selection of samples can be carried on.

/** Relative to the checkout's root, and outside every crate. */
export function sampleTriggersFolder(sampleId: string): string {
  return posix.join(STATE_FOLDER, "triggers", sampleId);
}

export function targetOf({ id, vulnId, level, labels }: Sample): TriggerTarget {
  return { id, vulnId, level, isVulnerable: labels.isVulnerable };
}

/** Undefined if the checkout carries none for this sample. */
export async function readSampleTriggers(root: string, sample: Sample): Promise<SampleTriggers | undefined> {
  const folder = sampleTriggersFolder(sample.id);
  const json = await readTriggersJson(root, folder);
  return json && triggersIn(root, folder, json, targetOf(sample));
}

export async function writeSampleTriggers(root: string, sampleId: string, triggers: SampleTriggers): Promise<void> {
  for (const [path, text] of sampleTriggerFiles(sampleId, triggers)) await writeAtomic(join(root, path), text);
}

/** The text of each file that `writeSampleTriggers` writes, by its path below the root. */
function sampleTriggerFiles(sampleId: string, { programs, gaps }: SampleTriggers): Map<string, string> {
  if (programs.length + gaps.length === 0) return new Map();
  const samples = [sampleId];
  const entriesOf = (wanted: Trigger["role"]) =>
    programs
      .filter(({ role }) => role === wanted)
      .map(({ text: _, role: __, errorCode, ...rest }) => ({ samples, ...rest, error_code: errorCode }));
  const json = {
    version: TRIGGERS_VERSION,
    triggers: entriesOf("trigger"),
    refutations: entriesOf("refutation"),
    gaps: gaps.map((gap) => ({ samples, ...gap })),
  };
  const folder = sampleTriggersFolder(sampleId);
  return new Map([
    ...programs.map(({ file, text }) => [posix.join(folder, file), text] as const),
    [posix.join(folder, TRIGGERS_FILE), `${JSON.stringify(json, null, 2)}\n`],
  ]);
}
