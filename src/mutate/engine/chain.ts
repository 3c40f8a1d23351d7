import { distinct } from "../../base/collections.ts";
import { WorkError } from "../../base/errors.ts";
import { seededRandom } from "../../base/random.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import type { Unit } from "../../cargo/check/unit.ts";
import type { Texts } from "../../cargo/package-files.ts";
import { resolveMutations } from "../mutations/lookup.ts";
import type { Mutation } from "../mutations/mutation.ts";
import { CrateView } from "./crate-view.ts";
import { findCulprits } from "./culprits.ts";
import { type Draft, firstDraft, textsOf } from "./draft.ts";
import { type Guard, refusedSites, refusedStep, rewriteAfter } from "./guard.ts";
import { MirLost, type PackageCompiler, type UnitMessage } from "./package-compiler.ts";
import { propose } from "./propose.ts";
import type { Recipe } from "./recipe.ts";
import { type Restrictions, type RestrictionTest, restrictionTest } from "./restrictions.ts";
import { apply, type Proposal, renamesOf, type Step, without } from "./step.ts";
import { StepChecker } from "./step-checker.ts";
import { resultOf, type StepResult } from "./step-report.ts";

/** The input and the result are plain data, apart from the guard and a user's own mutations in the recipe. */
type ChainInput = Readonly<{ name: string; sources: Texts; recipe: Recipe; restrictions: Restrictions; guard?: Guard }>;
export type ChainResult = Readonly<{ steps: readonly StepResult[]; draft: Draft }>;

