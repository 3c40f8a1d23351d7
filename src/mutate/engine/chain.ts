import { seededRandom } from "../../base/random.ts";
import type { Unit } from "../../cargo/check/unit.ts";
import type { Texts } from "../../cargo/package-files.ts";
import type { Rename } from "../../rust/mir/mir.ts";
import type { Mutation } from "../mutations/mutation.ts";
import { Checks, type Finding, MIR_DIFFERS, type MirFiles, MirLost } from "./compiler/checks.ts";
import type { Targets } from "./compiler/targets.ts";
import { CrateView } from "./crate-view.ts";
import { sift, unsteady } from "./culprits.ts";
import { type Draft, firstDraft, textsOf } from "./draft.ts";
import type { Recipe } from "./recipe.ts";
import { apply, type Proposal, propose, renamesOf, type Step, type Veto, without } from "./step.ts";

export type ChainResult = Readonly<{ steps: readonly Step[]; draft: Draft }>;

/** Applies a recipe to a package in its scratch copy. Every target that compiled before compiles with the result. */
export async function runChain(targets: Targets, original: Texts, recipe: Recipe, veto: Veto): Promise<ChainResult> {
  const chain = new Chain(targets, firstDraft(original), recipe, veto);
  try {
    return await chain.run();
  } finally {
    chain.dispose();
  }
}

/**
 * Optimistic: applies mutation after mutation, and checks only at the end of the chain and of each run of mutations
 * that need a proof. A failure is traced to the first step that shows it, and only there are sites dropped.
 */
class Chain {
  readonly #first: Draft;
  readonly #recipe: Recipe;
  readonly #veto: Veto;
  readonly #checks: Checks;
  readonly #view: CrateView;
  #mirByDraft = new WeakMap<Draft, MirFiles>();
  #trustsProbes = true;
  readonly #steps: Step[] = [];
  /** The number of steps after which every check is known to pass. */
  #verified = 0;

