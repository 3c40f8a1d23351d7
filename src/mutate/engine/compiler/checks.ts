import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { WorkError } from "../../../base/errors.ts";
import { fromByteOffsets } from "../../../cargo/check/byte-offsets.ts";
import { isError, isOverLimit, type Message } from "../../../cargo/check/messages.ts";
import { programUnit, type Unit } from "../../../cargo/check/unit.ts";
import type { Texts } from "../../../cargo/package-files.ts";
import { compareMir, type Rename } from "../../../rust/mir/mir.ts";
import type { Span } from "../../../text/edit.ts";
import { PROGRAM_FILE, type Site } from "../../mutations/mutation.ts";
import { Coverage } from "../compiled-code.ts";
import { settled, type Targets } from "./targets.ts";

/** A span of a file of the crate, in the text that was checked. */
export type Place = Readonly<{ file: string; span: Span; isPrimary: boolean; fromMacro: boolean }>;

export interface Finding {
  readonly unit: Unit;
  readonly level: string;
  readonly code: string | undefined;
  readonly message: string;
  readonly places: readonly Place[];
  /** The new name that a difference in MIR points to. */
  readonly blamed?: string;
}

/** The files that hold the MIR of some units. */
export type MirFiles = ReadonlyMap<Unit, string>;

export interface CheckRequest {
  readonly texts: Texts;
  /** All that count, if left out. */
  readonly units?: readonly Unit[];
  readonly forceWarn?: readonly string[];
  readonly withMir?: boolean;
  /** The source of one more integration test. Its findings are not faults. */
  readonly program?: string;
}

export type CheckResult = Readonly<{ findings: Finding[]; faults: Finding[]; mir: MirFiles }>;

export const MIR_DIFFERS = "mir-differs";

/** The MIR of a unit turned out to be beyond the limits, so the sites that were chosen before that must be chosen again. */
export class MirLost extends WorkError {}

/** Compiles drafts of one package, and says what the compiler found in terms of their texts. */
export class Checks {
  readonly targets: Targets;
  readonly coverage: Coverage;
  readonly #mirFiles: string[] = [];
  /** The units that only get a plain check, because a dump of their MIR passed a limit. */
  readonly #withoutMir = new Map<Unit, string>();

  constructor(targets: Targets) {
    this.targets = targets;
    this.coverage = new Coverage(targets.member.folder, targets.session.buildContext.hostOptions);
  }

  async run({
    texts,
    units = this.targets.units(),
    forceWarn = [],
    withMir,
    program,
  }: CheckRequest): Promise<CheckResult> {
    const { checker, copy } = this.targets.session;
    checker.write(this.targets.member.folder, texts);
    const extra = program === undefined ? undefined : this.#unitFor(program);
    const watched = new Set([...this.targets.units(), extra]);
    const options = { forceWarn: (unit: Unit) => (watched.has(unit) ? forceWarn : []) };
    const mir = new Map<Unit, string>();
    const locate = this.#locator(new Map([...texts, [PROGRAM_FILE, program ?? ""]]), extra?.root);

    const findingsOf = async (unit: Unit): Promise<Finding[]> => {
      const mirFile = withMir && unit !== extra && this.hasMir(unit) ? this.#newMirFile() : undefined;
      const verdict = await checker.check(unit, { ...options, mirFile });
      const limit = mirFile && verdict.kind === "failed" ? verdict.messages.find(isOverLimit) : undefined;
      if (limit) {
        this.#withoutMir.set(unit, limit.text);
        throw new MirLost(limit.text);
      }
      if (verdict.kind === "passed") this.coverage.learn(unit, verdict.files);
      if (verdict.kind === "passed" && mirFile) mir.set(unit, mirFile);
      if (verdict.kind === "blocked" && units.includes(verdict.by)) return [];
      return verdict.messages.map((message) => ({
        unit,
        level: isError(message) ? "error" : message.level,
        code: message.code,
        message: copy.withoutBuildPaths(message.text).replaceAll(`${this.targets.member.folder}/`, ""),
        places: locate(message),
      }));
    };
    const findings = (await settled([...units, ...(extra ? [extra] : [])].map(findingsOf))).flat();
    return { findings, faults: findings.filter(({ unit, level }) => level === "error" && unit !== extra), mir };
  }

  get unitsWithoutMir(): Unit[] {
    return this.targets.units().filter((unit) => this.#withoutMir.has(unit));
  }

  hasMir(unit: Unit): boolean {
    return this.targets.owns(unit) && !this.#withoutMir.has(unit);
  }

  /** Why the MIR cannot vouch for `site`, if it cannot. No other target can see a site that `isLocal`. */
  missingMirFor(site: Site, isLocal: boolean): string | undefined {
    const isNeeded = (unit: Unit): boolean => (isLocal ? this.#reads(unit, site) : this.isAffectedBy(unit, site));
    return [...this.#withoutMir].find(([unit]) => isNeeded(unit))?.[1];
  }

  /** Whether `site` edits a file of `unit`, or of a unit that it imports. */
  isAffectedBy(unit: Unit, site: Site): boolean {
    const upstream = this.targets.session.checker.upstreamOf(unit);
    return this.#reads(unit, site) || upstream.some((other) => this.isAffectedBy(other, site));
  }

  /** How the MIR of each unit in `after` differs from that in `before`, beyond `renames`. */
  mirFaults(before: MirFiles, after: MirFiles, renames: readonly Rename[]): Finding[] {
    return [...after].flatMap(([unit, file]) => {
      const comparison = compareMir(readFileSync(before.get(unit) ?? "", "utf8"), readFileSync(file, "utf8"), renames);
      rmSync(file);
      if (comparison.same) return [];
      const fault = { unit, level: "error", code: MIR_DIFFERS, message: comparison.detail, places: [] };
      return comparison.blamed.length > 0 ? comparison.blamed.map((blamed) => ({ ...fault, blamed })) : [fault];
    });
  }

  dispose(): void {
    for (const file of this.#mirFiles) rmSync(file, { force: true });
  }

  #reads(unit: Unit, { edits }: Site): boolean {
    return edits.some(({ file }) => this.coverage.reads(unit, file));
  }

  #newMirFile(): string {
    const file = this.targets.session.checker.newFile("mir");
    this.#mirFiles.push(file);
    return file;
  }

  #unitFor(program: string): Unit | undefined {
    const { checker, copy } = this.targets.session;
    const own = this.targets.units().filter((unit) => this.targets.owns(unit));
    // The most arguments means the most features.
    const [library] = own.filter(({ kind }) => kind === "library").sort((a, b) => b.args.length - a.args.length);
    if (library === undefined) return undefined;
    const root = checker.newFile("rs");
    writeFileSync(root, program);
    return programUnit(root, library, [...copy.units.values()]);
  }

  #locator(texts: Texts, programRoot: string | undefined): (message: Message) => Place[] {
    const converters = new Map<string, (byteOffset: number) => number>();
    return ({ spans }) =>
      spans.flatMap(({ path, start, end, isPrimary, fromMacro }) => {
        const file = path === programRoot ? PROGRAM_FILE : relative(this.targets.member.folder, path);
        const text = texts.get(file);
        if (text === undefined) return [];
        const convert = converters.get(file) ?? fromByteOffsets(text);
        converters.set(file, convert);
        return { file, span: { start: convert(start), end: convert(end) }, isPrimary, fromMacro };
      });
  }
}
