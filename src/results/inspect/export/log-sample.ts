import type { Sample } from "../../../dataset/sample.ts";
import { subjectLabel } from "../../format/wording.ts";
import type { Attempt, Message, RunInfo, StopReason } from "../../store/record.ts";
import { totalTokens } from "../../store/usage.ts";
import { SCORER } from "../log-schema.ts";
import { conversationEvents, lastOutput, logMessage, logUsage } from "./log-messages.ts";
import { logScore } from "./log-score.ts";

const TARGET = "valid_json";
const LIMITS: Partial<Record<StopReason, Readonly<{ type: string; setting: string }>>> = {
  "message-limit": { type: "message", setting: "messageLimit" },
  "time-limit": { type: "time", setting: "timeLimit" },
  "token-limit": { type: "token", setting: "tokenLimit" },
};

/** The name under which a log shows who answered. Inspect calls anyone a model, so the name must tell. */
export function modelName({ subject }: RunInfo): string {
  const { kind, name, program, tools } = subject;
  const marked = subjectLabel({ subject: { kind: "model", name, program, tools } });
  return kind === "model" ? marked : `${kind}/${marked}`;
}

/** One attempt as a member of the log, and as its row of `summaries.json`. */
export function logSample(info: RunInfo, sample: Sample, attempt: Attempt, messages: readonly Message[]) {
  const model = modelName(info);
  const score = attempt.stopReason === "errored" ? undefined : logScore(sample, attempt);
  const error = score ? undefined : (attempt.problem ?? "The attempt was lost.");
  const limit = LIMITS[attempt.stopReason];
  const moment = { timestamp: attempt.startedAt, working_start: 0 };
  const conversation = messages.map(logMessage);
  const common = {
    id: sample.id,
    epoch: attempt.epoch,
    input: info.prompt,
    target: TARGET,
    metadata: metadataOf(sample),
    scores: score && { [SCORER]: score },
    model_usage:
      attempt.usageUnknown && totalTokens(attempt.usage) === 0
        ? {}
        : { [model]: logUsage(attempt.usage, attempt.costUsd) },
    role_usage: {},
    started_at: attempt.startedAt,
    total_time: attempt.durationMs / 1000,
  };
  return {
    summary: { ...common, error, limit: limit?.type, completed: true, message_count: messages.length },
    member: {
      ...common,
      messages: conversation,
      output: lastOutput(messages, model, attempt.stopReason),
      store: {
        rustmizan: {
          stop_reason: attempt.stopReason,
          problem: attempt.problem,
          answer_as_written: attempt.originalNames && attempt.answer,
          usage_unknown: attempt.usageUnknown,
          cut_replies: attempt.cutReplies,
          denied_requests: attempt.deniedRequests,
          try_number: attempt.tryNumber,
          message_count: attempt.messageCount,
        },
      },
      events: [
        ...conversationEvents(messages, model, moment),
        ...(score ? [{ ...moment, event: "score", scorer: SCORER, score, target: TARGET, intermediate: false }] : []),
      ],
      events_data: { messages: conversation, calls: [] },
      attachments: {},
      error: error === undefined ? undefined : { message: error, traceback: error, traceback_ansi: "" },
      limit: limit && { type: limit.type, limit: Number(info.settings[limit.setting] ?? 0) },
    },
  };
}

function metadataOf(sample: Sample): object {
  return {
    sample_id: sample.id,
    vuln_id: sample.vulnId,
    crate_name: sample.crateName,
    granularity: sample.level,
    year: sample.year,
    is_vulnerable: sample.labels.isVulnerable,
    cwe_type: sample.labels.cweTypes,
    vulnerable_functions: sample.labels.functions,
    vulnerable_lines: sample.labels.lines,
    advisory_ids: sample.advisoryIds,
    label_origin: sample.labelOrigin,
    cwe_unknown: sample.cweUnknown,
    published: sample.published,
    also_public_as: sample.alsoPublicAs,
    evidence: sample.evidence,
  };
}
