import { z } from "zod";

const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];

export const EXACT_VERSION = /^\d+\.\d+\.\d+(-[\w.-]+)?$/;

// Node's timers overflow at about 24 days.
const seconds = z.number().positive().max(2_000_000);
const price = z.number().nonnegative();

/** What shapes an attempt's record. A run resumes only if all of these but the prices are unchanged. */
export const settingsSchema = z.object({
  messageLimit: z.int().min(3).default(100),
  timeLimit: seconds.default(3600),
  commandTimeLimit: seconds.default(300),
  askProof: z.boolean().optional(),
  tokenLimit: z.int().positive().optional(),
  temperature: z.number().nonnegative().optional(),
  reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  maxOutputTokens: z.int().positive().optional(),
  providerOptions: z.record(z.string(), z.json()).optional(),
  prices: z
    .strictObject({ input: price, output: price, cacheRead: price.optional(), cacheWrite: price.optional() })
    .optional(),
});

/** How the model is reached. These may change when a run is resumed. */
export const connectionSchema = z.object({
  baseUrl: z.string().optional(),
  stream: z.boolean().default(true),
  retries: z.int().nonnegative().optional(),
  requestTimeLimit: seconds.default(900),
  waitLimit: seconds.default(24 * 3600),
});

/** All that is needed to make attempts, on this machine or another. It holds no key and no label. */
export const specSchema = z.object({
  model: z.string().optional(),
  agent: z.object({
    name: z.string(),
    /** Identifies the code of a scaffold that is not built in. */
    digest: z.string().optional(),
    /** Of a coding agent. npm would take a URL or another package in the place of a version. */
    version: z.string().regex(EXACT_VERSION).optional(),
    /** The user's own program, and the folders that it is shown. */
    command: z.string().optional(),
    mounts: z.array(z.string()).optional(),
  }),
  prompt: z.string(),
  settings: settingsSchema,
  connection: connectionSchema,
  /** Whether a limit counts tokens or dollars, so that a server that reports none must stop the run. */
  needsUsage: z.boolean().optional(),
});

export type Settings = z.infer<typeof settingsSchema>;
export type Connection = z.infer<typeof connectionSchema>;
export type Spec = z.infer<typeof specSchema>;

export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
