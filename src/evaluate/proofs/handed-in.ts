import { stat } from "node:fs/promises";
import { InputError } from "../../base/errors.ts";
import type { Pack, Sample } from "../../dataset/sample.ts";
import { hasProof } from "../../results/store/proofs.ts";
import { openOwnPack, readRun } from "../../results/store/read-run.ts";
import type { Attempt, Run } from "../../results/store/record.ts";
import type { Proof, TwinProof } from "../../verify/proofs/check-proof.ts";
import { respelled } from "../../verify/proofs/proof-text.ts";
import { SUBJECT } from "../../verify/subject-crate.ts";
import { anonymisedTask } from "../task/anonymise/anonymised-task.ts";

/** The proofs that the attempts of a run have handed in. */
export class HandedIn {
  private readonly samples: ReadonlyMap<string, Sample>;

  private constructor(
    readonly run: Run,
    private readonly pack: Pack,
  ) {
    this.samples = new Map(pack.samples.map((sample) => [sample.id, sample]));
  }

  static async open(folder: string): Promise<HandedIn> {
    const isLog = (await stat(folder).catch(() => undefined))?.isFile();
    const run = isLog ? undefined : await readRun(folder);
    const pack = run && (await openOwnPack(folder, run));
    if (run === undefined || pack === undefined) throw new InputError(`${folder} holds no sources to run a proof on.`);
    return new HandedIn(run, pack);
  }

  get attempts(): Attempt[] {
    return this.run.attempts.filter(hasProof);
  }

  sampleOf({ sampleId }: Attempt): Sample {
    return this.samples.get(sampleId) as Sample;
  }

  /** On the crate as the agent saw it. */
  async proofOf(attempt: Attempt): Promise<Proof> {
    return { ...(await this.crateOf(this.sampleOf(attempt))), text: attempt.proof ?? "" };
  }

  /** On the twin as an agent would see it. Undefined if the run's dataset has no twin. */
  async twinProofOf(attempt: Attempt, { libraryName }: Proof): Promise<TwinProof | undefined> {
    const { id, vulnId, level, labels } = this.sampleOf(attempt);
    const twin = this.pack.samples.find(
      (other) => other.vulnId === vulnId && other.level === level && other.labels.isVulnerable !== labels.isVulnerable,
    );
    if (twin === undefined) return undefined;
    const [own, theirs] = [await this.originalNames(id), await this.originalNames(twin.id)];
    const newNames = new Map([...theirs].map(([name, original]) => [original, name]));
    // A name that our sample has kept may be the standard library's as well, so only the others are changed.
    const text = respelled(attempt.proof ?? "", (name) => {
      const original = own.get(name);
      return original === undefined ? name : (newNames.get(original) ?? original);
    });
    return { ...(await this.crateOf(twin)), libraryName, text, sample: twin.id };
  }

  /** The program in the names that the sample had before it was mutated and anonymised. */
  async originalTextOf(attempt: Attempt): Promise<string> {
    const task = anonymisedTask(await this.pack.readSource(attempt.sampleId));
    const [shown, mutated] = [new Map(task.originalNames), await this.originalNames(attempt.sampleId)];
    return respelled(attempt.proof ?? "", (name) => {
      const packed = shown.get(name) ?? shown.get(`${name}::`)?.slice(0, -2);
      return name === task.packageNames[0] ? name : (mutated.get(packed ?? name) ?? packed ?? name);
    });
  }

  private async originalNames(sampleId: string): Promise<Map<string, string>> {
    return new Map(Object.entries((await this.pack.readProvenance(sampleId))?.originalNames ?? {}));
  }

  private async crateOf({ id, level }: Sample): Promise<Omit<Proof, "text">> {
    const { files, dependencyFiles, packageNames } = anonymisedTask(await this.pack.readSource(id));
    const support = dependencyFiles.map((file) => ({ ...file, path: `deps/${file.path}` }));
    return { source: { crateFolder: "workspace", files, support }, libraryName: packageNames[0] ?? SUBJECT, level };
  }
}
