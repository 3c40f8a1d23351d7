import { join } from "node:path";
import { z } from "zod";
import { exists, writeJsonAtomic } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { checkFormatVersion, checkShape, readUserJson } from "../../base/user-files.ts";
import { type ProofResult, proofResultSchema } from "../../verify/proofs/proof-result.ts";
import { PROOFS_FILE, slotName } from "./layout.ts";
import type { Attempt } from "./record.ts";
import { ownFile } from "./stored-files.ts";

const FORMAT = "mizan-proofs";
const VERSION = 1;
const MAX_BYTES = 256 * 2 ** 20;

const versionSchema = z.looseObject({ format: z.literal(FORMAT), version: z.int().positive() });
const fileSchema = z.object({
  proofs: z.array(proofResultSchema.extend({ sample: z.string(), epoch: z.int(), digest: z.string() })),
});

/** An errored attempt will be made again, so what it left is not looked at. */
export function hasProof({ stopReason, proof, proofProblem }: Attempt): boolean {
  return stopReason !== "errored" && (proof ?? proofProblem) !== undefined;
}

/** A result holds for the program that was run, and not for one that took its place. */
function digestOfProof({ proof, proofProblem }: Attempt): string {
  return digestOf(proof ?? "", proofProblem ?? "").slice(0, 32);
}

export async function writeProofResults(folder: string, results: ReadonlyMap<Attempt, ProofResult>): Promise<void> {
  const proofs = [...results].map(([attempt, result]) => ({
    sample: attempt.sampleId,
    epoch: attempt.epoch,
    digest: digestOfProof(attempt),
    ...result,
  }));
  await writeJsonAtomic(join(folder, PROOFS_FILE), { format: FORMAT, version: VERSION, proofs });
}

/** Gives a function that finds what `mizan proofs` last stored for an attempt. */
export async function readProofResults(folder: string): Promise<(attempt: Attempt) => ProofResult | undefined> {
  if (!(await exists(join(folder, PROOFS_FILE)))) return () => undefined;
  const path = await ownFile(folder, PROOFS_FILE);
  const json = await readUserJson(path, versionSchema, MAX_BYTES);
  checkFormatVersion(json.version, VERSION, path);
  const { proofs } = checkShape(json, fileSchema, path);
  const results = new Map(
    proofs.map(({ sample, epoch, digest, ...result }) => [slotName({ sampleId: sample, epoch }) + digest, result]),
  );
  return (attempt) => results.get(slotName(attempt) + digestOfProof(attempt));
}
