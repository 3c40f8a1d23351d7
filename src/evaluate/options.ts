import { z } from "zod";
import { InputError } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { readUserText } from "../base/user-files.ts";
import { cutoffDate } from "../dataset/cutoff.ts";
import type { FolderKind } from "../results/store/layout.ts";
import type { Prices } from "../results/store/record.ts";
import { MAX_EPOCHS } from "../results/store/schema.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Agent } from "./agents/agent.ts";
import { loadAgent } from "./agents/load-agent.ts";
import { CODING_AGENT_NAMES } from "./agents/program.ts";
import { cleanBaseUrl } from "./models/access.ts";
import { findProvider } from "./models/providers.ts";
import { connectionSchema, flagOf, type ReasoningEffort, type Spec, settingsSchema } from "./settings.ts";
import { ANSWER_FILE, DEFAULT_PROMPT, invitingProof } from "./task/prompt.ts";

/** Who answers, and under what limits. Times are in seconds. */
export interface EvaluationOptions extends WorkOptions {
  /** `provider/name`. With neither a model nor an agent, the baseline agent runs. */
  readonly model?: string;
  /** The last day of its training data. The run records it, and its scores are split by it. */
  readonly modelCutoff?: string;
  readonly baseUrl?: string;
  /** Taken from the provider's environment variable if left out. It is never recorded, nor sent to a queue. */
  readonly apiKey?: string;
  /** "react", "baseline", "claude-code", "codex", "gemini-cli", the path of a module that exports an agent, or an agent. */
  readonly agent?: string | Agent;
  /** Of a coding agent, in place of the one that we pin. */
  readonly agentVersion?: string;
  /** A shell command that competes in place of an agent. It runs in the sandbox, and leaves `results.json`. */
  readonly agentCommand?: string;
  /** What scores call that command. By default, the name of its program. */
  readonly agentName?: string;
  /** Folders that the command sees, read-only, at their own paths. */
  readonly mount?: readonly string[];
  /** A file that holds the prompt. */
  readonly prompt?: string;
  /** The prompt itself. */
  readonly promptText?: string;
  /** The prompt also invites a `proof.rs`, and the attempt keeps it. */
  readonly askProof?: boolean;
  readonly sandbox?: SandboxChoice;
  readonly epochs?: number;
  readonly messageLimit?: number;
  readonly timeLimit?: number;
  readonly commandTimeLimit?: number;
  /** For each attempt, input and output together. */
  readonly tokenLimit?: number;
  /** No attempt starts once the run, or all the runs of a job, have used this many. */
  readonly runTokenLimit?: number;
  /** In dollars. No request is sent once the run, or all the runs of a job, have been billed this much. It needs `prices`. */
  readonly costLimit?: number;
  readonly temperature?: number;
  readonly reasoningEffort?: ReasoningEffort;
  readonly maxOutputTokens?: number;
  /** The AI SDK's options for this provider. They override ours. */
  readonly providerOptions?: Readonly<Record<string, unknown>>;
  readonly prices?: Prices;
  /** True if left out. */
  readonly stream?: boolean;
  /** How long an outage or a quota is waited out before the run stops. */
  readonly waitLimit?: number;
  /** Gives a request up after this many retries, even in an outage. */
  readonly retries?: number;
  /** How long a request may go without output before it is sent again. */
  readonly requestTimeLimit?: number;
  /** How many attempts are under way at once. */
  readonly concurrency?: number;
  /** The URL of a Redis or Valkey server, through which workers make the attempts. */
  readonly queue?: string;
}

export const scheduleSchema = z.object({
  sandbox: z.enum(["auto", "bubblewrap", "docker", "podman"]).default("auto"),
  epochs: z.int().positive().max(MAX_EPOCHS).default(1),
  runTokenLimit: z.int().positive().optional(),
  costLimit: z.number().nonnegative().optional(),
  concurrency: z.int().positive().optional(),
  modelCutoff: z.string().transform(cutoffDate).optional(),
});

