import type { FunctionDefinition } from "../../../../rust/symbols/functions.ts";
import {
  beside,
  declares,
  isImported,
  isInMacroBody,
  type Mention,
  type Mentions,
} from "../../../../rust/symbols/mentions.ts";
import type { OtherConfigurations } from "../configurations/other-configurations.ts";
import type { ObservedNames } from "../observed-names.ts";
import type { EvidenceFinder } from "./evidence.ts";
import type { Group } from "./groups.ts";

export interface CrateIndex {
  readonly mentions: Mentions;
  readonly evidenceFinder: EvidenceFinder;
  readonly observed: ObservedNames;
  readonly configurations: OtherConfigurations;
}

/** What the compiler's list of uses leaves open about one name. */
interface Doubts {
  readonly name: string;
  /** The tokens with this name that the compiler did not report as a use. */
  readonly unreported: readonly Mention[];
  /** Those of them that the compiler may not have seen. */
  readonly unseen: readonly Mention[];
  readonly unseenFunctions: ReadonlySet<FunctionDefinition>;
  /** Tokens that spell the new name, where no check after the rename would notice a capture. */
  readonly unseenClashes: readonly Mention[];
}

/** Why the functions of one name cannot be renamed at their reported uses alone. */
export class Obstacles {
  readonly #index: CrateIndex;
  readonly #doubts: Doubts;
  readonly #inMacros: readonly Mention[];
  readonly #isAlias: boolean;
  readonly #isModuleOrMacro: boolean;
  readonly #isDeclaredUnseen: boolean;
  readonly #hasOtherMeaning: boolean;

  constructor(index: CrateIndex, doubts: Doubts) {
    const { name, unreported, unseen } = doubts;
    this.#index = index;
    this.#doubts = doubts;
    this.#inMacros = unreported.filter(isInMacroBody);
    this.#isAlias = index.mentions.of(name).some((mention) => beside(mention, -1) === "as");
    this.#isModuleOrMacro = index.mentions.isModuleOrMacro(name);
    this.#isDeclaredUnseen = unseen.some(declares);
    this.#hasOtherMeaning = unreported.some(
      (other) => beside(other, -1) === "fn" || (beside(other, -1) === "." && beside(other, 1) === "("),
    );
  }

  of(group: Group): string | undefined {
    if (group.functions.every((fn) => this.#doubts.unseenFunctions.has(fn))) return "no check covers it";
    return this.#inUses(group) ?? this.#inUnseenCode(group) ?? this.#inMacroBodies(group);
  }

  #inUses({ uses }: Group): string | undefined {
    if (this.#isAlias) return "an import is given the same name";
    for (const use of uses) {
      // `use merge::merge` is the one import that is known to name the function alone.
      if (this.#isModuleOrMacro && isImported(use) && beside(use, -2) !== this.#doubts.name) {
        return "an import of it may also bring in a module or macro";
      }
      const obstacle = this.#index.observed.ofUse(use);
      if (obstacle !== undefined) return obstacle;
    }
    return undefined;
  }

  #inUnseenCode({ functions }: Group): string | undefined {
    const { mentions, evidenceFinder } = this.#index;
    const { unseen, unseenFunctions, unseenClashes } = this.#doubts;
    const mayUse = mentions.mayUseAny(functions);
    if (unseenClashes.some(mayUse)) return "a doctest or unchecked code has the new name already";
    const use = unseen.find(mayUse);
    if (use?.doctest !== undefined) return "a doctest that could not be checked may use it";
    if (use !== undefined) return "code that no check covers may use it";
    const isRival = (other: FunctionDefinition): boolean =>
      other.owner === functions[0].owner && !functions.includes(other);
    const hasRival = this.#isDeclaredUnseen || [...unseenFunctions].some(isRival);
    const isReplaced = hasRival && functions.some((fn) => evidenceFinder.isOptional(fn));
    return isReplaced ? "another configuration may have something else in its place" : undefined;
  }

  #inMacroBodies({ functions, uses }: Group): string | undefined {
    const { owner } = functions[0];
    const dependsOnType = (use: Mention): boolean => isInMacroBody(use) && beside(use, -2) !== owner;
    if (owner !== undefined && this.#hasOtherMeaning && [...uses].some(dependsOnType)) {
      return "a macro may use its name for other types too";
    }
    // The compiler says nothing of a rule that no call picks. `x.name()` is too common there to stand in the way.
    const namesIt = (mention: Mention): boolean =>
      owner === undefined ? beside(mention, 1) === "(" || beside(mention, -1) === "::" : beside(mention, -2) === owner;
    const mayBeUsed = this.#inMacros.filter(namesIt).some(this.#index.mentions.mayUseAny(functions));
    return mayBeUsed ? "a macro rule that is never expanded may use it" : undefined;
  }
}
