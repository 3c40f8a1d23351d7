import { rm } from "node:fs/promises";
import { relative } from "node:path";
import { unfinishedPath } from "../../dataset/checkout/checkout-state.ts";
import { MUTATION_LOG_FILE } from "../../dataset/checkout/mutation-log.ts";
import { formatMizanJson, MIZAN_JSON, type MizanJson, withLabels } from "../../dataset/mizan-json.ts";
import type { Labels } from "../../dataset/sample.ts";
import { formatLog, type MutationLog, type RunLog, type SampleLog } from "./log.ts";
import { replaceTogether } from "./replace-together.ts";

/** A finished sample. `files` are its changed sources, their originals and its provenance, by their path in the checkout. */
export type SampleOutcome = Readonly<{ files: readonly [string, string][]; labels: Labels; log: SampleLog }>;

const LEAST_PAUSE_MS = 500;
/** Each save rewrites the labels and the log of all samples, so it must get rarer as they grow. */
const PAUSE_PER_SAVING_TIME = 20;

/** Saves finished samples into a checkout, each time their sources, labels and log entries at one instant. */
export class CheckoutWriter {
  readonly run: RunLog;
  readonly #root: string;
  readonly #earlier: MutationLog;
  #manifest: MizanJson;
  #waiting = new Map<string, SampleOutcome>();
  #saving: Promise<void> = Promise.resolve();
  #nextSaveAt = 0;

  /** `run` may already hold samples, from before an interruption. */
  constructor(root: string, manifest: MizanJson, earlier: MutationLog, run: RunLog) {
    this.#root = root;
    this.#manifest = manifest;
    this.#earlier = earlier;
    this.run = run;
  }

  /** Marks the checkout as half mutated. */
  begin(): Promise<void> {
    return this.#save([[relative(this.#root, unfinishedPath(this.#root)), ""]]);
  }

  async add(sampleId: string, outcome: SampleOutcome): Promise<void> {
    this.#waiting.set(sampleId, outcome);
    if (performance.now() >= this.#nextSaveAt) await this.save();
  }

  fail(sampleId: string, reason: string): void {
    this.run.failed[sampleId] = reason;
  }

  /** After one save has failed, so does every later one: the log would name samples that were not written. */
  save(): Promise<void> {
    this.#nextSaveAt = Number.POSITIVE_INFINITY;
    this.#saving = this.#saving.then(() => this.#save([]));
    return this.#saving;
  }

  /** After the last save. */
  finish(): Promise<void> {
    return rm(unfinishedPath(this.#root), { recursive: true, force: true });
  }

  async #save(more: readonly [string, string][]): Promise<void> {
    const startedAt = performance.now();
    const outcomes = [...this.#waiting];
    this.#waiting = new Map();
    for (const [id, { log }] of outcomes) this.run.samples[id] = log;
    this.#manifest = withLabels(this.#manifest, new Map(outcomes.map(([id, { labels }]) => [id, labels])));
    const files = new Map([...more, ...outcomes.flatMap(([, outcome]) => outcome.files)]);
    if (outcomes.length > 0) files.set(MIZAN_JSON, formatMizanJson(this.#manifest));
    files.set(MUTATION_LOG_FILE, formatLog(this.#earlier, this.run));
    const pause = Math.max(LEAST_PAUSE_MS, PAUSE_PER_SAVING_TIME * (performance.now() - startedAt));
    await replaceTogether(this.#root, files);
    this.#nextSaveAt = performance.now() + pause;
  }
}
