import { readFile, stat } from "node:fs/promises";
import type { z } from "zod";
import { causeOf, InputError, messageOf } from "./errors.ts";

const MAX_TEXT_BYTES = 64 * 2 ** 20;

/** A text file as people save it: UTF-8 or UTF-16, with or without a BOM. Not for Rust sources, which stay as they are. */
export async function readUserText(path: string, maxBytes = MAX_TEXT_BYTES): Promise<string> {
  let bytes: Buffer;
  try {
    const { size } = await stat(path);
    if (size > maxBytes) throw new Error(`it has ${size} bytes, and the limit is ${maxBytes}`);
    bytes = await readFile(path);
  } catch (cause) {
    throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
  }
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new InputError(`${path} is not UTF-8 or UTF-16 text. Save it as UTF-8.`, { cause });
  }
}

/** Judged from the first two bytes: a BOM, or the zero half of an ASCII character. */
export function encodingOf([first, second]: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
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
