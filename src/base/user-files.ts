import { readFile, stat } from "node:fs/promises";
import type { z } from "zod";
import { causeOf, InputError, messageOf } from "./errors.ts";

const MAX_TEXT_BYTES = 64 * 2 ** 20;
const UTF16_BY_BOM: Readonly<Record<string, string>> = { fffe: "utf-16le", feff: "utf-16be" };

/** A text file as people save it: UTF-8, or UTF-16 with a BOM. Not for Rust sources, which stay as they are. */
export async function readUserText(path: string, maxBytes = MAX_TEXT_BYTES): Promise<string> {
  let bytes: Buffer;
  try {
    const { size } = await stat(path);
    if (size > maxBytes) throw new Error(`it has ${size} bytes, and the limit is ${maxBytes}`);
    bytes = await readFile(path);
  } catch (cause) {
    throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
  }
  return decoderFor(path, bytes)(bytes);
}

/** Decodes a file that starts with `head`: as UTF-16 if its BOM says so, else as UTF-8. */
export function decoderFor(path: string, head: Buffer): (bytes?: Buffer, stream?: boolean) => string {
  const decoder = new TextDecoder(UTF16_BY_BOM[head.toString("hex", 0, 2)] ?? "utf-8", { fatal: true });
  return (bytes, stream = false) => {
    try {
      const text = decoder.decode(bytes, { stream });
      if (text.includes("\0")) throw new Error("it holds NUL bytes");
      return text;
    } catch (cause) {
      throw new InputError(`${path} is not UTF-8 or UTF-16 text. UTF-16 needs a BOM. Save it as UTF-8.`, { cause });
    }
  };
}

export async function readUserJson<T>(path: string, schema: z.ZodType<T>, maxBytes?: number): Promise<T> {
  return parseUserJson(await readUserText(path, maxBytes), schema, path);
}

/** `place` names the text in messages, as in "answers.jsonl, line 3". */
export function parseUserJson<T>(text: string, schema: z.ZodType<T>, place: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new InputError(`${place} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
  return checkShape(value, schema, place);
}

/** For a value that is already parsed. `place` names it in messages. */
export function checkShape<T>(value: unknown, schema: z.ZodType<T>, place: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".") || "top level"}: ${message}`);
  throw new InputError(`${place} has the wrong shape. ${faults.join("; ")}`);
}

/** Refuses a format that a later release wrote. */
export function checkFormatVersion(version: number | string, latest: number, place: string): void {
  if (Number(version) <= latest) return;
  throw new InputError(`${place} has format ${version}, and we read up to ${latest}. Update rustmizan.`);
}
