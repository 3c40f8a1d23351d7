import type { FunctionDefinition } from "../../rust/symbols/functions.ts";
import {
  beside,
  isImported,
  isShorthand,
  type Mention,
  type Mentions,
  occurrenceOf,
} from "../../rust/symbols/mentions.ts";
import type { Occurrence, RustSymbol } from "../../rust/symbols/symbol.ts";
import { macrosAround } from "../../rust/symbols/token-context.ts";
import type { Coverage, Evidence } from "./coverage.ts";
import type { ObservedNames } from "./observed-names.ts";
import type { Answers, Place } from "./probe.ts";

export interface CrateIndex {
  readonly mentions: Mentions;
  readonly coverage: Coverage;
  readonly observed: ObservedNames;
}

/** Functions that must keep one name: twins for different configurations, or those that one macro token calls. */
interface Group {
  readonly functions: [FunctionDefinition, ...FunctionDefinition[]];
  /** Undefined for a use that is no token of this spelling. */
  readonly uses: Set<Mention | undefined>;
}

export function nameOf({ file, index }: FunctionDefinition): Occurrence {
  return occurrenceOf({ source: file, index });
}

/** Sorts out the tokens of one spelling among the functions that have it. */
export class NameSearch {
  readonly #name: string;
  readonly #functions: readonly FunctionDefinition[];
  readonly #index: CrateIndex;
  readonly #mentions: readonly Mention[];
  /** The tokens that already spell the new name. */
  readonly #namesakes: readonly Mention[];
  /** For each function, and each token that may use or replace one. */
  readonly #evidence = new Map<Mention | FunctionDefinition, Evidence>();

