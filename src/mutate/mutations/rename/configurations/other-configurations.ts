import { posix } from "node:path";
import type { Crate, SourceFile } from "../../../../rust/crate.ts";
import { implies, optionsOf } from "../../../../rust/symbols/conditions.ts";
import type { FunctionDefinition } from "../../../../rust/symbols/functions.ts";
import { type Import, importsAt, itemNamesOf } from "../../../../rust/symbols/item-names.ts";
import type { MacroRules } from "../../../../rust/symbols/macros/macro-rules.ts";
import { openersAround } from "../../../../rust/symbols/macros/token-context.ts";
import { beside, isImported, type Mention, type Mentions } from "../../../../rust/symbols/mentions.ts";
import { plainName } from "../../../../rust/symbols/symbol.ts";
import { parentOf } from "../../../../rust/syntax/nodes.ts";
import type { Group } from "../functions/groups.ts";
import { Presence } from "./presence.ts";
import { type Declaration, declarationsUnder, switchedNames } from "./switches.ts";

const DEREF = /\bDeref\s+for\s+(?:\w+::)*(\w+)/g;

/**
 * The compiler says what a name means in the configurations that are checked. In another, such as a release build,
 * the same token may mean something else. This finds the functions of which that may be so.
 */
export class OtherConfigurations {
  readonly #crate: Crate;
  readonly #presence: Presence;
  readonly #declarations: readonly Declaration[];
  readonly #switched: ReadonlyMap<string, readonly Declaration[]>;
  readonly #globs: readonly Declaration[];
  /** The types that implement `Deref`. */
  readonly #derefs: ReadonlySet<string>;

