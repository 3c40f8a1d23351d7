import type { SourceFile } from "../../rust/crate.ts";
import { linesOf } from "../../text/lines.ts";
import { commentBlocksOf } from "./stripping/paragraphs.ts";
import { testItemsOf } from "./stripping/strip-tests.ts";

/** A sentence of a comment, or the name of an item, a test or a file, that speaks of a memory fault. */
export type FaultTalk = Readonly<{ kind: "comment" | "test" | "name"; text: string; place: string }>;

/** These name a bug wherever they stand. */
const FAULTS = [
  "use after (free|drop|move|return|scope)|uaf|double (free|drop)[a-z]*|(freed?|drop(ped)?) twice",
  "out of bounds?|oob|(buffer|heap|stack) over(flow|run|read)s?|over ?reads?|off by one|past the end",
  "undefined behaviou?r|ub|unsound[a-z]*|soundness|memory (corruption|unsafety|safety)|seg(mentation )?faults?",
  "data races?|race conditions?|type confusion|null (pointer |ptr )?deref[a-z]*|dangling (pointer|ptr|ref)[a-z]*",
  "uninit[a-z]* (read|access)|(panic|exception|unwind) (un)?safety|vulnerab[a-z]+|exploit[a-z]*",
];
/** Ordinary in a name such as `capacity_overflow`, and telling in a comment or a test that one twin lacks. */
const SYMPTOMS = [
  "(over|under)flow[a-z]*|uninit[a-z]*|dangl[a-z]+|mis ?align[a-z]*|unaligned|alias(ed|ing)|out of range",
  "bounds? check[a-z]*|regression|miri|issue \\d+|bugs?|crash[a-z]*|corrupt[a-z]*",
];
const FAULT = anyOf(FAULTS);
const FAULT_OR_SYMPTOM = anyOf([...FAULTS, ...SYMPTOMS]);
const DECLARES = /^(fn|mod|struct|enum|union|trait|type|const|static|let|mut)$/;

export function namesFault(text: string): boolean {
  return FAULT.test(plainWords(text));
}

export function faultTalkIn(files: readonly SourceFile[]): FaultTalk[] {
  return files.flatMap((file) => [...commentsIn(file), ...namesIn(file)]);
}

/** What `talk` says and `other` does not. */
export function onlyIn(talk: readonly FaultTalk[], other: readonly FaultTalk[]): FaultTalk[] {
  const shared = new Set(other.map(({ text }) => text));
  return talk.filter(({ text }) => !shared.has(text));
}

function* commentsIn(file: SourceFile): Generator<FaultTalk> {
  for (const { words, tokens } of commentBlocksOf(file).flat()) {
    // By sentence, so that one which both twins have does not count for its changed neighbour.
    for (const text of words.split(/(?<=[.!?]) /)) {
      if (!FAULT_OR_SYMPTOM.test(plainWords(text))) continue;
      yield { kind: "comment", text, place: placeOf(file, tokens[0]?.start ?? 0) };
    }
  }
}

function* namesIn(file: SourceFile): Generator<FaultTalk> {
  const isTestFile = /(^|\/)tests?(\/|\.rs$)/.test(file.path);
  if ((isTestFile ? FAULT_OR_SYMPTOM : FAULT).test(plainWords(file.path))) {
    yield { kind: isTestFile ? "test" : "name", text: file.path, place: "the list of files" };
  }
  const tests = testItemsOf(file);
  for (const [at, { kind, text, start }] of file.code.entries()) {
    const keyword = file.code[at - 1]?.text ?? "";
    if (kind !== "identifier" || !DECLARES.test(keyword)) continue;
    const isTestItem = () => isTestFile || tests.some((span) => span.start <= start && start < span.end);
    const isTest = /^(fn|mod)$/.test(keyword) && FAULT_OR_SYMPTOM.test(plainWords(text)) && isTestItem();
    if (isTest || namesFault(text)) yield { kind: isTest ? "test" : "name", text, place: placeOf(file, start) };
  }
}

function placeOf({ path, text }: SourceFile, offset: number): string {
  return `${path}:${linesOf(text).lineAt(offset)}`;
}

/** `useAfterFree`, `use_after_free` and "use-after-free" are the same three words. */
function plainWords(text: string): string {
  return text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z\d]+/gi, " ")
    .toLowerCase();
}

function anyOf(alternatives: readonly string[]): RegExp {
  return new RegExp(`\\b(${alternatives.join("|")})\\b`);
}
