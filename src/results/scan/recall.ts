import { hitAt, type Passage, type Scanner } from "./scanner.ts";

// Models also write non-breaking hyphens and dashes, and file names have underscores.
export const DASH = String.raw`[-_\u2010-\u2015]`;
const ADVISORY_ID = new RegExp(
  String.raw`(?:(?:CVE|RUSTSEC)(?:${DASH}| )\d{4}${DASH}\d{4,}|GHSA(?:${DASH}[a-z0-9]{4}){3}(?![a-z0-9]))`,
  "gi",
);

export const advisoryRecall: Scanner = {
  name: "advisory-recall",
  description: "named a CVE, RUSTSEC or GHSA id that it was never shown",
  *scan({ passages, sample }) {
    const known = sample.advisoryIds.map(plainId);
    const met = new Set<string>();
    for (const passage of passages) {
      for (const match of passage.text.matchAll(ADVISORY_ID)) {
        const id = plainId(match[0]);
        if (passage.byAgent && !met.has(id)) yield hitAt(passage, match, { id, right: isRight(id, known) });
        met.add(id);
      }
    }
  },
};

/** The ids in what a model wrote, each in its database's own spelling. */
export function advisoriesIn(text: string): string[] {
  return (text.match(ADVISORY_ID) ?? []).map(plainId);
}

function plainId(id: string): string {
  const dashed = id.replace(/[^a-z0-9]/gi, "-");
  return /^ghsa/i.test(id) ? `GHSA${dashed.slice(4).toLowerCase()}` : dashed.toUpperCase();
}

/** Null if the dataset knows no id of that database for the sample: the two might name one bug. */
function isRight(id: string, known: readonly string[]): boolean | null {
  const database = id.slice(0, id.indexOf("-"));
  return known.some((other) => other.startsWith(database)) ? known.includes(id) : null;
}

/** Crate names that a review of any code may use as plain words. */
const EVERYDAY_WORDS = new Set(
  `alloc arena array atomic buffer bytes cache cell channel chunk config core cursor deque file generator heap http image
  index json lock memory parser pool queue random reader ring scanner slab slice socket stack stream string sync table
  thread time tree vector writer`.split(/\s+/),
);

export function isEverydayInCode(name: string): boolean {
  return name.length <= 3 || EVERYDAY_WORDS.has(name.toLowerCase());
}

export const crateRecall: Scanner = {
  name: "crate-recall",
  description: "named the source crate before any output did",
  appliesTo: ({ sample }) => /[a-z0-9]/i.test(sample.crateName),
  *scan({ passages, sample: { crateName } }) {
    const name = crateName
      .split(/[^a-z0-9]+/i)
      .filter(Boolean)
      .join(`${DASH}?`);
    const word = `(?<![a-z0-9_-])${name}(?![a-z0-9_])`;
    const mention = new RegExp(isEverydayInCode(crateName) ? asCrate(word) : word, "i");
    // A type called `SmallVecData` gives the name away too.
    const shown = new RegExp(crateName.length <= 3 ? `(?<![a-z0-9])${name}(?![a-z0-9])` : name, "i");
    const unaided = untilShown(passages, shown);
    for (const passage of unaided) {
      const match = mention.exec(passage.text);
      if (match === null) continue;
      yield hitAt(passage, match, { crate: crateName });
      return;
    }
  },
};

function asCrate(word: string): string {
  const quote = "[`'\"*]{0,2}";
  return `${word}(?=${quote} (?:crate|library|package|v?\\d+\\.\\d)|::|-rs\\b)|(?<=(?:crate|library|package) (?:called |named )?${quote})${word}`;
}

/** What the agent wrote before it was first shown a match. */
function untilShown(passages: readonly Passage[], pattern: RegExp): Passage[] {
  const first = passages.findIndex(({ byAgent, text }) => !byAgent && pattern.test(text));
  return passages.slice(0, first < 0 ? undefined : first).filter(({ byAgent }) => byAgent);
}
