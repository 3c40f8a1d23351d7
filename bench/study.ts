import { linkSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../src/base/errors.ts";
import { exists } from "../src/base/files.ts";
import { type Random, seededRandom } from "../src/base/random.ts";
import { MUTATION_LOG_FILE } from "../src/dataset/checkout/mutation-log.ts";
import { codeSamplesOf, readMizanJson } from "../src/dataset/mizan-json.ts";
import { prepareDataset } from "../src/dataset/parquet/prepare-dataset.ts";
import type { Pack, Sample } from "../src/dataset/sample.ts";
import { variantMutations } from "../src/mutate/mutations/lookup.ts";
import { ATTEMPTS_FOLDER, attemptFile, DATASET_FILE, transcriptFile } from "../src/results/store/layout.ts";
import type { Message, RunInfo } from "../src/results/store/record.ts";
import type { StoredAttempt } from "../src/results/store/schema.ts";
import { costOf, NO_USAGE } from "../src/results/store/usage.ts";
import { writeRun } from "../src/results/store/write-run.ts";
import { measure } from "./measure.ts";
import { multiply } from "./multiply.ts";
import { checkoutOf, MIZAN, newFolder, type Setting, sideBySide } from "./mutate.ts";

const SAMPLES = 173;
const MODELS = 10;
const MUTATED = ["benign", "neutral", "malignant", "rust-specific"];
const PRICES = { input: 3, output: 15 };
const TIME = "2026-01-01T00:00:00.000Z";

export type StudySetting = Setting & Readonly<{ runs?: number; keepStudy?: string }>;

/** `score` on a made-up study against its first tenth, which has all the models and a tenth of the variants. */
export async function scoringStudy(setting: StudySetting): Promise<string> {
  const runs = await makeUpStudy(setting, resolve(setting.keepStudy ?? newFolder(setting)));
  const scoring = (some: readonly string[]) =>
    [`score, ${some.length} runs`, () => measure(process.execPath, [MIZAN, "score", ...some, "--json"])] as const;
  return sideBySide(setting.rounds, scoring(runs.slice(0, Math.ceil(runs.length / 10))), scoring(runs));
}

/** Writes run folders with random answers, and gives their paths. The variants only claim to be mutated. */
export async function makeUpStudy(setting: StudySetting, out: string): Promise<string[]> {
  const { runs: count = 200 } = setting;
  if (await exists(join(out, "runs"))) throw new InputError(`${out} holds runs already.`);
  const checkout = await checkoutOf(setting);
  await multiply(checkout, Math.ceil(SAMPLES / codeSamplesOf(await readMizanJson(checkout)).length));
  const folders: string[] = [];
  for (let index = 0; folders.length < count; index++) {
    const variant = index === 0 ? "vanilla" : (MUTATED[(index - 1) % MUTATED.length] ?? "");
    const seed = Math.ceil(index / MUTATED.length);
    const name = index === 0 ? variant : `${variant}-seed-${seed}`;
    const log = { mutations_applied: variantMutations(variant).map(({ name }) => name), placement: "blind" };
    writeFileSync(join(checkout, MUTATION_LOG_FILE), JSON.stringify({ ...log, variant, seed }));
    const pack = await prepareDataset({ checkout, output: join(out, "variants", name, DATASET_FILE) });
    for (let model = 1; model <= MODELS && folders.length < count; model++) {
      folders.push(await makeUpRun(join(out, "runs", `made-up-${model}`, name), pack, model));
    }
  }
  return folders;
}

async function makeUpRun(folder: string, pack: Pack, model: number): Promise<string> {
  const samples = pack.samples.slice(0, SAMPLES);
  const info: RunInfo = {
    subject: { kind: "model", name: `made-up/model-${model}` },
    agent: "react",
    dataset: pack.info,
    epochs: 1,
    prompt: "Audit the crate.",
    settings: { prices: PRICES },
    environment: {},
    createdAt: TIME,
  };
  // Our writer would copy the dataset and wait for the disk at each record, which takes far longer than the measuring.
  await writeRun(folder, { info, samples }, []);
  linkSync(pack.file, join(folder, DATASET_FILE));
  mkdirSync(join(folder, ATTEMPTS_FOLDER), { recursive: true });
  const random = seededRandom(model).fork(pack.info.digest);
  for (const sample of samples) {
    const skill = 0.5 + (0.4 * model) / MODELS - (pack.info.mutations.length > 0 ? 0.08 : 0);
    const { attempt, messages } = makeUpAttempt(sample, skill, random);
    writeFileSync(join(folder, attemptFile(attempt)), JSON.stringify(attempt));
    writeFileSync(join(folder, transcriptFile(attempt, 1)), messages.map((one) => `${JSON.stringify(one)}\n`).join(""));
  }
  return folder;
}

function makeUpAttempt({ id, labels }: Sample, skill: number, random: Random) {
  const isVulnerable = random.next() < skill ? labels.isVulnerable : !labels.isVulnerable;
  const isFound = isVulnerable && random.next() < skill;
  const answer = JSON.stringify({
    explanation: "A made-up explanation, about as long as a real one. ".repeat(12),
    is_vulnerable: isVulnerable,
    cwe_type: isFound ? labels.cweTypes : isVulnerable ? ["CWE-416"] : [],
    vulnerable_functions: isFound ? labels.functions : {},
    vulnerable_lines: isFound ? labels.lines : isVulnerable ? { "src/lib.rs": [1, 2] } : {},
  });
  const usage = { ...NO_USAGE, inputTokens: Math.round(20_000 * (1 + random.next())), outputTokens: 2000 };
  const messages: Message[] = [
    { role: "user", text: "Audit the crate." },
    { role: "assistant", text: answer, calls: [], usage },
  ];
  const luck = random.next();
  const attempt: StoredAttempt = {
    sampleId: id,
    epoch: 1,
    stopReason: luck < 0.005 ? "errored" : luck < 0.03 ? "message-limit" : "submitted",
    answer: luck < 0.03 ? null : answer,
    usage,
    costUsd: costOf(usage, PRICES),
    tryNumber: 1,
    messageCount: messages.length,
    startedAt: TIME,
    durationMs: 60_000,
  };
  return { attempt, messages };
}
