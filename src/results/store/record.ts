import type { OriginalNames } from "../../dataset/original-names.ts";
import type { PackInfo, Provenance, Sample } from "../../dataset/sample.ts";
import type { ProofResult } from "../../verify/proofs/proof-result.ts";

export interface Usage {
  /** All input tokens, cached ones included. */
  readonly inputTokens: number;
  /** All output tokens, reasoning included. */
  readonly outputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
  readonly reasoningTokens: number;
}

/** US dollars for a million tokens. Cached tokens cost as much as other input unless they have a price. */
export interface Prices {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

/** `input` is what the model sent, well-formed or not. For `bash` it should be `{ command }`. */
export type ToolCall = Readonly<{ id: string; name: string; input: unknown }>;

interface AssistantMessage {
  readonly role: "assistant";
  readonly text: string;
  readonly reasoning?: string;
  readonly calls: readonly ToolCall[];
  /** Left out if the server reported none, and for a command that the scaffold ran by itself. */
  readonly usage?: Usage;
  /** Why the reply ended, in the provider's own word. */
  readonly finishReason?: string;
  /** The model that the server says it ran, which an alias or a router may change. */
  readonly servedModel?: string;
  /** The reply reached the limit on output tokens. */
  readonly cut?: true;
}

interface InThread {
  /** Left out in the main conversation. A program may have others, such as "subagent 1" and "compaction 1". */
  readonly thread?: string;
}

/** No model sees these threads. One lists the requests that the gateway denied, and one has the program's own output. */
export const GATEWAY_THREAD = "gateway";
export const PROGRAM_THREAD = "program";

export type Message =
  | (InThread & Readonly<{ role: "system" | "user"; text: string }>)
  | (InThread & AssistantMessage)
  | (InThread & Readonly<{ role: "tool"; callId: string; name: string; text: string; isError?: boolean }>);

/** Why an attempt ended. All but "errored" are the agent's own doing, and are scored. */
export type StopReason =
  | "submitted"
  | "message-limit"
  | "time-limit"
  | "token-limit"
  | "context-overflow"
  | "refusal"
  /** The provider withheld a reply for repeating its training data. */
  | "recitation"
  | "no-tool-call"
  | "errored";

/** One agent on one sample, once. Scores are never stored: they are computed from `answer`. */
export interface Attempt {
  readonly sampleId: string;
  /** From 1. */
  readonly epoch: number;
  readonly stopReason: StopReason;
  /** The raw text of `results.json`, or null if there was none to read. */
  readonly answer: string | null;
  /** The raw text of `proof.rs`, if a proof was asked for and handed in. */
  readonly proof?: string;
  /** Why `proof.rs` could not be read, if it was there. */
  readonly proofProblem?: string;
  /** The names that the agent was shown in place of those in the labels. Scoring puts the labels' names back. */
  readonly originalNames?: OriginalNames;
  /** What the provider or the machine did, if "errored"; else why `results.json` could not be read, if it was there. */
  readonly problem?: string;
  readonly usage: Usage;
  /** The server reported no usage for some reply, so `usage` is too low. */
  readonly usageUnknown?: true;
  /** Only where the user gave prices, and the usage is known. */
  readonly costUsd?: number;
  /** How many replies reached the limit on output tokens. */
  readonly cutReplies?: number;
  /** How many of a program's requests the gateway denied. */
  readonly deniedRequests?: number;
  /** Above 1 if earlier tries errored or were interrupted. */
  readonly tryNumber?: number;
  readonly messageCount: number;
  /** ISO 8601. */
  readonly startedAt: string;
  readonly durationMs: number;
}

/** All that is needed to repeat a run. */
export interface RunInfo {
  /** Who answered: `provider/name` for a model. A baseline is never called a model. */
  readonly subject: Readonly<{ kind: "model" | "baseline" | "agent"; name: string }> &
    Readonly<{
      /** The coding agent or command through which a model answered. */
      program?: string;
      /** Marks the user's own command, which may bring any tool, so that its scores are not like the others. */
      tools?: "other";
    }>;
  /** The scaffold's name, such as "react". */
  readonly agent: string;
  readonly dataset: PackInfo;
  readonly epochs: number;
  readonly prompt: string;
  /** Limits, sampling settings and filters, by option name. Never a key. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** Versions of this tool, rustc and the sandbox. */
  readonly environment: Readonly<Record<string, string>>;
  readonly createdAt: string;
  /** The last day of the model's training data, if the user gave it. */
  readonly cutoff?: string;
  /** Samples that an imported log planned and never reached. Their labels are unknown; they count as unfinished. */
  readonly absentSamples?: readonly string[];
  /** The samples that were found not to build in the sandbox. */
  readonly unbuildableSamples?: readonly string[];
}

/** All that the provider billed for a run: also failed requests, and tries that errored or were interrupted. */
export interface Bill {
  readonly usage: Usage;
  /** The server reported no usage for some reply, so `usage` is too low. */
  readonly usageUnknown: boolean;
  /** Null without prices, or if the usage is unknown. */
  readonly costUsd: number | null;
  /** Replies that broke off, or were stopped with the run, before the server had reported their usage. */
  readonly brokenReplies?: number;
}

/** A run as analysis reads it. A planned attempt (sample by epoch) with no record has not finished. */
export interface Run {
  readonly info: RunInfo;
  readonly samples: readonly Sample[];
  /** At most one for each sample and epoch. */
  readonly attempts: readonly Attempt[];
  /** How many samples `scoredPart` has taken out. */
  readonly leftOut?: Readonly<{ refuted: number; repeated: number }>;
  /** A run without it was billed for its attempts, and for nothing else that we know of. */
  readBill?(): Promise<Bill>;
  /** Undefined until `mizan proofs` has run the attempt's proof. */
  readProofResult?(attempt: Pick<Attempt, "sampleId" | "epoch">): Promise<ProofResult | undefined>;
  readTranscript(attempt: Attempt): Promise<readonly Message[]>;
  /** The sample's text files by path. Undefined if the run holds no sources, as after an import. */
  readSources(sampleId: string): Promise<ReadonlyMap<string, string> | undefined>;
  readProvenance(sampleId: string): Promise<Provenance | undefined>;
  /** By path, the files that mutations touched, as they were before. */
  readOriginals?(sampleId: string): Promise<ReadonlyMap<string, string>>;
}