/** Options that have been checked, with their defaults filled in. A program has no `scaffold`. */
export type Setup = z.infer<typeof scheduleSchema> &
  Readonly<{ kind: FolderKind; spec: Spec; scaffold: Agent | undefined; codeLimit?: number }>;

const NEED_A_MODEL = ["baseUrl", "temperature", "reasoningEffort", "maxOutputTokens", "providerOptions"] as const;
const MAX_PROMPT_BYTES = 2 ** 20;

export async function setupOf(options: EvaluationOptions): Promise<Setup> {
  const { model, baseUrl } = options;
  const schedule = parseOptions(scheduleSchema, options);
  const settings = parseOptions(settingsSchema, { ...options, askProof: options.askProof || undefined });
  const connection = parseOptions(connectionSchema, { ...options, baseUrl: baseUrl && cleanBaseUrl(baseUrl) });
  const program = namesProgram(options)
    ? (await import("./programs/choose-program.ts")).chooseProgram(options)
    : undefined;
  const choice = program?.name ?? options.agent ?? (model === undefined ? "baseline" : "react");
  if (model !== undefined) findProvider(model);
  if (model !== undefined && choice === "baseline")
    throw new InputError("The baseline uses no model. Drop one of the two.");
  const needy =
    choice === "react" ? "The react agent" : NEED_A_MODEL.filter((name) => options[name] !== undefined).map(flagOf)[0];
  if (model === undefined && needy !== undefined)
    throw new InputError(`${needy} needs a model. Name one with --model.`);
  if (options.queue !== undefined && typeof choice !== "string") {
    throw new InputError("An agent that runs on a queue must be a file, so that workers can load their own copy.");
  }
  if (model !== undefined && schedule.costLimit !== undefined && settings.prices === undefined) {
    throw new InputError(`--cost-limit needs the prices of ${model}. Give --prices, such as input=3,output=15.`);
  }
  const [loaded, prompt] = await Promise.all([
    program ? undefined : loadAgent(choice),
    promptOf(options).then((text) => (settings.askProof ? invitingProof(text) : text)),
  ]);
  const agent = program ?? { name: loaded?.name ?? "", digest: loaded?.digest };
  const needsUsage = (settings.tokenLimit ?? schedule.runTokenLimit ?? schedule.costLimit) !== undefined;
  const spec = { model, agent, prompt, settings, connection, needsUsage };
  return { ...schedule, kind: "run", spec, scaffold: loaded?.run };
}

function namesProgram({ agent, agentVersion, agentCommand, agentName, mount }: EvaluationOptions): boolean {
  const isCodingAgent = typeof agent === "string" && CODING_AGENT_NAMES.includes(agent);
  return isCodingAgent || (agentVersion ?? agentCommand ?? agentName ?? mount?.[0]) !== undefined;
}

export function parseOptions<T>(schema: z.ZodType<T>, options: object): T {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path: [name, ...rest], message }) =>
    [`Bad ${flagOf(String(name))}`, ...rest.map(String), message].join(": "),
  );
  throw new InputError(`${faults.join("; ")}.`);
}

async function promptOf({ prompt: file, promptText, reporter }: EvaluationOptions): Promise<string> {
  if (file !== undefined && promptText !== undefined) throw new InputError("Give either prompt or promptText.");
  const given = file === undefined ? promptText : await readUserText(file, MAX_PROMPT_BYTES);
  if (given === undefined) return DEFAULT_PROMPT;
  // The same prompt saved on Windows must make the same run.
  const text = given.replace(/\r\n?/g, "\n").trim();
  if (text === "") throw new InputError(`The prompt${file === undefined ? "" : ` in ${file}`} is empty.`);
  if (!text.includes(ANSWER_FILE))
    reporter?.warn(`The prompt does not mention ${ANSWER_FILE}, which is all that is scored.`);
  return text;
}