  constructor(targets: Targets, first: Draft, recipe: Recipe, veto: Veto) {
    this.#first = first;
    this.#recipe = recipe;
    this.#veto = veto;
    this.#checks = new Checks(targets);
    this.#view = new CrateView(
      targets.member,
      targets.units().find((unit) => targets.owns(unit)),
      targets.session.copy.inUserTerms(targets.member.folder),
      targets.session.copy.layout.readable,
    );
  }

  async run(): Promise<ChainResult> {
    await this.#survey();
    this.#updateCoverage();
    while (this.#verified < this.#recipe.mutations.length) {
      await this.#advance().catch(async (error) => {
        if (!(error instanceof MirLost)) throw error;
        // A plain check may pass the limit too, and each later one would wait for it again.
        if (await this.#checks.targets.dropBroken(this.#checks.unitsWithoutMir)) this.#updateCoverage();
        this.#rewind();
      });
    }
    return { steps: this.#steps, draft: this.#draftAfter(this.#steps.length) };
  }

  dispose(): void {
    this.#view.dispose();
    this.#checks.dispose();
  }

  /** Goes on to the next checkpoint, and verifies the steps so far or mends one. */
  async #advance(): Promise<void> {
    const { targets } = this.#checks;
    while (!this.#isAtCheckpoint()) await this.#extend();
    // Trees are large, and the next step, if there is one, needs new ones anyway.
    this.#view.dispose();
    const faults = await this.#faultsAfter(this.#steps.length, targets.units());
    const failing = unitsOf(faults);
    if (failing.length === 0) {
      this.#verified = this.#steps.length;
      if (this.#updateCoverage()) this.#rewind();
    } else if (await targets.dropBroken(failing)) {
      this.#updateCoverage();
      this.#rewind();
    } else if (!this.#distrustProbes(faults)) await this.#repair(await this.#firstBadStep(failing), failing);
  }

  /** Checks the doubtful targets unmutated, which is cheaper than finding out at the end and starting again. */
  async #survey(): Promise<void> {
    const { targets } = this.#checks;
    const { faults } = await this.#checks.run({ texts: textsOf(this.#first), units: targets.doubtful() });
    if (await targets.dropBroken(unitsOf(faults))) await this.#survey();
  }

  #debug(message: string): void {
    const { session, member } = this.#checks.targets;
    session.buildContext.reporter?.debug(`${member.name}: ${message}`);
  }

  #draftAfter(count: number): Draft {
    return this.#steps[count - 1]?.after ?? this.#first;
  }

  #needsProof(index: number): boolean {
    return this.#recipe.mutations[index]?.proof !== undefined;
  }

  #isAtCheckpoint(): boolean {
    const count = this.#steps.length;
    const endsProof = this.#needsProof(count - 1) && !this.#needsProof(count);
    return count === this.#recipe.mutations.length || (count > this.#verified && endsProof);
  }

  async #extend(): Promise<void> {
    const proposal = await this.#propose(this.#steps.length);
    if (proposal.mir && this.#trustsProbes) this.#mirByDraft.set(proposal.before, proposal.mir);
    this.#steps.push(apply(proposal));
  }

  async #propose(index: number): Promise<Proposal> {
    // Lets finished compilers be replaced, and a signal be heard, between two steps.
    await new Promise(setImmediate);
    this.#checks.targets.session.buildContext.signal?.throwIfAborted();
    const { mutations, seed, firstStep } = this.#recipe;
    const mutation = mutations[index] as Mutation;
    const before = this.#draftAfter(index);
    const random = seededRandom(seed, firstStep + index, mutation.name);
    return propose(mutation, before, { crate: this.#view.of(before), checks: this.#checks, random, veto: this.#veto });
  }

  #updateCoverage(): boolean {
    const { coverage, targets } = this.#checks;
    coverage.guess(this.#view.of(this.#first), targets.units());
    return coverage.settle(targets.units(), this.#first.keys());
  }

  /** A probe's MIR may differ by the probe's own doing. Before a site is blamed, the true MIR takes its place. */
  #distrustProbes(faults: readonly Finding[]): boolean {
    const reliedOnOne = this.#trustsProbes && this.#steps.some(({ mir }) => mir !== undefined);
    if (!reliedOnOne || !faults.some(({ code }) => code === MIR_DIFFERS)) return false;
    this.#trustsProbes = false;
    this.#mirByDraft = new WeakMap();
    return true;
  }

  /** Forgets the steps that were based on a wrong idea of what is checked. */
  #rewind(): void {
    const index = this.#steps.findIndex(({ dependsOnChecks }) => dependsOnChecks);
    if (index < 0) return;
    this.#debug(`the checks cover other code than guessed; starting again at ${this.#steps[index]?.mutation.name}`);
    this.#steps.length = index;
    this.#verified = 0;
  }

  #faultsAfter(count: number, units: readonly Unit[]): Promise<readonly Finding[]> {
    return this.#faultsOf(count - 1, textsOf(this.#draftAfter(count)), this.#steps[count - 1]?.renames ?? [], units);
  }

  /** What is wrong with `texts` as the result of the step at `index`. */
  async #faultsOf(index: number, texts: Texts, renames: readonly Rename[], units: readonly Unit[]) {
    let start = index;
    while (this.#needsProof(start - 1)) start--;
    const before = this.#draftAfter(start);
    const isChanged = [...texts].some(([path, text]) => before.get(path)?.text !== text);
    if (!this.#needsProof(index) || !isChanged) return (await this.#checks.run({ texts, units })).faults;

    const known = this.#mirByDraft.get(before) ?? new Map<Unit, string>();
    const unknown = units.filter((unit) => this.#checks.hasMir(unit) && !known.has(unit));
    const earlier = await this.#checks.run({ texts: textsOf(before), units: unknown, withMir: true });
    const mir = new Map([...known, ...earlier.mir]);
    this.#mirByDraft.set(before, mir);
    if (earlier.faults.length > 0) return earlier.faults;

    const later = await this.#checks.run({ texts, units, withMir: true });
    const allRenames = [...this.#steps.slice(start, index).flatMap((step) => step.renames), ...renames];
    return [...later.faults, ...this.#checks.mirFaults(mir, later.mir, allRenames)];
  }

  async #firstBadStep(units: readonly Unit[]): Promise<number> {
    const suspects = this.#steps.flatMap(({ applied }, index) => (index >= this.#verified && applied > 0 ? index : []));
    let [low, high] = [0, suspects.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((await this.#faultsAfter((suspects[middle] ?? 0) + 1, units)).length > 0) high = middle;
      else low = middle + 1;
    }
    return suspects[low] ?? this.#verified;
  }

  async #repair(index: number, units: readonly Unit[]): Promise<void> {
    const step = this.#steps[index];
    const proposal = step?.sites ? { ...step, sites: step.sites } : await this.#propose(index);
    const dropped = await sift(
      proposal.before,
      proposal.sites,
      (sites, rendering) => this.#faultsOf(index, textsOf(proposal.before, rendering), renamesOf(sites), units),
      ({ unit }, site) => this.#checks.isAffectedBy(unit, site),
    );
    if (dropped.size === 0) throw unsteady();
    this.#debug(`${proposal.mutation.name} loses ${dropped.size} of ${proposal.sites.length} sites`);
    this.#steps.splice(index, this.#steps.length, apply({ ...without(proposal, dropped), dependsOnChecks: true }));
  }
}

function unitsOf(faults: readonly Finding[]): Unit[] {
  return [...new Set(faults.map(({ unit }) => unit))];
}
