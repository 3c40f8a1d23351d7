import { InputError } from "../base/errors.ts";
import { counted } from "./format/wording.ts";
import type { Attempt, Message, Run } from "./store/record.ts";

/** With `damage`, which says what is wrong, `messages` holds only what could be read. */
export type Transcript = Readonly<{ messages: readonly Message[]; damage?: string }>;

/** Scores rest on the records alone, so a lost transcript need not stop any work. */
export async function salvageTranscript(run: Run, attempt: Attempt): Promise<Transcript> {
  const { sampleId, epoch, messageCount } = attempt;
  try {
    const messages = await run.readTranscript(attempt);
    if (messages.length >= messageCount) return { messages };
    return {
      messages,
      damage: `Epoch ${epoch} of "${sampleId}" has ${messages.length} of its ${messageCount} messages.`,
    };
  } catch (error) {
    if (error instanceof InputError) return { messages: [], damage: error.message };
    throw error;
  }
}

/** One warning for all the damage, or none. */
export function damageWarning(damage: readonly string[], consequence: string): string[] {
  if (damage.length === 0) return [];
  return [`Missing or damaged, and ${consequence}: ${counted(damage.length, "transcript")}. The first: ${damage[0]}`];
}
