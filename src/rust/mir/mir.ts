import { groupBy } from "../../base/collections.ts";
import { type Body, bodiesOf, normalise } from "./mir-text.ts";

export type Rename = Readonly<{ from: string; to: string }>;

type MirComparison =
  | Readonly<{ same: true }>
  /** `blamed` holds new names. It is empty if nothing ties the difference to a rename. */
  | Readonly<{ same: false; blamed: readonly string[]; detail: string }>;

interface Difference {
  readonly before: Body;
  readonly after: Body;
  /** The first line that differs. */
  readonly line: number;
}

const STRING_OR_WORD = /("(?:[^"\\]|\\.)*"|\p{ID_Continue}+)/u;
const WORD = /\p{ID_Continue}+/gu;

/**
 * Whether two printings of one target's MIR are the same program but for `renames`. A later rename may start from an
 * earlier one's new name. Strings must match exactly, so a name that became text counts as a difference. Paths must be
 * printed in full (`-Ztrim-diagnostic-paths=no`): a trimmed one does not say which of two namesakes it is.
 */
export function compareMir(before: string, after: string, renames: readonly Rename[]): MirComparison {
  const names = new Names(renames);
  const [oldBodies, newBodies] = [bodiesOf(before), bodiesOf(after)];
  if (oldBodies.length !== newBodies.length) {
    return { same: false, blamed: [], detail: `${oldBodies.length} bodies became ${newBodies.length}` };
  }
  const differences = oldBodies.flatMap((was, index): Difference[] => {
    const is = newBodies[index] ?? [];
    const line = (was.length > is.length ? was : is).findIndex((_, at) => !linesMatch(was[at], is[at], names));
    return line < 0 ? [] : [{ before: was, after: is, line }];
  });
  const [first] = differences;
  if (first === undefined) return { same: true };
  const blamed = new Set(differences.flatMap((difference) => blame(difference, names)));
  const [was, is] = [first.before, first.after].map((body) => body[first.line]?.trim() ?? "");
  return { same: false, blamed: [...blamed], detail: `\`${was}\` became \`${is}\`` };
}

class Names {
  readonly #previous: ReadonlyMap<string, string>;
  readonly #successors: ReadonlyMap<string, string[]>;

  constructor(renames: readonly Rename[]) {
    this.#previous = new Map(renames.map(({ from, to }) => [to, from]));
    const newNames = renames.map(({ to }) => to);
    this.#successors = groupBy(newNames, (name) => this.original(name));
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

function linesMatch(before: string | undefined, after: string | undefined, names: Names): boolean {
  if (before === after) return true;
  const was = normalise(before ?? "").split(STRING_OR_WORD);
  const is = normalise(after ?? "").split(STRING_OR_WORD);
  return was.length === is.length && is.every((piece, at) => piece === was[at] || names.original(piece) === was[at]);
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
