import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { causeOf, codeOf, WorkError } from "../base/errors.ts";
import type { FileResult } from "./sandbox.ts";

const NOT_ORDINARY = "it is not an ordinary file";
const REFUSALS: Readonly<Record<string, string>> = {
  ELOOP: "it is a symbolic link",
  ENXIO: NOT_ORDINARY,
  EACCES: "it is not readable",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
};

/** Reads a file that an agent left. On the host a link would lead out of the sandbox, and a pipe would never end. */
export async function readUntrustedFile(path: string, maxBytes: number): Promise<FileResult> {
  let file: FileHandle | undefined;
  try {
    file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = await file.stat();
    if (!stats.isFile()) return { kind: "refused", reason: NOT_ORDINARY };
    if (stats.size > maxBytes) {
      return { kind: "refused", reason: `it has ${stats.size} bytes, and the limit is ${maxBytes}` };
    }
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await file.readFile());
    return { kind: "text", text };
  } catch (cause) {
    if (codeOf(cause) === "ENOENT") return { kind: "missing" };
    const reason = REFUSALS[codeOf(cause) ?? ""];
    if (reason === undefined) throw new WorkError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
    return { kind: "refused", reason };
  } finally {
    await file?.close();
  }
}
