import type { FunctionDefinition } from "../../../../rust/symbols/functions.ts";
import {
  beside,
  declares,
  isImported,
  isShorthand,
  type Mention,
  occurrenceOf,
} from "../../../../rust/symbols/mentions.ts";
import type { Occurrence, RustSymbol } from "../../../../rust/symbols/symbol.ts";
import type { Evidence } from "./evidence.ts";
import { type Group, groupNamesakes } from "./groups.ts";
import { type CrateIndex, Obstacles } from "./obstacles.ts";
import type { Answers, Place } from "./probe.ts";

export function nameOf({ file, index }: FunctionDefinition): Occurrence {
  return occurrenceOf({ source: file, index });
}

/** Decides for each token with a given name which of the functions of that name it means. */
export class NameSearch {
  readonly #name: string;
  readonly #functions: readonly FunctionDefinition[];
  readonly #index: CrateIndex;
  /** By their place, without the names of `#functions` themselves. */
  readonly #mentions: Map<string, Mention>;
  /** The tokens that already spell the new name. */
  readonly #clashes: readonly Mention[];
  /** For each function, and each token that may use or replace one. */
  readonly #evidence = new Map<Mention | FunctionDefinition, Evidence>();

  /** Asks the index for the evidence that `symbols` will need. `newName` is given if it may be in use already. */
  constructor(name: string, functions: readonly FunctionDefinition[], index: CrateIndex, newName?: string) {
    const { mentions, evidenceFinder } = index;
    this.#name = name;
    this.#functions = functions;
    this.#index = index;
    this.#mentions = new Map(mentions.of(name).map((mention) => [keyOf(occurrenceOf(mention)), mention]));
    this.#clashes = newName === undefined ? [] : mentions.of(newName);
    for (const fn of functions) {
      this.#mentions.delete(keyOf(nameOf(fn)));
      this.#evidence.set(fn, evidenceFinder.of({ source: fn.file, index: fn.index }));
    }
    const mayUse = mentions.mayUseAny(functions);
    for (const mention of this.#mentions.values()) {
      if (mayUse(mention) || declares(mention)) this.#evidence.set(mention, evidenceFinder.of(mention));
    }
    // Nothing checks doctests after the rename.
    for (const clash of this.#clashes) this.#evidence.set(clash, clash.doctest ? undefined : evidenceFinder.of(clash));
  }

  symbols(answers: Answers): RustSymbol[] {
    const isUnseen = (subject: Mention | FunctionDefinition): boolean =>
      this.#evidence.has(subject) && !this.#evidence.get(subject)?.every((witness) => answers.seen.has(witness));
    const placesOf = (fn: FunctionDefinition): readonly Place[] => answers.uses.get(fn) ?? [];
    const usesOf = (fn: FunctionDefinition): Mention[] => placesOf(fn).flatMap((place) => this.#at(place) ?? []);
    const unseenFunctions = this.#functions.filter(isUnseen);
    const groups = groupNamesakes(this.#functions, usesOf, new Set(unseenFunctions.map(({ home }) => home)));

    const reported = new Set(groups.flatMap(({ uses }) => [...uses]));
    const unreported = [...this.#mentions.values()].filter((mention) => !reported.has(mention));
    const obstacles = new Obstacles(this.#index, {
      name: this.#name,
      unreported,
      unseen: unreported.filter(isUnseen),
      unseenFunctions: new Set(unseenFunctions),
      unseenClashes: this.#clashes.filter(isUnseen),
    });
    const elsewhere = this.#index.configurations.obstaclesAmong(groups, this.#index.mentions);
    return groups.map((group) => ({
      name: this.#name,
      occurrences: occurrencesOf(group),
      obstacle:
        this.#obstacleInPlaces(group, group.functions.flatMap(placesOf)) ?? obstacles.of(group) ?? elsewhere(group),
      isCertain: true,
    }));
  }

  #at(place: Place): Mention | undefined {
    return place && this.#mentions.get(keyOf(place));
  }

  /** The compiler may report a use at a place that holds no token which we can rename. */
  #obstacleInPlaces({ uses }: Group, places: readonly Place[]): string | undefined {
    if (places.includes(undefined)) return "it is used outside this package";
    if (places.every((place) => this.#at(place))) return undefined;
    // The compiler also reports the uses of `b` after `use a as b`. They stay as they are.
    return [...uses].some((use) => beside(use, 1) === "as" && isImported(use)) ? undefined : "a macro builds its name";
  }
}

function occurrencesOf({ functions: [first, ...alternatives], uses }: Group): RustSymbol["occurrences"] {
  const others = [...alternatives.map(nameOf), ...[...uses].map(occurrenceOfUse)];
  // The order of the compiler's reports is not ours to rely on.
  return [nameOf(first), ...others.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))];
}

function occurrenceOfUse(use: Mention): Occurrence {
  const occurrence = occurrenceOf(use);
  return isShorthand(use) ? { ...occurrence, shorthandAt: occurrence.span.start } : occurrence;
}

function keyOf(place: NonNullable<Place>): string {
  return `${place.span.end}:${place.file}`;
}
