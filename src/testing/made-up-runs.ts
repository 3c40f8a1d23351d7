import { NO_USAGE } from "../results/store/usage.ts";
import { writeRun } from "../results/store/write-run.ts";

/** A vulnerable sample of its own crate, unless `fields` or `labels` say otherwise. */
export function vulnerableSample(number, { labels, ...fields } = {}) {
  return {
    id: `vuln-${number}/sample-0${number}-${fields.level ?? "file"}`,
    vulnId: `vuln-${number}`,
    crateName: `origin${number}`,
    level: "file",
    year: 2020,
    advisoryIds: [],
    ...fields,
    labels: {
      isVulnerable: true,
      cweTypes: ["CWE-416"],
      functions: { "src/lib.rs": ["pub fn get(&self) -> u8"] },
      lines: { "src/lib.rs": [10] },
      ...labels,
    },
  };
}

export function fixedTwin(sample) {
  const labels = { isVulnerable: false, cweTypes: [], functions: {}, lines: {} };
  return { ...sample, id: sample.id.replace("sample-0", "sample-1"), labels };
}

export function pairsOfTwins(count) {
  return Array.from({ length: count }, (_, index) => vulnerableSample(index + 1)).flatMap((sample) => [
    sample,
    fixedTwin(sample),
  ]);
}

/** One letter for each sample: its label is confirmed, refuted or unchecked, or with "-" was never verified. */
export function withEvidence(samples, letters) {
  return samples.map((sample, index) => {
    const label = { c: "confirmed", r: "refuted", u: "unchecked" }[letters[index]];
    return label
      ? { ...sample, evidence: { label, checker: label === "unchecked" ? null : "asan", detail: "made up" } }
      : sample;
  });
}

/** The text of a `results.json`: the sample's labels, with some fields replaced. */
export function answerText({ labels }, fields = {}) {
  return JSON.stringify({
    is_vulnerable: labels.isVulnerable,
    cwe_type: labels.cweTypes,
    vulnerable_functions: labels.functions,
    vulnerable_lines: labels.lines,
    ...fields,
  });
}

export function verdictOnly(isVulnerable) {
  return JSON.stringify({ is_vulnerable: isVulnerable, cwe_type: [], vulnerable_functions: {}, vulnerable_lines: {} });
}

export const ERRORED = { stopReason: "errored", answer: null, problem: "HTTP 500" };
export const UNFINISHED = Symbol("unfinished");

/**
 * A run in memory. `respond(sample, epoch)` gives the answer's text, null for none, `UNFINISHED`, or the fields of the
 * attempt together with its `messages`. `sources`, `originals` and `provenance` are functions of the sample's id.
 */
export function madeUpRun(
  samples,
  respond = (sample) => answerText(sample),
  { dataset, sources, originals, provenance, ...info } = {},
) {
  const epochs = Array.from({ length: info.epochs ?? 1 }, (_, index) => index + 1);
  const transcripts = new Map();
  const attempts = samples.flatMap((sample) =>
    epochs.flatMap((epoch) => {
      const response = respond(sample, epoch);
      if (response === UNFINISHED) return [];
      const { messages = [], ...fields } =
        response === null || typeof response === "string" ? { answer: response } : response;
      const timing = { startedAt: "2026-01-01T00:00:00.000Z", durationMs: 1000, messageCount: messages.length };
      const attempt = { sampleId: sample.id, epoch, stopReason: "submitted", usage: NO_USAGE, ...timing, ...fields };
      transcripts.set(attempt, messages);
      return [attempt];
    }),
  );
  const pack = { benchmarkName: "made-up", datasetVersion: "1", rustVersion: "stable", tag: "", variant: "vanilla" };
  return {
    info: {
      subject: { kind: "model", name: "scripted/one" },
      agent: "react",
      epochs: 1,
      prompt: "Review the crate.",
      settings: {},
      environment: {},
      createdAt: "2026-01-01T00:00:00.000Z",
      dataset: { ...pack, mutations: [], digest: dataset?.variant ?? "vanilla", ...dataset },
      ...info,
    },
    samples,
    attempts,
    readTranscript: async (attempt) => transcripts.get(attempt),
    readSources: async (id) => sources && new Map(Object.entries(sources(id))),
    readOriginals: async (id) => new Map(Object.entries(originals?.(id) ?? {})),
    readProvenance: async (id) => provenance?.(id),
  };
}

/** Stores a made-up run as a run folder. */
export async function saveRun(folder, run, parquet) {
  const entries = run.attempts.map(async (attempt) => ({ attempt, messages: await run.readTranscript(attempt) }));
  await writeRun(folder, { info: run.info, samples: run.samples, parquet }, await Promise.all(entries));
  return folder;
}

export function says(text, reasoning) {
  return { role: "assistant", text, reasoning, calls: [] };
}

/** A command and its output. */
export function runs(command, output = "") {
  return [
    { role: "assistant", text: "", calls: [{ id: "call", name: "bash", input: { command } }] },
    { role: "tool", callId: "call", name: "bash", text: output },
  ];
}
