import { createReadStream } from "node:fs";
import { causeOf, InputError } from "../base/errors.ts";
import { decoderFor } from "../base/user-files.ts";
import { inMebibytes } from "../dataset/limits.ts";

export type LineLimits = Readonly<{ lineCharacters: number; fileBytes: number }>;

/** The lines of a text file that are not blank, in any usual encoding and line ending. Reading stops at a limit. */
export async function* readUserLines(path: string, limits: LineLimits): AsyncGenerator<{ line: number; text: string }> {
  let [line, pending, afterReturn] = [1, "", false];
  for await (const chunk of readChunks(path, limits.fileBytes)) {
    // A CRLF may be cut in two by the end of a chunk.
    const pieces = (afterReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n?|\n/);
    if (chunk !== "") afterReturn = chunk.endsWith("\r");
    for (const [index, piece] of pieces.entries()) {
      pending += piece;
      if (pending.length > limits.lineCharacters) {
        throw new InputError(`${path}, line ${line} is longer than the limit of ${limits.lineCharacters} characters.`);
      }
      if (index === pieces.length - 1) continue;
      // Trimming also drops the BOM that each of several joined files brings.
      if (pending.trim() !== "") yield { line, text: pending.trim() };
      [line, pending] = [line + 1, ""];
    }
  }
  if (pending.trim() !== "") yield { line, text: pending.trim() };
}

async function* readChunks(path: string, maxBytes: number): AsyncGenerator<string> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  let bytesRead = 0;
  try {
    for await (const bytes of createReadStream(path) as AsyncIterable<Buffer>) {
      bytesRead += bytes.length;
      if (bytesRead > maxBytes) throw new Error(`it is larger than the limit of ${inMebibytes(maxBytes)}`);
      decode ??= decoderFor(path, bytes);
      yield decode(bytes, true);
    }
    yield decode?.() ?? "";
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
  }
}
