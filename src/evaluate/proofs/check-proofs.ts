import pMap from "p-map";
import { causeOf } from "../../base/errors.ts";
import { findRuns } from "../../results/find-runs.ts";
import { writeProofResults } from "../../results/store/proofs.ts";
import type { Attempt } from "../../results/store/record.ts";
import { checkProof, refused } from "../../verify/proofs/check-proof.ts";
import type { ProofResult } from "../../verify/proofs/proof-result.ts";
import { jobsOf, openVerifier, type Verifier, type VerifierOptions } from "../../verify/verifier.ts";
import { HandedIn } from "./handed-in.ts";

export interface ProofsOptions extends VerifierOptions {
  /** Run folders, or folders that hold them. */
  readonly runs: readonly string[];
  /** How many proofs are checked at once. The default is the number of cores, up to 8. */
  readonly jobs?: number;
}

export interface CheckedProof extends ProofResult {
  readonly run: string;
  readonly sample: string;
  readonly epoch: number;
  /** How the sample is labelled. */
  readonly vulnerable: boolean;
  /** It shows a fault in a sample that is labelled fixed. */
  readonly dispute: boolean;
}

export interface ProofsOfRun {
  readonly run: string;
  /** The scored attempts on vulnerable samples, with a proof or without. */
  readonly vulnerable_attempts: number;
  /** Those of them whose proof shows a fault. */
  readonly shown: number;
  readonly shown_without_flags: number;
  readonly disputes: number;
  /** The proofs that no checker could judge. */
  readonly unchecked: number;
}

export interface ProofsReport {
  readonly version: 1;
  readonly runs: readonly ProofsOfRun[];
  readonly proofs: readonly CheckedProof[];
}

/** Runs the proofs that attempts have handed in, and stores the results with each run. No score reads them. */
export async function checkProofs(options: ProofsOptions): Promise<ProofsReport> {
  const jobs = jobsOf(options.jobs);
  const folders = await findRuns(options.runs);
  const [runs, proofs]: [ProofsOfRun[], CheckedProof[]] = [[], []];
  const verifier = await openVerifier(options);
  try {
    for (const folder of folders) {
      const handedIn = await HandedIn.open(folder);
      if (!handedIn.run.info.settings.askProof && handedIn.attempts.length === 0) {
        options.reporter?.warn(`${folder} has no proofs: it was made without --ask-proof.`);
        continue;
      }
      const results = await checkAll(verifier, handedIn, { ...options, jobs });
      await writeProofResults(folder, results).catch((error: unknown) =>
        options.reporter?.warn(`The results are not stored in ${folder}: ${causeOf(error)}.`),
      );
      const own = [...results].map(([attempt, result]) => {
        const vulnerable = handedIn.sampleOf(attempt).labels.isVulnerable;
        const dispute = !vulnerable && result.result === "shown";
        return { run: folder, sample: attempt.sampleId, epoch: attempt.epoch, vulnerable, ...result, dispute };
      });
      runs.push(summaryOf(folder, handedIn, own));
      for (const proof of own) proofs.push(proof);
    }
  } finally {
    await verifier.close();
  }
  return { version: 1, runs, proofs };
}

async function checkAll(verifier: Verifier, handedIn: HandedIn, { reporter, signal, jobs }: ProofsOptions) {
  const { attempts } = handedIn;
  let done = 0;
  const check = async (attempt: Attempt): Promise<ProofResult> => {
    signal?.throwIfAborted();
    if (attempt.proof === undefined) return refused(attempt.proofProblem ?? "");
    const proof = await handedIn.proofOf(attempt);
    return checkProof(verifier, proof, await handedIn.twinProofOf(attempt, proof));
  };
  const counted = async (attempt: Attempt) => {
    const result = await check(attempt);
    reporter?.progress("Running proofs", ++done, attempts.length);
    return [attempt, result] as const;
  };
  // After a failure the others still close their sandboxes, before the space under them is removed.
  const results = await pMap(attempts, counted, { concurrency: jobs, stopOnError: false }).catch(
    ({ errors }: AggregateError) => Promise.reject(errors[0]),
  );
  return new Map(results);
}

function summaryOf(run: string, handedIn: HandedIn, proofs: readonly CheckedProof[]): ProofsOfRun {
  const scored = handedIn.run.attempts.filter(({ stopReason }) => stopReason !== "errored");
  const shown = proofs.filter(({ vulnerable, result }) => vulnerable && result === "shown");
  return {
    run,
    vulnerable_attempts: scored.filter((attempt) => handedIn.sampleOf(attempt).labels.isVulnerable).length,
    shown: shown.length,
    shown_without_flags: shown.filter(({ flags }) => flags.length === 0).length,
    disputes: proofs.filter(({ dispute }) => dispute).length,
    unchecked: proofs.filter(({ result }) => result === "unchecked").length,
  };
}
