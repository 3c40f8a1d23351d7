import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import type { SourceEntry } from "../../../dataset/sample.ts";

const SEPARATOR = String.raw`(?:[-_.:#/ \u2010-\u2015\u2212]{1,2}|%2D)`;
/** Without separators, only GitHub's own alphabet tells an id from a stretch of base64. */
const GHSA = String.raw`ghsa(?:(?:${SEPARATOR}[a-z\d]{4}){3}|${SEPARATOR}?[2-9cfghjmpqrvwx]{12})(?!\d)`;

/** An advisory id in any case and spelling, also as a part of a name: `CVE-2021-25900`, `testRustsec20210003`. */
export const ADVISORY_ID = new RegExp(
  String.raw`(?:cve|rust[-_ ]?sec)${SEPARATOR}?(?:19|20)\d\d${SEPARATOR}?\d{3,}|${GHSA}`,
  "gi",
);

export function namesAdvisory(text: string): boolean {
  return text.search(ADVISORY_ID) >= 0;
}

/** A file of the checkout. One that is not UTF-8 is read as Latin-1, which keeps its bytes. A binary has no text. */
export interface TextFile extends SourceEntry {
  readonly text: string | undefined;
}

const encodingOf = (content: Uint8Array) => (isUtf8(content) ? "utf8" : "latin1");

export function textFileOf(entry: SourceEntry): TextFile {
  const { content } = entry;
  const encoding = encodingOf(content);
  const isBinary = encoding === "latin1" && content.includes(0);
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  return { ...entry, text: isBinary ? undefined : bytes.toString(encoding) };
}

export function withText(file: TextFile, text: string): TextFile {
  return text === file.text ? file : { ...file, text, content: Buffer.from(text, encodingOf(file.content)) };
}

export function isManifest({ path }: SourceEntry): boolean {
  return posix.basename(path) === "Cargo.toml";
}
