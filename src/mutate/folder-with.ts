import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, InputError } from "../base/errors.ts";
import { exists } from "../base/files.ts";

/** The real path of a folder that the user named, and that must hold `file`. */
export async function folderWith(file: string, folder: string, advice: string): Promise<string> {
  const real = await realpath(folder).catch((cause) => {
    throw new InputError(`Cannot read ${folder}: ${causeOf(cause)}.`, { cause });
  });
  if (await exists(join(real, file))) return real;
  throw new InputError(`${real} has no ${file}. ${advice}`);
}
