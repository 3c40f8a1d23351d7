import { type Body, bodiesOf, normalise } from "./mir-text.ts";

export type Rename = Readonly<{ from: string; to: string }>;

export type MirComparison =
  | Readonly<{ same: true }>
  /** `blamed` holds new names. It is empty if nothing ties the difference to a rename. */
  | Readonly<{ same: false; blamed: readonly string[]; detail: string }>;

interface Difference {
  readonly before: Body;
  readonly after: Body;
  /** The first line that differs. */
  readonly line: number;
}

/** A string, or a path that is not the rest of a longer one. */
const STRING_OR_PATH = /("(?:[^"\\]|\\.)*"|(?:::)?[\p{ID_Continue}]+(?:::[\p{ID_Continue}]+)*)/u;
const WORD = /[\p{ID_Continue}]+/gu;

/**
 * Whether two outputs of `--emit=mir` for one target are the same program but for `renames`. A later rename may start
 * from an earlier one's new name. Strings must match exactly, so a name that became text counts as a difference.
 */
export function compareMir(before: string, after: string, renames: readonly Rename[]): MirComparison {
  const names = new Names(renames);
  const [oldBodies, newBodies] = [bodiesOf(before), bodiesOf(after)];
  if (oldBodies.length !== newBodies.length) {
    return { same: false, blamed: [], detail: `${oldBodies.length} bodies became ${newBodies.length}` };
  }
  const matcher = new LineMatcher(names);
  const differences: Difference[] = [];
  for (const [index, oldBody] of oldBodies.entries()) {
    const difference = matcher.firstDifference(oldBody, newBodies[index] ?? []);
    if (difference) differences.push(difference);
  }
  differences.push(...matcher.inconsistentPaths());

  const [first] = differences;
  if (first === undefined) return { same: true };
  const blamed = new Set(differences.flatMap((difference) => blame(difference, names)));
  const [was, is] = [first.before, first.after].map((body) => body[first.line]?.trim() ?? "");
  return { same: false, blamed: [...blamed], detail: `\`${was}\` became \`${is}\`` };
}

class Names {
  readonly #previous: ReadonlyMap<string, string>;
  readonly #successors = new Map<string, string[]>();

  constructor(renames: readonly Rename[]) {
    this.#previous = new Map(renames.map(({ from, to }) => [to, from]));
    for (const { to } of renames) {
      const original = this.original(to);
      const successors = this.#successors.get(original) ?? [];
      this.#successors.set(original, successors);
      successors.push(to);
    }
  }

  /** The renames that led to `name`, last first. */
  history(name: string): string[] {
    const steps: string[] = [];
    for (let at = name; !steps.includes(at) && this.#previous.has(at); at = this.#previous.get(at) ?? at)
      steps.push(at);
    return steps;
  }

  original(name: string): string {
    return this.#previous.get(this.history(name).at(-1) ?? name) ?? name;
  }

  successors(original: string): readonly string[] {
    return this.#successors.get(original) ?? [];
  }
}

/**
 * Unless told not to, rustc prints a name without its path when no other item has it, so a rename changes how paths
 * are printed. Such a change passes only if the two spellings stand for each other everywhere.
 */
class LineMatcher {
  readonly #names: Names;
  readonly #partners = new Map<string, Set<string>>();
  readonly #trimmed: { keys: readonly string[]; place: Difference }[] = [];

  constructor(names: Names) {
    this.#names = names;
  }

  firstDifference(before: Body, after: Body): Difference | undefined {
    for (let line = 0; line < Math.max(before.length, after.length); line++) {
      if (before[line] === after[line]) continue;
      const place = { before, after, line };
      if (!this.#linesMatch(place)) return place;
    }
    return undefined;
  }

  inconsistentPaths(): Difference[] {
    const hasRivals = (key: string): boolean => (this.#partners.get(key)?.size ?? 0) > 1;
    return this.#trimmed.filter(({ keys }) => keys.some(hasRivals)).map(({ place }) => place);
  }

  #linesMatch(place: Difference): boolean {
    const was = normalise(place.before[place.line] ?? "");
    const is = normalise(place.after[place.line] ?? "");
    if (was === is) return true;
    const [oldPieces, newPieces] = [was.split(STRING_OR_PATH), is.split(STRING_OR_PATH)];
    return (
      oldPieces.length === newPieces.length &&
      oldPieces.every((piece, index) => this.#piecesMatch(piece, newPieces[index] ?? "", place))
    );
  }

  #piecesMatch(was: string, is: string, place: Difference): boolean {
    if (was === is) return true;
    if (is.startsWith('"')) return false;
    const restored = is.replace(WORD, (word) => this.#names.original(word));
    const keys = [`was ${was}`, `is ${is}`] as const;
    this.#pair(keys[0], is);
    this.#pair(keys[1], was);
    if (restored === was) return true;
    if (!was.endsWith(`::${restored}`) && !restored.endsWith(`::${was}`)) return false;
    this.#trimmed.push({ keys, place });
    return true;
  }

  #pair(key: string, partner: string): void {
    this.#partners.set(key, (this.#partners.get(key) ?? new Set<string>()).add(partner));
  }
}

/** The narrowest set of renames that the differing lines point to, or else all those in the body. */
function blame({ before, after, line }: Difference, names: Names): string[] {
  const [lost, gained] = changedLines(before, after, names);
  const [was, is] = [before[line] ?? "", after[line] ?? ""];
  const newNamesIn = (lines: Body): string[] => wordsOf(lines).flatMap((word) => names.history(word));
  const locals = new Set(wordsOf([was, is]).filter((word) => /^_\d+$/.test(word)));
  const declaresLocal = (text: string): boolean => isDebug(text) && wordsOf([text]).some((word) => locals.has(word));
  const calledBefore = [...lost, was].flatMap((text) => /(\w+)(?:::<.*>)?\(/.exec(text)?.[1] ?? []);
  const clues = [
    () => newNamesIn([...gained, is]),
    () => calledBefore.flatMap((name) => names.successors(name)),
    () => newNamesIn(after.filter(declaresLocal)),
    () => newNamesIn(after),
  ];
  for (const clue of clues) {
    const blamed = clue();
    if (blamed.length > 0) return blamed;
  }
  return [];
}

/** The statements that only one side has. One added statement renumbers all later locals and blocks. */
function changedLines(before: Body, after: Body, names: Names): [Body, Body] {
  const shape = (text: string): string =>
    normalise(text)
      .replace(/\b(?:_|bb)\d+\b/g, "_")
      .replace(WORD, (word) => names.original(word));
  const onlyIn = (body: Body, other: Body): Body => {
    const shapes = new Set(other.map(shape));
    return body.slice(1).filter((text) => !shapes.has(shape(text)));
  };
  return [onlyIn(before, after), onlyIn(after, before)];
}

function isDebug(line: string): boolean {
  return line.trimStart().startsWith("debug ");
}

function wordsOf(lines: Body): string[] {
  // A closure's capture of a field is called `variable__field`.
  return lines.flatMap((line) => line.match(WORD) ?? []).flatMap((word) => [word, word.replace(/(?<=.)__.*/, "")]);
}
