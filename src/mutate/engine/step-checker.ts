import { readFileSync, rmSync } from "node:fs";
import type { Unit } from "../../cargo/check/unit.ts";
import type { Texts } from "../../cargo/package-files.ts";
import { compareMir, type Rename } from "../../rust/mir/mir.ts";
import { type Draft, textsOf } from "./draft.ts";
import { MIR_DIFFERS, type MirFiles, type PackageCompiler, type UnitMessage } from "./package-compiler.ts";
import type { Proposal, Step } from "./step.ts";

/** Finds the faults of steps: compiler errors, and for mutations that need a proof, any change of the MIR. */
export class StepChecker {
  readonly #compiler: PackageCompiler;
  #mirByDraft = new WeakMap<Draft, MirFiles>();
  #trustsProbes = true;

  constructor(compiler: PackageCompiler) {
    this.#compiler = compiler;
  }

  /** A probe is a compiler run that a mutation asked for. Using its MIR for the proof saves another run. */
  rememberProbe({ before, mir }: Proposal): void {
    if (mir && this.#trustsProbes) this.#mirByDraft.set(before, mir);
  }

  /** A probe's own edits may have changed its MIR. True if that could explain `faults`, which must then be checked again. */
  forgetProbes(steps: readonly Step[], faults: readonly UnitMessage[]): boolean {
    const reliedOnOne = this.#trustsProbes && steps.some(({ mir }) => mir !== undefined);
    if (!reliedOnOne || !faults.some(({ code }) => code === MIR_DIFFERS)) return false;
    this.#trustsProbes = false;
    this.#mirByDraft = new WeakMap();
    return true;
  }

  faultsAfter(steps: readonly Step[], units: readonly Unit[]): Promise<UnitMessage[]> {
    const last = steps.at(-1) as Step;
    return this.faultsOf(steps.slice(0, -1), last, textsOf(last.after), last.renames, units);
  }

  /** What is wrong with `texts` as the result of `step`, which follows the `earlier` ones. */
  async faultsOf(
    earlier: readonly Step[],
    step: Step | Proposal,
    texts: Texts,
    renames: readonly Rename[],
    units: readonly Unit[],
  ) {
    const compiler = this.#compiler;
    // One proof covers a whole run of steps that need one.
    const run = earlier.slice(earlier.findLastIndex(({ mutation }) => !mutation.proof) + 1);
    const { before } = run[0] ?? step;
    const isChanged = [...texts].some(([path, text]) => before.get(path)?.text !== text);
    if (!step.mutation.proof || !isChanged) return (await compiler.check({ texts, units })).faults;

    const known = this.#mirByDraft.get(before) ?? new Map<Unit, string>();
    const unknown = units.filter((unit) => compiler.hasMir(unit) && !known.has(unit));
    const old = await compiler.check({ texts: textsOf(before), units: unknown, withMir: true });
    const oldMir = new Map([...known, ...old.mir]);
    this.#mirByDraft.set(before, oldMir);
    if (old.faults.length > 0) return old.faults;

    const { faults, mir } = await compiler.check({ texts, units, withMir: true });
    return [...faults, ...mirFaults(oldMir, mir, [...run.flatMap((step) => step.renames), ...renames])];
  }

  /** The index of the first step, from `start` on, after which one of `units` has a fault. */
  async firstBadStep(steps: readonly Step[], start: number, units: readonly Unit[]): Promise<number> {
    const suspects = steps.flatMap(({ applied }, index) => (index >= start && applied > 0 ? index : []));
    let [low, high] = [0, suspects.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((await this.faultsAfter(steps.slice(0, (suspects[middle] ?? 0) + 1), units)).length > 0) high = middle;
      else low = middle + 1;
    }
    return suspects[low] ?? start;
  }
}

/** How the MIR of each unit in `after` differs from that in `before`, beyond `renames`. Deletes the files of `after`. */
function mirFaults(before: MirFiles, after: MirFiles, renames: readonly Rename[]): UnitMessage[] {
  return [...after].flatMap(([unit, file]) => {
    const comparison = compareMir(readFileSync(before.get(unit) ?? "", "utf8"), readFileSync(file, "utf8"), renames);
    rmSync(file);
    if (comparison.same) return [];
    const fault = { unit, level: "error", code: MIR_DIFFERS, message: comparison.detail, places: [] };
    return comparison.blamed.length > 0 ? comparison.blamed.map((blamed) => ({ ...fault, blamed })) : [fault];
  });
}
