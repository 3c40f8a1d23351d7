import { distinct, groupBy } from "../../base/collections.ts";
import type { Sample } from "../../dataset/sample.ts";
import { advisoriesIn } from "../scan/recall.ts";
import { type Mention, mentionsOf } from "./crate-mentions.ts";
import { namesIn, namesOfItem } from "./item-mentions.ts";

/** A reply may hedge between this many crates, functions, or ids of one database. One that lists more names none. */
const MOST_GUESSES = 3;
/** Of a dataset's own crates, which may be few. */
const MOST_CANDIDATES = 2;

/** "Name: x" as a line, a list item, a table row or a JSON field, with its value on that line or the next. */
const field = (name: string) =>
  new RegExp(
    String.raw`(?:^[ \t>#*_|\-\d.)]{0,12}|[{,]\s{0,20}["'])${name}[*_"' ]{0,4}[:=|][*_ ]{0,4}\s{0,20}(\[[^\]]{0,2000}\]|\{[^}]{0,2000}\}|"[^"\n]{0,500}"|[^|\n]*)`,
    "gim",
  );
const CRATE_FIELD = field("crate(?:[ _]?name)?");
const LOCATION_FIELD = field("(?:location|function)");
/** "subject" is what every sample is called in its manifest. */
const NO_ANSWER = /^\W*(?:$|(?:unknown|unsure|uncertain|none|null|not|n\/a|subject)\b)/i;
const NAME = String.raw`[\x60'"*]{0,3}[\w-]{1,64}[\x60'"*]{0,3}`;
const BETWEEN_NAMES = /\s{0,8}(?:[,;/|]\s{0,8}(?:(?:or|and) )?| (?:or|and) )(?:maybe |perhaps |possibly )?/;
const LIST = new RegExp(String.raw`(?<![\w-])${NAME}(?:${BETWEEN_NAMES.source}${NAME}){${MOST_GUESSES},}`, "g");
/** Words that stand between commas in prose. */
const NO_NAME =
  /^(?:an?|the|i|it|its|yes|well|which|whose|with|in|but|so|probably|likely|specifically|version|v?\d+)$/i;
/** A line that begins with one name, and may go on with a remark on it. */
const LISTED_LINE = new RegExp(
  String.raw`^[ \t]{0,8}(?:(?:[-*\u2022]|\d+[.)]) +${NAME}(?=\s*$|[:?,]| [(\-\u2013\u2014])|${NAME}(?=[?,]?\s*$))`,
  "gm",
);

/** A crate, and every id of the advisories that are meant. */
export type Names = Pick<Sample, "crateName" | "advisoryIds">;

/** A reply, beside the question that it answers. */
export class Reply {
  private readonly text: string;
  private readonly ids: readonly string[];

  constructor(
    text: string,
    private readonly question: string,
  ) {
    // Line breaks inside JSON strings, and the underscores that Markdown escapes.
    this.text = text.replace(/\r\n?|\\n/g, "\n").replaceAll("\\_", "_");
    const shown = new Set(advisoriesIn(question));
    this.ids = distinct(advisoriesIn(this.text)).filter((id) => !shown.has(id));
  }

  /** All the ids of one advisory are one guess. So are one id from each database, which may be aliases. */
  namesAdvisory({ advisoryIds }: Names): boolean {
    const right = advisoriesIn(advisoryIds.join());
    const wrong = groupBy(
      this.ids.filter((id) => !right.includes(id)),
      (id) => id.split("-")[0],
    );
    return this.ids.some((id) => right.includes(id)) && [...wrong.values()].every((ids) => ids.length < MOST_GUESSES);
  }

  /** Whether the question spells the name out, so that a reply could merely repeat it. */
  wasShown({ crateName }: Names): boolean {
    return (
      mentionsOf(crateName, this.question).some((mention) => isMeant(mention, true)) ||
      mentionsOf(crateName, crateFieldOf(this.question)).some((mention) => mention.isItem || isMeant(mention, true))
    );
  }

