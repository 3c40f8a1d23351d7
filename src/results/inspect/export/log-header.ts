import { digestOf } from "../../../base/hash.ts";
import { VERSION } from "../../../base/version.ts";
import type { Bill, Run, RunInfo } from "../../store/record.ts";
import { addUsage, NO_USAGE, totalTokens } from "../../store/usage.ts";
import { EXTRAS_VERSION, SCORER } from "../log-schema.ts";
import { logUsage } from "./log-messages.ts";
import { modelName } from "./log-sample.ts";

/** `header.json`, with every field that the viewer needs. `valid` counts the valid answers. */
export function logHeader({ info, samples, attempts }: Run, valid: number, bill: Bill | undefined): object {
  const metadata = metadataOf(info, bill);
  const sampleIds = [...samples.map(({ id }) => id), ...(info.absentSamples ?? [])];
  const planned = sampleIds.length * info.epochs;
  const scored = attempts.filter(({ stopReason }) => stopReason !== "errored").length;
  const endings = attempts.map(({ startedAt, durationMs }) => Date.parse(startedAt) + durationMs);
  const usage = attempts.map((attempt) => attempt.usage).reduce(addUsage, NO_USAGE);
  const accuracy = { name: "accuracy", value: scored === 0 ? 0 : valid / scored, params: {} };
  const score = { name: SCORER, scorer: SCORER, params: {}, metrics: { accuracy }, scored_samples: scored };
  return {
    version: 2,
    // Only a log with every attempt may pass for a whole result.
    status: scored === planned ? "success" : "cancelled",
    eval: { ...specificationOf(info, sampleIds), metadata },
    plan: {
      name: "plan",
      steps: [{ solver: info.agent, params: {}, params_passed: {} }],
      config: generateConfigOf(info),
    },
    results: { total_samples: planned, completed_samples: scored, scores: [score] },
    stats: {
      started_at: info.createdAt,
      completed_at: new Date(endings.reduce((last, end) => Math.max(last, end || 0), 0)).toISOString(),
      model_usage: totalTokens(usage) === 0 ? {} : { [modelName(info)]: logUsage(usage) },
      role_usage: {},
      connection_limit_history: [],
    },
    invalidated: false,
    tags: [],
    metadata,
  };
}

function specificationOf(info: RunInfo, sampleIds: readonly string[]): object {
  const id = digestOf(JSON.stringify(info)).slice(0, 22);
  const { messageLimit, timeLimit, tokenLimit } = info.settings;
  return {
    eval_id: id,
    run_id: id,
    task_id: id,
    created: info.createdAt,
    task: `mizan-${info.dataset.variant}`,
    task_version: 0,
    task_attribs: {},
    task_args: {},
    task_args_passed: {},
    dataset: { name: info.dataset.benchmarkName, samples: sampleIds.length, sample_ids: sampleIds },
    model: modelName(info),
    model_generate_config: {},
    model_args: {},
    config: {
      epochs: info.epochs,
      message_limit: messageLimit,
      time_limit: typeof timeLimit === "number" ? Math.ceil(timeLimit) : undefined,
      token_limit: tokenLimit,
    },
    packages: { rustmizan: VERSION },
    scorers: [{ name: SCORER, metrics: [{ name: "inspect_ai/accuracy", options: {} }] }],
  };
}

function generateConfigOf({ settings: { temperature, maxOutputTokens, reasoningEffort } }: RunInfo): object {
  // The reference's release of Inspect has no effort "max", and would refuse the whole log.
  const effort = reasoningEffort === "max" ? undefined : reasoningEffort;
  return { temperature, max_tokens: maxOutputTokens, reasoning_effort: effort };
}

function metadataOf(info: RunInfo, bill: Bill | undefined): object {
  const { dataset } = info;
  return {
    benchmark_name: dataset.benchmarkName,
    dataset_version: dataset.datasetVersion,
    rust_version: dataset.rustVersion,
    // The public leaderboard groups runs by tag.
    tag: dataset.variant,
    mutations_metadata: { mutations_applied: dataset.mutations, seed: dataset.seed, placement: dataset.placement },
    rustmizan: {
      version: EXTRAS_VERSION,
      run: info,
      bill: bill && {
        usage: logUsage(bill.usage, bill.costUsd ?? undefined),
        usage_unknown: bill.usageUnknown,
        broken_replies: bill.brokenReplies,
      },
    },
  };
}
