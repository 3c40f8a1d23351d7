// A site and an exported log are made to be published. They get only what is listed here, so a new field of the
// records stays private until it is added.

import { isJsonObject } from "../score/answers/python-json.ts";
import type { Attempt, Message, RunInfo } from "../store/record.ts";
import { withoutHostPaths } from "./host-paths.ts";

/** What a model is told before the server's own words. Those end with the line, and may name the server or the account. */
export const UNREADABLE_CALL = "Nothing was run. Your tool call was malformed, and the server could not read it";
const SERVERS_WORDS = new RegExp(`(?<=${UNREADABLE_CALL}): .*`);

const VERSIONS = ["mizan", "rustc", "sandbox", "inspect_ai"];
const FILTERS = ["sampleIds", "level", "vulnIds", "cutoff", "cweTypes"];
const TEXT_SETTINGS = [...FILTERS, "reasoningEffort", "prices", "agentDigest", "answeredBy", "agentVersion"];
/** Provider options that shape a reply. Others can name a user, a project or a server. */
const SAMPLING_OPTION = /reasoning|thinking|thoughts|effort|budget|verbosity|penalty|^(top|min)_?[pk]$|^(seed|type)$/i;
/** Why `results.json` could not be read, in our own words. */
const UNREADABLE_ANSWER = /^it (is not an ordinary file|has \d+ bytes, and the limit is \d+)$/;
const ERROR_KINDS = [
  [/^The agent threw an error/, "The agent threw an error."],
  [/^The program /, "The program failed."],
  [/^The sandbox /, "The sandbox failed."],
  [/^(The|A) worker /, "A worker failed."],
  [/^It was invalidated in Inspect/, "It was invalidated in Inspect."],
  [/^An operator stopped it/, "An operator stopped it."],
  [/^It was not scored/, "It was not scored, so the log holds no answer."],
] as const;

export function publishableInfo(info: RunInfo): RunInfo {
  const { subject, agent, epochs, prompt, createdAt, absentSamples, unbuildableSamples, environment } = info;
  const { benchmarkName, datasetVersion, rustVersion, tag, variant, mutations, seed, placement, unmutated, digest } =
    info.dataset;
  const origin = { benchmarkName, datasetVersion, rustVersion, tag, digest };
  const servedModel = environment.servedModel?.split(" | ").map(publishableName).join(" | ");
  return {
    subject: { ...subject, name: publishableName(subject.name) },
    agent: publishableName(agent),
    dataset: { ...origin, variant, mutations, seed, placement, unmutated },
    epochs,
    prompt,
    settings: publishableSettings(info.settings),
    environment: {
      ...Object.fromEntries(Object.entries(environment).filter(([name]) => VERSIONS.includes(name))),
      ...(servedModel && { servedModel }),
    },
    createdAt,
    cutoff: info.cutoff,
    absentSamples,
    unbuildableSamples,
  };
}

export function publishableAttempt(
  attempt: Attempt,
  transcript: readonly Message[],
): Readonly<{ attempt: Attempt; messages: readonly Message[] }> {
  const { sampleId, epoch, stopReason, usage, usageUnknown, costUsd, cutReplies, tryNumber } = attempt;
  const { messageCount, startedAt, durationMs, originalNames, deniedRequests } = attempt;
  const { messages, ...files } = withoutHostPaths({
    messages: transcript,
    answer: attempt.answer,
    proof: attempt.proof,
  });
  const spent = { usage, usageUnknown, costUsd, cutReplies, tryNumber, messageCount, startedAt, durationMs };
  return {
    attempt: {
      sampleId,
      epoch,
      stopReason,
      ...files,
      proofProblem: attempt.proofProblem,
      originalNames,
      deniedRequests,
      problem: publishableProblem(attempt),
      ...spent,
    },
    messages: messages.map(publishableMessage),
  };
}

function publishableMessage(message: Message): Message {
  if (message.role === "tool") return { ...message, text: message.text.replace(SERVERS_WORDS, ".") };
  if (message.role !== "assistant" || !message.servedModel) return message;
  return { ...message, servedModel: publishableName(message.servedModel) };
}

/** Only the kind of an error and its HTTP status. Its text may hold addresses, paths and the ids of an account. */
function publishableProblem({ problem, stopReason }: Attempt): string | undefined {
  if (problem === undefined || UNREADABLE_ANSWER.test(problem)) return problem;
  if (stopReason !== "errored") return undefined;
  const kind = ERROR_KINDS.find(([pattern]) => pattern.test(problem))?.[1];
  const status = /\b(?:HTTP|Error code:) ([1-5]\d\d)\b/.exec(problem)?.[1];
  return kind ?? (status ? `A request to the model failed (HTTP ${status}).` : "The provider or the machine failed.");
}

/** A local server names a model by its file, and a cloud by the account that holds it. The last part is the model. */
function publishableName(name: string): string {
  const place = /^([\w-]+\/)??(?:[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]|arn:|accounts\/|projects\/|\w+:\/\/)/.exec(name);
  const short = place ? `${place[1] ?? ""}${name.split(/[/\\]/).findLast(Boolean) ?? ""}` : name;
  // OpenAI's fine-tuned models are `ft:base:organisation:suffix:id`.
  return short.replace(/\b(ft:[^:]+:)[^:]*/, "$1");
}

function publishableSettings({ providerOptions, ...settings }: RunInfo["settings"]): RunInfo["settings"] {
  const kept = Object.entries(settings).filter(
    ([name, value]) => typeof value === "number" || typeof value === "boolean" || TEXT_SETTINGS.includes(name),
  );
  return {
    ...Object.fromEntries(kept),
    ...(isJsonObject(providerOptions) && { providerOptions: sampling(providerOptions) }),
  };
}

function sampling(options: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const kept = Object.entries(options).flatMap(([name, value]) => {
    if (!isJsonObject(value)) return SAMPLING_OPTION.test(name) ? [[name, value]] : [];
    const inner = sampling(value);
    return Object.keys(inner).length > 0 ? [[name, inner]] : [];
  });
  return Object.fromEntries(kept);
}