const DENIES_LINT_GROUP = /\b(?:deny|forbid)\s*\([^()]*\b(?:warnings|unused|future_incompatible|rust_20\d\d_\w+)\b/;

/** How often a chain drops sites for its guard and goes on, before the sample fails. */
const MAX_REFUSALS = 4;

/** The steps so far. After the first `verified` of them every check is known to pass. */
type Progress = Readonly<{ steps: readonly Step[]; verified: number }>;

/**
 * Applies one mutation after another. Every target that compiled before compiles with the result.
 *
 * Compiling is slow, so it happens only at checkpoints: the end of the chain, and the end of each run of mutations that
 * need a MIR proof. Each round goes on to the next checkpoint, and `#review` decides where the next round starts.
 */
export class Chain {
  readonly #input: ChainInput;
  readonly #compiler: PackageCompiler;
  readonly #work: WorkOptions;
  readonly #mutations: readonly Mutation[];
  readonly #first: Draft;
  readonly #whyRestricted: RestrictionTest;
  readonly #view: CrateView;
  readonly #checker: StepChecker;

  constructor(input: ChainInput, compiler: PackageCompiler, work: WorkOptions) {
    this.#input = input;
    this.#compiler = compiler;
    this.#work = work;
    this.#mutations = resolveMutations(input.recipe.mutations);
    this.#first = firstDraft(input.sources);
    this.#whyRestricted = restrictionTest(input.restrictions, [...input.sources.keys()]);
    this.#view = new CrateView(compiler.crate);
    this.#checker = new StepChecker(compiler);
  }

  async run(): Promise<ChainResult> {
    let progress: Progress = { steps: [], verified: 0 };
    try {
      await this.#dropDoubtfulTargets();
      this.#updateCompiledCode();
      for (let refusals = 0; progress.verified < this.#mutations.length; ) {
        progress = await this.#round(progress);
        const { guard } = this.#input;
        if (guard === undefined || progress.verified < this.#mutations.length) continue;
        const reason = await guard(rewriteAfter(progress.steps));
        if (reason === undefined) break;
        if (++refusals > MAX_REFUSALS) throw new WorkError(`mutating it ${reason}`);
        progress = await this.#withoutRefused(progress, guard);
      }
    } finally {
      this.#view.dispose();
    }
    return { steps: progress.steps.map(resultOf), draft: progress.steps.at(-1)?.after ?? this.#first };
  }

  async #round(progress: Progress): Promise<Progress> {
    try {
      return await this.#review(await this.#toCheckpoint(progress));
    } catch (error) {
      if (!(error instanceof MirLost)) throw error;
      // A plain check may pass the limit too, and each later one would wait for it again.
      await this.#dropBroken(this.#compiler.unitsWithoutMir);
      return this.#rewound(progress);
    }
  }

  async #toCheckpoint({ steps: earlier, verified }: Progress): Promise<Progress> {
    const steps = [...earlier];
    const endsProof = () => steps.at(-1)?.mutation.proof && !this.#mutations[steps.length]?.proof;
    while (steps.length < this.#mutations.length && !(steps.length > verified && endsProof())) {
      const proposal = await this.#propose(steps);
      this.#checker.rememberProbe(proposal);
      steps.push(apply(proposal));
    }
    // Syntax trees are large, and the next step, if there is one, needs new ones anyway.
    this.#view.dispose();
    return { steps, verified };
  }

  /** Compiles the result of the steps. Sites are blamed for a fault only when nothing else explains it. */
  async #review(progress: Progress): Promise<Progress> {
    const { steps } = progress;
    const faults = await this.#checker.faultsAfter(steps, this.#compiler.targets.units());
    const failing = unitsOf(faults);
    if (failing.length === 0) {
      const passed = { steps, verified: steps.length };
      return this.#updateCompiledCode() ? this.#rewound(passed) : passed;
    }
    if (await this.#dropBroken(failing)) return this.#rewound(progress);
    if (this.#checker.forgetProbes(steps, faults)) return progress;
    return this.#withoutCulprits(progress, failing);
  }

  /** What the step after `steps` wants to do. */
  async #propose(steps: readonly Step[]): Promise<Proposal> {
    // Lets finished compilers be replaced, and a signal be heard, between two steps.
    await new Promise(setImmediate);
    this.#work.signal?.throwIfAborted();
    const { seed, firstStep } = this.#input.recipe;
    const mutation = this.#mutations[steps.length] as Mutation;
    const before = steps.at(-1)?.after ?? this.#first;
    const random = seededRandom(seed, firstStep + steps.length, mutation.name);
    return propose(mutation, before, { crate: this.#view.of(before), random }, this.#compiler, this.#whyRestricted);
  }

  /** Ends the steps at the first one that breaks `units`, and takes the sites at fault out of that step. */
  async #withoutCulprits({ steps, verified }: Progress, units: readonly Unit[]): Promise<Progress> {
    const index = await this.#checker.firstBadStep(steps, verified, units);
    const [earlier, step] = [steps.slice(0, index), steps[index]];
    const proposal = step?.sites ? { ...step, sites: step.sites } : await this.#propose(earlier);
    const culprits = await findCulprits(
      proposal.before,
      proposal.sites,
      (sites, edited) =>
        this.#checker.faultsOf(earlier, proposal, textsOf(proposal.before, edited), renamesOf(sites), units),
      ({ unit }, site) => this.#compiler.isAffectedBy(unit, site),
    );
    this.#debug(`${proposal.mutation.name} loses ${culprits.size} of ${proposal.sites.length} sites`);
    return { steps: [...earlier, apply({ ...without(proposal, culprits), dependsOnChecks: true })], verified };
  }

  /** Ends the steps at one that the guard refuses, and takes the sites at fault out of that step. */
  async #withoutRefused({ steps }: Progress, guard: Guard): Promise<Progress> {
    const index = await refusedStep(steps, guard);
    const [earlier, found] = [steps.slice(0, index), steps[index]];
    const step = found?.sites ? found : apply({ ...(await this.#propose(earlier)), dependsOnChecks: true });
    const rest = without({ ...step, sites: step.sites ?? [] }, await refusedSites(earlier, step, guard));
    return { steps: [...earlier, apply(rest)], verified: 0 };
  }

  /** Forgets the steps whose sites were chosen with a wrong idea of which code is checked. */
  #rewound(progress: Progress): Progress {
    const index = progress.steps.findIndex(({ dependsOnChecks }) => dependsOnChecks);
    if (index < 0) return progress;
    this.#debug(`the checks cover other code than guessed; starting again at ${this.#mutations[index]?.name}`);
    return { steps: progress.steps.slice(0, index), verified: 0 };
  }

  /**
   * Checks the doubtful targets unmutated, which is cheaper than finding out at the end and starting again. Nearly all
   * that fail lack a crate or a name, or deny a lint that a newer compiler has added. `#review` finds the others.
   */
  async #dropDoubtfulTargets(): Promise<void> {
    const { targets } = this.#compiler;
    const texts = this.#input.sources;
    const namesOnly = ![...texts.values()].some((text) => DENIES_LINT_GROUP.test(text));
    const { faults } = await this.#compiler.check({ texts, units: targets.doubtful(), namesOnly });
    if (await targets.dropBroken(unitsOf(faults))) await this.#dropDoubtfulTargets();
  }

  async #dropBroken(failing: readonly Unit[]): Promise<boolean> {
    const hasDropped = await this.#compiler.targets.dropBroken(failing);
    if (hasDropped) this.#updateCompiledCode();
    return hasDropped;
  }

  /** True if the checks turn out to compile other code than was assumed. */
  #updateCompiledCode(): boolean {
    const { compiledCode, targets } = this.#compiler;
    return compiledCode.update(this.#view.of(this.#first), targets.units());
  }

  #debug(message: string): void {
    this.#work.reporter?.debug(`${this.#input.name}: ${message}`);
  }
}

function unitsOf(faults: readonly UnitMessage[]): Unit[] {
  return distinct(faults.map(({ unit }) => unit));
}
