import type { Provenance, Sample } from "../../dataset/sample.ts";
import type { Attempt, Message } from "../store/record.ts";

/** `message` is an index into the transcript, from 0; it is null for the answer file. */
export type Place = Readonly<{
  message: number | null;
  part: "prompt" | "reasoning" | "text" | "call" | "output" | "answer";
}>;

/** One stretch of text in a trajectory. */
export interface Passage extends Place {
  readonly text: string;
  /** Whether the agent wrote it. All else was shown to the agent. */
  readonly byAgent: boolean;
  /** Left out in the main conversation. */
  readonly thread?: string;
  /** For a call, the tool's name. */
  readonly tool?: string;
  /** For a reply, why it ended in the provider's word, and whether it reached the limit on output tokens. */
  readonly finishReason?: string;
  readonly cut?: true;
  /** For an output, whether the tool reported an error. */
  readonly isError?: boolean;
}

export interface Trajectory {
  readonly sample: Sample;
  readonly attempt: Attempt;
  readonly messages: readonly Message[];
  /** All its text in order, ending with the answer file. */
  readonly passages: readonly Passage[];
  /** What is wrong with the stored transcript, if `messages` is not all of it. */
  readonly damage?: string;
  /** The answer was made elsewhere, so what the agent saw and did is unknown. */
  readonly isAnswerOnly?: boolean;
  readonly provenance: Provenance | undefined;
}

/** What a scanner found: the text from `start` to `end` of a passage. */
export interface Hit {
  readonly passage: Passage;
  readonly start: number;
  readonly end: number;
  readonly detail?: Readonly<Record<string, string | number | boolean | null>>;
}

export interface Scanner {
  readonly name: string;
  readonly description?: string;
  /** Its findings describe the agent's work, and are no cause for concern. */
  readonly informational?: boolean;
  /** Trajectories that it cannot judge stay out of its rate. */
  appliesTo?(trajectory: Trajectory): boolean;
  scan(trajectory: Trajectory): Iterable<Hit> | Promise<Iterable<Hit>>;
}

export function hitAt(passage: Passage, match: RegExpExecArray, detail?: Hit["detail"]): Hit {
  return { passage, start: match.index, end: match.index + match[0].length, detail };
}

/** A hit, as a scan reports it. */
export interface Finding {
  readonly scanner: string;
  readonly sample_id: string;
  readonly epoch: number;
  /** `start` and `end` are offsets into that part's text. */
  readonly place: Place & Readonly<{ start: number; end: number }>;
  /** What was found, with a little of the line around it. */
  readonly quote: string;
  readonly detail: NonNullable<Hit["detail"]>;
}
