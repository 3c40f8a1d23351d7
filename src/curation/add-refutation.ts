import { join } from "node:path";
import { InputError, WorkError } from "../base/errors.ts";
import { lockCheckout, refuseUnfinished } from "../dataset/checkout/checkout-state.ts";
import { samplesOf } from "../dataset/mizan-json.ts";
import { openSources } from "../dataset/parquet/sample-source.ts";
import { prepareProgram } from "../dataset/triggers/add-program.ts";
import { openTriggers } from "../dataset/triggers/read-triggers.ts";
import type { Checker } from "../dataset/triggers/triggers.ts";
import { TRIGGERS_FOLDER } from "../dataset/triggers/triggers-json.ts";
import { HandedIn } from "../evaluate/proofs/handed-in.ts";
import type { Attempt } from "../results/store/record.ts";
import { checkProof, describe, runUntrusted } from "../verify/proofs/check-proof.ts";
import { PROOF_FLAGS, type ProofFlag } from "../verify/proofs/proof-flags.ts";
import { openVerifier, type Verifier, type VerifierOptions } from "../verify/verifier.ts";

export interface RefutationOptions extends VerifierOptions {
  /** The run folder that holds the proof. */
  readonly run: string;
  /** The `path_to_crate` of a sample that is labelled fixed. */
  readonly sample: string;
  /** The default is the first whose proof shows a fault. */
  readonly epoch?: number;
  /** The folder of the dataset that the run was made from. The default is the current one. */
  readonly dataset?: string;
}

export interface Refutation {
  readonly sample: string;
  readonly epoch: number;
  /** The program's path. */
  readonly file: string;
  /** False if the dataset had it already. */
  readonly added: boolean;
  readonly checker: Checker;
  readonly fault: string;
  readonly flags: readonly ProofFlag[];
}

/** Adds a dispute to a dataset's triggers, once it has shown its fault on the dataset's own sample. No label changes. */
export async function addRefutation(options: RefutationOptions): Promise<Refutation> {
  const { dataset: root = ".", sample: id, reporter } = options;
  const sources = await openSources(root);
  await refuseUnfinished(root);
  const sample = samplesOf(sources.mizanJson).find((candidate) => candidate.id === id);
  if (sample === undefined) throw new InputError(`${root} has no sample "${id}".`);
  if (sample.labels.isVulnerable) throw new InputError(`${root} labels "${id}" vulnerable, so no fault refutes it.`);
  const source = await sources.read(id);
  const handedIn = await HandedIn.open(options.run);

  const verifier = await openVerifier(options);
  const tryOnDataset = async () => {
    const { attempt, proof, flags } = await findDispute(verifier, handedIn, options);
    const text = await handedIn.originalTextOf(attempt);
    return { attempt, flags, ...(await runUntrusted(verifier, { ...proof, text, source })) };
  };
  const { attempt, flags, program, outcome } = await tryOnDataset().finally(verifier.close);
  if (outcome.kind !== "fault") {
    throw new WorkError(`Nothing is added. The proof shows no fault in the sample of ${root}: ${describe(outcome)}`);
  }
  for (const flag of flags) reporter?.warn(`The proof has the flag ${flag}. ${PROOF_FLAGS[flag]}`);

  const text = program.text.replace(/^\ufeff|\r(?=\n)/g, "");
  const entry = {
    samples: [id],
    checker: program.checker,
    ...(program.features.length > 0 && { features: [...program.features] }),
    ...(program.flags.length > 0 && { flags: [...program.flags] }),
    shows: outcome.fault,
    origin: handedIn.run.info.subject.kind === "model" ? "model-written" : "agent-written",
  };
  const name = `refutes-${id.replace(/[^\w-]+/g, "-").slice(-100)}`;
  const lock = await lockCheckout(root);
  try {
    const { programs } = await (await openTriggers(root)).of(sample, source.files);
    const known = programs.find((other) => other.text === text)?.file;
    const file = known ?? (await (await prepareProgram(root, { list: "refutations", name, text, entry }))());
    const found = { checker: outcome.checker, fault: outcome.fault, flags };
    return { sample: id, epoch: attempt.epoch, file: join(root, TRIGGERS_FOLDER, file), added: !known, ...found };
  } finally {
    await lock.release();
  }
}

/** Stored results are not trusted, since anyone may have made the run. */
async function findDispute(verifier: Verifier, handedIn: HandedIn, { run, sample, epoch }: RefutationOptions) {
  const isWanted = (attempt: Attempt): boolean =>
    attempt.sampleId === sample && attempt.proof !== undefined && attempt.epoch === (epoch ?? attempt.epoch);
  const misses: string[] = [];
  for (const attempt of handedIn.attempts.filter(isWanted)) {
    const proof = await handedIn.proofOf(attempt);
    const { result, detail, flags } = await checkProof(verifier, proof, await handedIn.twinProofOf(attempt, proof));
    if (result === "shown") return { attempt, proof, flags };
    misses.push(`epoch ${attempt.epoch}: ${detail}`);
  }
  if (misses.length > 0) throw new WorkError(`No proof for "${sample}" shows a fault (${misses.join("; ")}).`);
  throw new InputError(`${run} has no proof for "${sample}"${epoch === undefined ? "" : ` in epoch ${epoch}`}.`);
}