  /** Asks the index for the witnesses that `symbols` will need. `newName` is given if it may be in use already. */
  constructor(name: string, functions: readonly FunctionDefinition[], index: CrateIndex, newName?: string) {
    this.#name = name;
    this.#functions = functions;
    this.#index = index;
    const own = new Set(functions.map((definition) => keyOf(nameOf(definition))));
    this.#mentions = index.mentions.of(name).filter((mention) => !own.has(keyOf(occurrenceOf(mention))));
    const { mentions, coverage } = index;
    for (const fn of functions) this.#evidence.set(fn, coverage.of({ source: fn.file, index: fn.index }));
    for (const mention of this.#mentions) {
      const matters = functions.some((fn) => mentions.mayUse(mention, fn)) || declares(mention);
      if (matters) this.#evidence.set(mention, coverage.of(mention));
    }
    this.#namesakes = newName === undefined ? [] : mentions.of(newName);
    // Nothing checks doctests after the rename.
    for (const mention of this.#namesakes)
      this.#evidence.set(mention, mention.doctest ? undefined : coverage.of(mention));
  }

  symbols(answers: Answers): RustSymbol[] {
    const isUnseen = (subject: Mention | FunctionDefinition): boolean =>
      this.#evidence.has(subject) && !this.#evidence.get(subject)?.every((witness) => answers.seen.has(witness));
    const groups = this.#groups(answers, isUnseen);
    const reported = new Set(groups.flatMap(({ uses }) => [...uses]));
    const others = this.#mentions.filter((mention) => !reported.has(mention));
    const unseen = [...others, ...this.#namesakes].filter(isUnseen);
    const inMacros = others.filter((mention) => this.#evidence.has(mention) && isInMacroBody(mention));
    const unseenFunctions = this.#functions.filter(isUnseen);
    return groups.map((group) => {
      const [first, ...twins] = group.functions;
      const uses = [...group.uses].filter((use) => use !== undefined);
      const obstacle = group.functions.every(isUnseen)
        ? "no check covers it"
        : (this.#obstacleInUses(group, answers) ??
          this.#obstacleInUnseenCode(group, unseen, unseenFunctions) ??
          this.#obstacleInMacros(group, others, inMacros));
      const occurrences = [...twins.map(nameOf), ...uses.map(occurrenceOfUse)].sort(byPlace);
      return { name: this.#name, occurrences: [nameOf(first), ...occurrences], obstacle, isCertain: true };
    });
  }

  #groups(answers: Answers, isUnseen: (definition: FunctionDefinition) => boolean): Group[] {
    const mentionAt = new Map(this.#mentions.map((mention) => [keyOf(occurrenceOf(mention)), mention]));
    const homesWithTwins = new Set(this.#functions.filter(isUnseen).map(({ home }) => home));
    const groups = new Set<Group>();
    const claims = new Map<Mention | string, Group>();
    for (const definition of this.#functions) {
      const uses = (answers.uses.get(definition) ?? []).map((place) => place && mentionAt.get(keyOf(place)));
      const group: Group = { functions: [definition], uses: new Set(uses) };
      const tiesOf = ({ functions, uses }: Group): (Mention | string)[] => [
        ...functions.map(({ home }) => home).filter((home) => homesWithTwins.has(home)),
        ...[...uses].filter((use) => use !== undefined),
      ];
      for (const earlier of new Set(tiesOf(group).flatMap((tie) => claims.get(tie) ?? []))) {
        group.functions.unshift(...earlier.functions);
        for (const use of earlier.uses) group.uses.add(use);
        groups.delete(earlier);
      }
      for (const tie of tiesOf(group)) claims.set(tie, group);
      groups.add(group);
    }
    return [...groups];
  }

  #obstacleInUses({ functions, uses }: Group, answers: Answers): string | undefined {
    const places = functions.flatMap((definition) => answers.uses.get(definition) ?? []);
    if (places.includes(undefined)) return "it is used outside this package";
    const known = [...uses].filter((use) => use !== undefined);
    const imports = known.filter(isImported);
    // The compiler also reports the uses of `b` after `use a as b`. They stay as they are.
    if (uses.has(undefined) && !imports.some((use) => beside(use, 1) === "as")) return "a macro builds its name";
    if (this.#mentions.some((mention) => beside(mention, -1) === "as")) return "an import is given the same name";
    const isShared = this.#index.mentions.isModuleOrMacro(this.#name);
    if (isShared && imports.some((use) => beside(use, -2) !== this.#name)) {
      return "an import of it may also bring in a module or macro";
    }
    for (const use of known) {
      const obstacle = this.#index.observed.ofUse(use);
      if (obstacle !== undefined) return obstacle;
    }
    return undefined;
  }

  #obstacleInUnseenCode(
    { functions }: Group,
    unseen: readonly Mention[],
    unseenFunctions: readonly FunctionDefinition[],
  ): string | undefined {
    const { mentions, coverage } = this.#index;
    const use = unseen.find((mention) => functions.some((definition) => mentions.mayUse(mention, definition)));
    if (use && this.#namesakes.includes(use)) return "a doctest or unchecked code has the new name already";
    if (use?.doctest !== undefined) return "a doctest that could not be checked may use it";
    if (use !== undefined) return "code that no check covers may use it";
    const isRival = (other: FunctionDefinition): boolean =>
      !functions.includes(other) && other.owner === functions[0].owner;
    const hasRival = unseen.some(declares) || unseenFunctions.some(isRival);
    const isReplaced = hasRival && functions.some((definition) => coverage.isOptional(definition));
    return isReplaced ? "another configuration may have something else in its place" : undefined;
  }

  #obstacleInMacros({ functions, uses }: Group, others: readonly Mention[], inMacros: readonly Mention[]) {
    const { owner } = functions[0];
    const dependsOnType = (use: Mention | undefined): boolean =>
      use !== undefined && owner !== undefined && isInMacroBody(use) && beside(use, -2) !== owner;
    const hasOtherMeaning = (other: Mention): boolean =>
      beside(other, -1) === "fn" || (beside(other, -1) === "." && beside(other, 1) === "(");
    if ([...uses].some(dependsOnType) && others.some(hasOtherMeaning))
      return "a macro may use its name for other types too";

    // The compiler says nothing of a rule that no call picks. `x.name()` is too common there to stand in the way.
    const isUse = (mention: Mention, { owner }: FunctionDefinition): boolean =>
      owner === undefined ? beside(mention, 1) === "(" || beside(mention, -1) === "::" : beside(mention, -2) === owner;
    const mayUse = (mention: Mention): boolean =>
      functions.some((definition) => isUse(mention, definition) && this.#index.mentions.mayUse(mention, definition));
    return inMacros.some(mayUse) ? "a macro rule that is never expanded may use it" : undefined;
  }
}

/** Whether it defines or imports something of this name in the crate itself. */
function declares(mention: Mention): boolean {
  if (mention.doctest !== undefined) return false;
  return beside(mention, -1) === "fn" || (beside(mention, 1) !== "::" && isImported(mention));
}

function isInMacroBody({ source, index }: Mention): boolean {
  return macrosAround(source, index).some(({ isDefinition }) => isDefinition);
}

function occurrenceOfUse(use: Mention): Occurrence {
  const occurrence = occurrenceOf(use);
  return isShorthand(use) ? { ...occurrence, shorthandAt: occurrence.span.start } : occurrence;
}

function keyOf(place: NonNullable<Place>): string {
  return `${place.span.end}:${place.file}`;
}

function byPlace(a: Occurrence, b: Occurrence): number {
  return a.file === b.file ? a.span.start - b.span.start : a.file < b.file ? -1 : 1;
}
