/** A fault that we can explain: the command line prints the message alone, without a stack trace. */
export abstract class MizanError extends Error {
  abstract readonly exitCode: number;
}

/** Bad usage or bad input. The message names the file and the cause. */
export class InputError extends MizanError {
  override readonly name = "InputError";
  readonly exitCode = 2;
}

/** The input was fine, but the work could not be done. */
export class WorkError extends MizanError {
  override readonly name = "WorkError";
  readonly exitCode = 1;
}

/** For work that goes on past one bad input: gives the `InputError` that `read` throws in place of its result. */
export function orInputError<T>(read: () => T): T | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EISDIR: "it is a folder, not a file",
  ENOTDIR: "a part of the path is not a folder",
  ENOSPC: "the disk is full",
  EROFS: "the disk is read-only",
};

/** Why a file operation failed, in plain words. */
export function causeOf(error: unknown): string {
  return SYSTEM_CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
}
