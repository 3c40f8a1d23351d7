import { PROBE_PREFIX } from "../../../../rust/mir/mir-text.ts";
import type { Doctest } from "../../../../rust/symbols/docs/doctests.ts";
import type { FunctionDefinition } from "../../../../rust/symbols/functions.ts";
import { plainName } from "../../../../rust/symbols/symbol.ts";
import { childOfType, field, spanOf } from "../../../../rust/syntax/nodes.ts";
import { type Token, tokensIn } from "../../../../rust/syntax/tokens.ts";
import type { Edit, Span } from "../../../../text/edit.ts";
import { type Diagnostic, type MutationContext, PROGRAM_FILE } from "../../mutation.ts";
import { DoctestProgram } from "./doctest-program.ts";
import type { Witness } from "./evidence.ts";

interface Questions {
  readonly functions: readonly FunctionDefinition[];
  readonly witnesses: readonly Witness[];
  readonly doctests: readonly Doctest[];
}

/** Undefined for a use outside the package. */
export type Place = Readonly<{ file: string; span: Span }> | undefined;

export interface Answers {
  readonly uses: ReadonlyMap<FunctionDefinition, readonly Place[]>;
  /** The witnesses and doctests that the compiler checked. */
  readonly seen: ReadonlySet<Witness | Doctest>;
}

const NOTE = new RegExp(`: ${PROBE_PREFIX}(function|witness|doctest)(\\d+)$`);
const MAX_RUNS = 3;

/** Marks the functions as deprecated in a scratch copy, so that the compiler points out each use. */
export async function probe({ crate, compiler }: MutationContext, questions: Questions): Promise<Answers> {
  // Where both go to one offset, the witness must not come between a function and its mark.
  const edits = [...questions.witnesses.map(witnessEdit), ...questions.functions.flatMap(markingEdits)];
  const numbers = new Map(questions.doctests.map((doctest, number) => [doctest, number]));
  const witnessOf = (doctest: Doctest): string => witnessItems(`doctest${numbers.get(doctest)}`);
  let doctests = questions.doctests;
  for (let run = 1; ; run++) {
    const program =
      doctests.length > 0 && crate.libraryName ? new DoctestProgram(doctests, crate.libraryName, witnessOf) : undefined;
    const diagnostics = await compiler.diagnose(edits, ["deprecated"], program?.source);
    const broken = brokenDoctests(diagnostics, program);
    const answers = read(diagnostics, questions, program, broken);
    doctests = doctests.filter((doctest) => !broken.has(doctest));
    // One bad import stops the compiler before it has read any doctest.
    const wasStopped = broken.size > 0 && doctests.length > 0 && !doctests.some((doctest) => answers.seen.has(doctest));
    if (!wasStopped || run === MAX_RUNS) return answers;
  }
}

function deprecation(tag: string): string {
  return `#[deprecated(note = "${PROBE_PREFIX}${tag}")]`;
}

/** A deprecated type and a use of it. They draw a warning if they are compiled, and add nothing to the MIR. */
function witnessItems(tag: string): string {
  return `${deprecation(tag)} type _Probe${tag} = (); type _ProbeUse${tag} = _Probe${tag}; `;
}

function witnessEdit({ file, offset }: Witness, number: number): Edit {
  return { file, span: { start: offset, end: offset }, parts: [witnessItems(`witness${number}`)] };
}

/** None of these edits adds or removes a line. */
function markingEdits(definition: FunctionDefinition, number: number): Edit[] {
  const { file, node, attributes } = definition;
  const { start, end } = spanOf(node);
  const tag = `function${number}`;
  const earlier = attributes.find(({ name }) => name === "deprecated")?.span ?? { start, end: start };
  const lineEnds = file.text.slice(earlier.start, earlier.end).replace(/[^\n]/g, "");
  const marking = { file: file.path, span: earlier, parts: [`${deprecation(tag)} ${lineEnds}`] };
  const copy = copyOf(definition, `${PROBE_PREFIX}${tag}`);
  return copy.length === 0 ? [marking] : [marking, { file: file.path, span: { start: end, end }, parts: copy }];
}

/** The compiler is silent about a deprecated function's use of itself. It is not about the same use in a copy. */
function copyOf({ file, node, name, index, attributes }: FunctionDefinition, copyName: string): Edit["parts"] {
  const body = tokensIn(file.code, spanOf(field(node, "body")));
  const isOwnName = (token: Token): boolean => token.kind === "identifier" && plainName(token.text) === name;
  const cannotRepeat = ({ text }: Token): boolean => ["impl", "no_mangle", "macro_export"].includes(text);
  if (!body.some(isOwnName) || body.some(cannotRepeat)) return [];
  const kept = new Set(attributes.filter(({ name }) => name !== "deprecated").map(({ span }) => span));
  const rest = { start: childOfType(node, "visibility_modifier")?.endIndex ?? node.startIndex, end: node.endIndex };
  return [...kept, rest]
    .flatMap((span) => tokensIn(file.code, span))
    .flatMap((token) => {
      if (token === file.code[index]) return ` ${copyName}`;
      const { kind, start, end, text } = token;
      // In a string, `n` is valid wherever a line break is, after a backslash too.
      return kind === "identifier" ? [" ", { start, end }] : ` ${text.replace(/\r?\n/g, "n")}`;
    });
}

function brokenDoctests(diagnostics: readonly Diagnostic[], program: DoctestProgram | undefined): Set<Doctest> {
  // A lint that the manifest denies has a name for its code, and leaves the doctest checked.
  const errors = diagnostics.filter(({ level, code }) => level === "error" && /^(?:E\d+)?$/.test(code ?? ""));
  const places = errors.flatMap(({ places }) => places).filter(({ file }) => file === PROGRAM_FILE);
  return new Set(places.flatMap(({ span }) => program?.locate(span)?.doctest ?? []));
}

function read(
  diagnostics: readonly Diagnostic[],
  questions: Questions,
  program: DoctestProgram | undefined,
  broken: ReadonlySet<Doctest>,
): Answers {
  const uses = new Map(questions.functions.map((definition): [FunctionDefinition, Place[]] => [definition, []]));
  const seen = new Set<Witness | Doctest>();
  for (const { code, message, places } of diagnostics) {
    const [, kind, digits] = (code === "deprecated" && NOTE.exec(message)) || [];
    const number = Number(digits);
    const definition = kind === "function" ? questions.functions[number] : undefined;
    const [place] = places;
    const inDoctest = place?.file === PROGRAM_FILE ? program?.locate(place.span) : undefined;
    // The items inside a function inherit its note.
    if (definition && message.includes(`${definition.name}\`: `)) {
      uses.get(definition)?.push(inDoctest ? { file: inDoctest.doctest.file, span: inDoctest.span } : place);
    }
    const subject = kind === "witness" ? questions.witnesses[number] : kind === "doctest" && questions.doctests[number];
    if (subject) seen.add(subject);
  }
  for (const doctest of broken) seen.delete(doctest);
  return { uses, seen };
}
