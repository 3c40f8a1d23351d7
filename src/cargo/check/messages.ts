import { resolve } from "node:path";

/** Offsets are in bytes of the file on disk, whose `path` is absolute. */
interface MessageSpan {
  readonly path: string;
  readonly line: number;
  readonly start: number;
  readonly end: number;
  readonly isPrimary: boolean;
  readonly fromMacro: boolean;
}

/** One diagnostic of rustc. Primary spans come first, then the others, then the macro calls that led to them. */
export interface Message {
  readonly level: string;
  readonly code: string | undefined;
  readonly text: string;
  readonly spans: readonly MessageSpan[];
}

interface RawSpan {
  file_name: string;
  line_start: number;
  byte_start: number;
  byte_end: number;
  is_primary: boolean;
  expansion: { span: RawSpan } | null;
}

interface RawMessage {
  $message_type?: string;
  level: string;
  message: string;
  code: { code: string } | null;
  spans: RawSpan[];
}

const TALLY = /^(aborting due to|\d+ warnings? emitted)/;

/** Reads what `rustc --error-format=json` printed while it ran in `cwd`. */
export function parseMessages(stderr: string, cwd: string): Message[] {
  return stderr.split("\n").flatMap((line) => {
    const raw = rawMessageIn(line);
    if (raw === undefined || raw.level === "failure-note" || TALLY.test(raw.message)) return [];
    const own = raw.spans.toSorted((a, b) => Number(b.is_primary) - Number(a.is_primary));
    const spans = [...own, ...own.flatMap(callsBehind)].map((span) => ({
      path: resolve(cwd, span.file_name),
      line: span.line_start,
      start: span.byte_start,
      end: span.byte_end,
      isPrimary: span.is_primary,
      fromMacro: span.expansion !== null,
    }));
    return { level: raw.level, code: raw.code?.code, text: raw.message, spans };
  });
}

/** The code of the error that stands for a run which passed a limit. */
export const OVER_LIMIT = "over-limit";

export function isOverLimit({ code }: Pick<Message, "code">): boolean {
  return code === OVER_LIMIT;
}

export function isError({ level }: Message): boolean {
  return level.startsWith("error");
}

/** The files that a dependency file in make's syntax lists, as absolute paths. */
export function parseDependencyFile(text: string, cwd: string): string[] {
  const rules = text.split("\n").filter((line) => line.endsWith(":") && !line.startsWith("#"));
  return rules.map((rule) => resolve(cwd, rule.slice(0, -1).replaceAll("\\ ", " ")));
}

function rawMessageIn(line: string): RawMessage | undefined {
  // A procedural macro may print anything here.
  if (!line.startsWith('{"$message_type":"diagnostic"') && !line.startsWith('{"message":')) return undefined;
  try {
    const raw: RawMessage = JSON.parse(line);
    return Array.isArray(raw.spans) ? raw : undefined;
  } catch {
    return undefined;
  }
}

function callsBehind({ expansion }: RawSpan): RawSpan[] {
  return expansion ? [{ ...expansion.span, is_primary: false }, ...callsBehind(expansion.span)] : [];
}