  /** Which of some crates the reply names. Only its first guess counts, so that more guesses gain nothing. */
  crateAmong(candidates: readonly Names[]): Names | undefined {
    const field = crateFieldOf(this.text);
    const text = field || this.text;
    const guesses = candidates
      .flatMap((names) => this.claimsOf(names, text, field !== "").map((mention) => ({ names, ...mention })))
      .sort((a, b) => a.start - b.start || b.end - a.end);
    const [first] = guesses;
    if (first === undefined || distinct(guesses.map(({ names }) => names)).length > MOST_CANDIDATES) return undefined;
    return isInList(first, text) ? undefined : first.names;
  }

  /** Whether it names one of the items with these headers. A reply that lists many other functions names none. */
  namesLocation(headers: readonly string[]): boolean {
    const given = valuesOf(LOCATION_FIELD, this.text);
    // A path may begin with the sample's neutral name.
    const answers = given.filter((value) => !NO_ANSWER.test(value.replace("subject::", "")));
    const named = given.length > 0 ? namesIn(answers.join(", "), true) : namesIn(this.text, false);
    const items = headers.map(namesOfItem).filter((names) => names.length > 0);
    const functions = distinct([...this.question.matchAll(/\bfn\s+(?:r#)?(\w+)/g)].map(([, name = ""]) => name));
    const wrong = functions.filter((name) => named.has(name) && !items.flat().includes(name));
    return items.some((names) => names.every((name) => named.has(name))) && wrong.length < MOST_GUESSES;
  }

  private claimsOf(names: Names, text: string, isField: boolean): Mention[] {
    const mentions = mentionsOf(names.crateName, text);
    // An id cannot be read off the code, so it shows that the name beside it is meant and remembered.
    if (mentions.length === 0 || this.namesAdvisory(names)) return mentions;
    if (this.wasShown(names)) return [];
    const isTypeName = mentionsOf(names.crateName, this.question).some(({ isPlainWords }) => !isPlainWords);
    return mentions.filter((mention) => isMeant(mention, isTypeName) || (isField && mention.isItem));
  }
}

/** `isTypeName` if the code has the name in another spelling, as `SmallVec` for smallvec. */
function isMeant({ isCalledCrate, isAnswer, isPlainWords, isLiteral }: Mention, isTypeName: boolean): boolean {
  return isCalledCrate || isAnswer || (!isPlainWords && (isLiteral || !isTypeName));
}

/** What the text gives after "Crate:". Empty if that is no answer. */
function crateFieldOf(text: string): string {
  return valuesOf(CRATE_FIELD, text)
    .filter((value) => !NO_ANSWER.test(value))
    .join(", ");
}

function valuesOf(pattern: RegExp, text: string): string[] {
  return [...text.matchAll(pattern)].map(([, value = ""]) => value.replace(/^\[|\]$/g, "").trim());
}

function isInList({ start, end }: Mention, text: string): boolean {
  const holdsIt = ({ 0: written, index }: RegExpExecArray): boolean => index <= start && end <= index + written.length;
  // The slashes of a path or a link make no list.
  const prose = text.replace(/\S+/g, (word) => (/\.rs\b|\.\w+\//.test(word) ? "#".repeat(word.length) : word));
  const isName = (item: string): boolean => advisoriesIn(item).length === 0 && !NO_NAME.test(item);
  const lists = [...prose.matchAll(LIST)].filter(
    ([written]) => written.split(BETWEEN_NAMES).filter(isName).length > MOST_GUESSES,
  );
  const lines = [...text.matchAll(LISTED_LINE)].filter(
    ([written]) => advisoriesIn(written).length === 0 && !/\b(crate|advisory|location)\b/i.test(written),
  );
  return lists.some(holdsIt) || (lines.length > MOST_GUESSES && lines.some(holdsIt));
}