  constructor(crate: Crate, macros: MacroRules) {
    this.#crate = crate;
    this.#presence = new Presence(crate, macros);
    this.#declarations = crate.files.flatMap((file) =>
      this.#presence.gatesOf(file).flatMap((gate) => declarationsUnder(file, gate)),
    );
    this.#globs = this.#declarations.filter(({ name }) => name === "*");
    this.#derefs = new Set(crate.files.flatMap(({ text }) => [...text.matchAll(DEREF)].map(([, type = ""]) => type)));
    this.#switched = switchedNames(crate, this.#declarations);
  }

  /** `groups` are all that have one name. */
  obstaclesAmong(groups: readonly Group[], mentions: Mentions): (group: Group) => string | undefined {
    const replaceable = groups.filter((group) => this.#isUsedWhereAbsent(group));
    return (group) => {
      if (replaceable.includes(group)) return "where its `cfg` is off, a use of it may mean something else";
      const { functions } = group;
      const mayUse = mentions.mayUseAny(functions);
      if (replaceable.some(({ uses }) => [...uses].some(mayUse))) return "it may stand in for a function under `cfg`";
      const tokens = mentions.of(functions[0].name);
      if (this.#mayBeOutranked(group, groups)) return "a function under `cfg` may take its place";
      if (this.#competesWithTrait(group, tokens)) return "a trait's method under `cfg` may take its place";
      // What means something else here may mean this function there.
      const possible = () => [...group.uses, ...tokens.filter(mayUse)];
      if (this.#mayBeHidden(functions, possible)) return "a variable or import under `cfg` has the same name";
      return this.#isSwitched(group, possible) ? "`cfg` chooses between its type or module and another" : undefined;
    };
  }

  /** Whether a nearer function or glob import, or a method of a type that derefs to its own, may hide it. */
  #mayBeOutranked(group: Group, groups: readonly Group[]): boolean {
    const [{ name, owner }] = group.functions;
    const rivals = groups
      .flatMap((other) => (other === group ? [] : other.functions))
      .filter((rival) => (owner === undefined ? !rival.owner : rival.owner && this.#derefs.has(rival.owner)));
    const hasRival = owner === undefined && this.#globs.length > 0 && this.#hasRival(name, group.functions.length);
    const globs = (hasRival ? this.#globs : [])
      .map(({ file, gate }) => ({ file, index: gate.first }))
      .filter(({ file, index }) => isInBlock(file, index));
    return [...rivals, ...globs].some(({ file, index }) => {
      const [scope] = openersAround(file, index);
      const isNear = (use: Mention): boolean => {
        if (owner !== undefined) return beside(use, -1) === ".";
        if (beside(use, -1) === "::")
          return !isInBlock(file, index) && modulesAround(file, index).includes(beside(use, -2));
        return use.source === file && (scope === undefined || [...openersAround(file, use.index)].includes(scope));
      };
      // Where the rival is always there, the compiler has already passed it over.
      const condition = this.#presence.at(file, index);
      const mayMeet = (use: Mention): boolean => !implies(this.#presence.of(use), { kind: "not", parts: [condition] });
      if (optionsOf(condition).length === 0) return false;
      return this.#presence.hasUseOutside(
        [...group.uses].filter((use) => isNear(use) && mayMeet(use)),
        condition,
      );
    });
  }

  /** A trait's method wins over an inherent one if it takes `self` by value, or is found before a `Deref`. */
  #competesWithTrait({ functions }: Group, tokens: readonly Mention[]): boolean {
    if (!functions[0].takesSelf) return false;
    const definitions = tokens.filter((token) => !token.doctest && beside(token, -1) === "fn");
    return definitions.some((definition) => {
      const { source, index } = definition;
      const [open = 0] = openersAround(source, index);
      const condition = this.#presence.at(source, index);
      if (optionsOf(condition).length === 0) return false;
      const start = source.code.findLastIndex(({ text }, at) => at < open && (text === "impl" || text === "trait"));
      const header = source.code.slice(start, open).map(({ text }) => text);
      const isOfTrait = header[0] === "trait" || header.includes("for");
      const comesFirst =
        ["self", "mut"].includes(beside(definition, 2)) || header.some((word) => this.#derefs.has(word));
      const calls = tokens.filter((token) => beside(token, -1) === "." && beside(token, 1) === "(");
      return isOfTrait && comesFirst && this.#presence.hasUseOutside(calls, condition);
    });
  }

  #mayBeHidden(functions: Group["functions"], possibleUses: () => readonly Mention[]): boolean {
    const [{ name, owner }] = functions;
    if (owner !== undefined) return false;
    return this.#declarations.some(({ kind, name: declared, file, gate }) => {
      if (declared !== name) return false;
      if (kind === "value") return true;
      if (kind === "variable") return possibleUses().some(({ source }) => source === file);
      if (kind !== "import" || !this.#hasRival(name, functions.length)) return false;
      const others = possibleUses().filter((use) => !isAtHome(use, functions) || use.source === file);
      return this.#presence.hasUseOutside(others, this.#presence.at(file, gate.first));
    });
  }

  /** Where the function is configured out, its name may find a glob import, the prelude or another method. */
  #isUsedWhereAbsent({ functions, uses }: Group): boolean {
    const [{ name, owner }] = functions;
    const parts = functions.map(({ file, index }) => this.#presence.at(file, index));
    // Definitions under several `cfg`s are trusted to cover all cases: for `unix` and `windows` that cannot be shown.
    if (functions.length > 1 && !(owner === undefined && this.#hasRival(name, functions.length))) {
      if (!parts.flatMap(optionsOf).includes("debug_assertions")) return false;
    }
    return this.#presence.hasUseOutside(uses, { kind: "any", parts });
  }

  #isSwitched({ functions, uses }: Group, possibleUses: () => readonly Mention[]): boolean {
    const [{ name, owner }] = functions;
    const imports = [...uses].filter((use) => !use.doctest && isImported(use));
    const modules = new Set([
      ...functions.flatMap(({ file, index }) => modulesAround(file, index)),
      ...imports.flatMap(({ source, index }) => modulesAround(source, index)),
    ]);
    const named = [owner ?? "", ...modules].flatMap((word) => this.#switched.get(word) ?? []);
    const globs = this.#globs;
    const hasRival = (): boolean =>
      owner === undefined
        ? this.#hasRival(name, functions.length) || possibleUses().some((use) => !uses.has(use) && !use.doctest)
        : itemNamesOf(this.#crate).hasRivalType(owner) || globs.some((glob) => this.#isForeign(glob));
    const ownGlobs = globs.filter(({ targets }) => targets.some((target) => modules.has(target)));
    const switches = ownGlobs.length > 0 && hasRival() ? [...named, ...ownGlobs] : named;
    const outside = (switches.length > 0 ? possibleUses() : []).filter((use) => !isAtHome(use, functions));
    return switches.some(({ file, gate }) =>
      this.#presence.hasUseOutside(outside, this.#presence.at(file, gate.first)),
    );
  }

  #hasRival(name: string, known: number): boolean {
    return itemNamesOf(this.#crate).mayHaveRivalFunction(name, known);
  }

  #isForeign({ file, gate }: Declaration): boolean {
    const isForeign = (use: Import): boolean =>
      itemNamesOf(this.#crate).isForeign(use) && !/^(?:prelude|v1)$/.test(use.target);
    return importsAt(file.code, gate.first).some(isForeign);
  }
}

function isInBlock(file: SourceFile, index: number): boolean {
  const [open] = openersAround(file, index);
  return open !== undefined && file.code[open - 2]?.text !== "mod";
}

/** The names of the inline modules around a token, and those that the path of its file suggests. */
function modulesAround(file: SourceFile, index: number): string[] {
  const inline = [...openersAround(file, index)].filter((open) => file.code[open - 2]?.text === "mod");
  const folders = posix.join(posix.dirname(file.path), posix.parse(file.path).name).split("/").slice(1);
  return [...inline.map((open) => plainName(file.code[open - 1]?.text ?? "")), ...folders];
}

/** Whether a use finds the function without any path, from inside the `impl` or module that holds it. */
function isAtHome(use: Mention, functions: readonly FunctionDefinition[]): boolean {
  const before = beside(use, -1);
  return functions.some(({ file, node, owner }) => {
    const [home, start] = [parentOf(node), use.source.code[use.index]?.start ?? 0];
    if (file !== use.source || !home || start < home.startIndex || start >= home.endIndex) return false;
    if (owner === undefined) return before !== "::";
    return (before === "." && beside(use, -2) === "self") || (before === "::" && beside(use, -2) === "Self");
  });
}
