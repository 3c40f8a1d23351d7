import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../base/errors.ts";
import { digestOf } from "../../../base/hash.ts";
import { checkShape } from "../../../base/user-files.ts";
import { nameOfList } from "../../../dataset/checkout/variant-name.ts";
import { withPublicFacts } from "../../../dataset/public-bugs.ts";
import type { PackInfo, Sample } from "../../../dataset/sample.ts";
import { slotName } from "../../store/layout.ts";
import type { Attempt, Bill, Run, RunInfo } from "../../store/record.ts";
import { infoSchema } from "../../store/schema.ts";
import { EXTRAS_VERSION, headerSchema, type LogHeader, type LogSample, labelsSchema } from "../log-schema.ts";
import { usageFrom } from "../log-usage.ts";
import { type Archive, openArchive } from "./archive.ts";
import { openJsonLog } from "./json-log.ts";
import { attemptOf } from "./log-attempt.ts";
import { readLogSample, sampleMembers } from "./log-samples.ts";
import { promptOf, transcriptOf } from "./log-transcript.ts";

/** Reads an Inspect log, `.eval` or `.json`, as a run. A log holds no sources. */
export async function readInspectLog(file: string): Promise<Run> {
  const archive = await (/\.json$/i.test(file) ? openJsonLog : openArchive)(file);
  const header = await readHeader(archive, file);
  const samples = new Map<string, Sample>();
  const found = new Map<string, Readonly<{ attempt: Attempt; member: string }>>();
  const logIds = new Set<string>();
  let prompt = "";

  for (const member of sampleMembers(archive)) {
    const place = `${file}, member ${member},`;
    const logged = await readLogSample(archive, member);
    const sample = sampleOf(logged, place);
    if (!isDeepStrictEqual(samples.get(sample.id) ?? sample, sample)) {
      throw new InputError(`${place} labels "${sample.id}" differently from another epoch.`);
    }
    const known = { sampleId: sample.id, messages: transcriptOf(logged), createdAt: header.eval.created, place };
    const attempt = attemptOf(logged, known);
    if (found.has(slotName(attempt)))
      throw new InputError(`${place} repeats epoch ${attempt.epoch} of "${sample.id}".`);
    samples.set(sample.id, sample);
    found.set(slotName(attempt), { attempt, member });
    logIds.add(String(logged.id));
    prompt ||= promptOf(logged);
  }
  if (found.size === 0) throw new InputError(`${file} holds no samples.`);

  const sorted = [...samples.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  const attempts = [...found.values()].map(({ attempt }) => attempt);
  const info = recordedInfo(header, file) ?? infoOf(header, sorted, prompt);
  const absent = (header.eval.dataset.sample_ids ?? []).map(String).filter((id) => !logIds.has(id));
  const epochs = attempts.reduce((most, { epoch }) => Math.max(most, epoch), info.epochs);
  const whole = { ...info, epochs, absentSamples: absent.length > 0 ? absent : undefined };
  const bill = billOf(header);
  return {
    info: checkShape(whole, infoSchema, file),
    samples: await Promise.all(sorted.map(withPublicFacts)),
    attempts,
    ...(bill && { readBill: async () => bill }),
    async readTranscript(attempt) {
      const member = found.get(slotName(attempt))?.member;
      if (member === undefined) throw new InputError(`${file} has no epoch ${attempt.epoch} of "${attempt.sampleId}".`);
      return transcriptOf(await readLogSample(archive, member));
    },
    readSources: async () => undefined,
    readProvenance: async () => undefined,
  };
}

function readHeader(archive: Archive, file: string): Promise<LogHeader> {
  // A run that never ended has only its journal.
  const name = ["header.json", "_journal/start.json"].find((candidate) => archive.names.includes(candidate));
  if (name === undefined) throw new InputError(`${file} is not an Inspect log: it has no header.json.`);
  return archive.read(name, headerSchema);
}

function sampleOf({ metadata }: LogSample, place: string): Sample {
  const labels = checkShape(metadata ?? {}, labelsSchema, `${place} in its metadata,`);
  return {
    id: labels.sample_id,
    vulnId: labels.vuln_id,
    crateName: labels.crate_name,
    level: labels.granularity,
    year: labels.year,
    labels: {
      isVulnerable: labels.is_vulnerable,
      cweTypes: labels.cwe_type,
      functions: labels.vulnerable_functions,
      lines: labels.vulnerable_lines,
    },
    advisoryIds: labels.advisory_ids ?? [],
    ...(labels.label_origin && { labelOrigin: labels.label_origin }),
    ...(labels.cwe_unknown && { cweUnknown: true }),
    ...(labels.published && { published: labels.published }),
    ...(labels.also_public_as && { alsoPublicAs: labels.also_public_as }),
    ...(labels.evidence && { evidence: labels.evidence }),
  };
}

/** A log that we exported says what its run was. */
function recordedInfo(header: LogHeader, file: string): RunInfo | undefined {
  const extras = header.eval.metadata?.rustmizan;
  if (extras === undefined) return undefined;
  if (extras.version > EXTRAS_VERSION)
    throw new InputError(`${file} was written by a newer rustmizan. Upgrade to read it.`);
  return checkShape(extras.run ?? null, infoSchema, `${file}, in eval.metadata.rustmizan,`);
}

function billOf(header: LogHeader): Bill | undefined {
  const bill = header.eval.metadata?.rustmizan?.bill;
  return (
    bill && {
      usage: usageFrom(bill.usage),
      usageUnknown: bill.usage_unknown,
      costUsd: bill.usage.total_cost ?? null,
      brokenReplies: bill.broken_replies ?? 0,
    }
  );
}

function infoOf(header: LogHeader, samples: readonly Sample[], prompt: string): RunInfo {
  const { model, config, packages, created } = header.eval;
  const { temperature, max_tokens: maxOutputTokens, reasoning_effort: reasoningEffort } = header.plan?.config ?? {};
  const limits = { messageLimit: config.message_limit, timeLimit: config.time_limit, tokenLimit: config.token_limit };
  const settings = Object.entries({ ...limits, temperature, maxOutputTokens, reasoningEffort });
  return {
    subject: { kind: "model", name: model },
    agent: header.plan?.steps?.map(({ solver }) => solver).join(", ") || "unknown",
    dataset: datasetOf(header, samples),
    epochs: config.epochs ?? 1,
    prompt,
    settings: Object.fromEntries(settings.filter(([, value]) => value !== undefined && value !== null)),
    environment: packages ?? {},
    createdAt: created,
  };
}

function datasetOf({ eval: { metadata, task } }: LogHeader, samples: readonly Sample[]): PackInfo {
  const { mutations_applied, seed, placement } = metadata?.mutations_metadata ?? {};
  const mutations = mutations_applied ?? [];
  const tag = metadata?.tag ?? "";
  // A parquet file that another tool saved again has lost its name together with its list of mutations.
  const unlisted = metadata?.benchmark_name ? "vanilla" : "unknown";
  return {
    benchmarkName: metadata?.benchmark_name ?? "",
    datasetVersion: metadata?.dataset_version ?? "",
    rustVersion: metadata?.rust_version ?? "",
    tag,
    variant: tag || /^mizan-(.+)$/.exec(task)?.[1] || (mutations.length > 0 ? nameOfList(mutations) : unlisted),
    mutations,
    seed: seed ?? undefined,
    // The reference logs no placement: it always puts its cues at the labelled lines.
    placement: placement ?? (mutations.some((name) => /^(benign|malignant)-/.test(name)) ? "targeted" : undefined),
    digest: digestOf(JSON.stringify([tag, mutations, samples])),
  };
}
