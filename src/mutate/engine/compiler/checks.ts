import { readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { codeOf } from "../../../base/errors.ts";
import { isInside } from "../../../base/files.ts";
import { fromByteOffsets } from "../../../cargo/check/byte-offsets.ts";
import { isError, isOverLimit, type Message } from "../../../cargo/check/messages.ts";
import { programUnit, type Unit } from "../../../cargo/check/unit.ts";
import { libraryOf } from "../../../cargo/metadata.ts";
import type { Texts } from "../../../cargo/package-files.ts";
import type { Edition, LintLevel } from "../../../rust/crate.ts";
import { PROGRAM_FILE, type Site } from "../../mutations/mutation.ts";
import { CompiledCode } from "../compiled-code.ts";
import {
  type CheckRequest,
  type CheckResult,
  MirLost,
  type PackageCompiler,
  type Place,
  type UnitMessage,
} from "../package-compiler.ts";
import { settled, type Targets } from "./targets.ts";

/** Compiles texts of one package in its scratch copy, and gives the compiler's messages as places in those texts. */
export class Checks implements PackageCompiler {
  readonly crate: PackageCompiler["crate"];
  readonly targets: Targets;
  readonly compiledCode: CompiledCode;
  readonly #mirFiles: string[] = [];
  readonly #withoutMir = new Map<Unit, string>();

  constructor(targets: Targets) {
    this.targets = targets;
    this.crate = describeCrate(targets);
    this.compiledCode = new CompiledCode(targets.member.folder, targets.session.buildContext.hostOptions);
  }

  async check(request: CheckRequest): Promise<CheckResult> {
    const { texts, units = this.targets.units(), forceWarn = [], withMir, program } = request;
    const { checker, copy } = this.targets.session;
    checker.write(this.targets.member.folder, texts);
    const extra = program === undefined ? undefined : this.#unitFor(program);
    const watched = new Set([...this.targets.units(), extra]);
    const options = { forceWarn: (unit: Unit) => (watched.has(unit) ? forceWarn : []) };
    // What another unit imports is checked whole in any case.
    const imported = new Set(units.flatMap((unit) => checker.upstreamOf(unit)));
    const mir = new Map<Unit, string>();
    const locate = this.#locator(new Map([...texts, [PROGRAM_FILE, program ?? ""]]), extra?.root);

    const messagesOf = async (unit: Unit): Promise<UnitMessage[]> => {
      const mirFile = withMir && unit !== extra && this.hasMir(unit) ? this.#newMirFile() : undefined;
      const namesOnly = request.namesOnly && !imported.has(unit);
      const verdict = await checker.check(unit, { ...options, mirFile, namesOnly });
      const limit = mirFile && verdict.kind === "failed" ? verdict.messages.find(isOverLimit) : undefined;
      if (limit) {
        this.#withoutMir.set(unit, limit.text);
        throw new MirLost(limit.text);
      }
      if (verdict.kind === "passed") this.compiledCode.learn(unit, verdict.files);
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
    const messages = (await settled([...units, ...(extra ? [extra] : [])].map(messagesOf))).flat();
    return { messages, faults: messages.filter(({ unit, level }) => level === "error" && unit !== extra), mir };
  }

  get unitsWithoutMir(): Unit[] {
    return this.targets.units().filter((unit) => this.#withoutMir.has(unit));
  }

  hasMir(unit: Unit): boolean {
    return this.targets.owns(unit) && !this.#withoutMir.has(unit);
  }

  missingMirFor(site: Site): string | undefined {
    // No other unit can see the name of a variable.
    const isLocal = site.rename?.kind === "variable";
    const isNeeded = (unit: Unit): boolean => (isLocal ? this.#reads(unit, site) : this.isAffectedBy(unit, site));
    return [...this.#withoutMir].find(([unit]) => isNeeded(unit))?.[1];
  }

  isAffectedBy(unit: Unit, site: Site): boolean {
    const upstream = this.targets.session.checker.upstreamOf(unit);
    return this.#reads(unit, site) || upstream.some((other) => this.isAffectedBy(other, site));
  }

  dispose(): void {
    for (const file of this.#mirFiles) rmSync(file, { force: true });
  }

  #reads(unit: Unit, { edits }: Site): boolean {
    return edits.some(({ file }) => this.compiledCode.reads(unit, file));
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

function describeCrate(targets: Targets): PackageCompiler["crate"] {
  const { member } = targets;
  const { copy } = targets.session;
  // Cargo passes the manifest's lints, inherited ones too, to every unit of the package.
  const unit = targets.units().find((unit) => targets.owns(unit));
  const levels = (unit?.args ?? []).map((arg) => /^--(allow|warn|deny|forbid)=(\w+)$/.exec(arg) ?? []);
  return {
    // A target may have its own edition, and the forms of an older edition keep their meaning in a newer one.
    edition: Math.min(...member.targets.map(({ edition }) => Number(edition))) as Edition,
    lints: Object.fromEntries(levels.flatMap(([, level, lint]) => (lint ? [[lint, level as LintLevel]] : []))),
    targets: member.targets.map(({ kind, src_path }) => ({
      kind: kind.some((name) => name.endsWith("lib")) ? "lib" : kind.join(),
      root: relative(member.folder, src_path),
    })),
    libraryName: libraryOf(member)?.name.replaceAll("-", "_"),
    readText: (path) => textInside(copy.layout.readable, join(copy.inUserTerms(member.folder), path)),
  };
}

/** Reads the user's file, since the scratch copy has only links in place of files that are not Rust. */
function textInside(readable: readonly string[], path: string): string | undefined {
  try {
    const file = realpathSync(path);
    return readable.some((place) => isInside(place, file)) ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    return codeOf(error) === "ENOENT" ? "" : undefined;
  }
}
