import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { exists, writeAtomic, writeJsonAtomic } from "../../base/files.ts";
import { realPathInside } from "../read-tree.ts";
import {
  readTriggersJson,
  TRIGGERS_FILE,
  TRIGGERS_FOLDER,
  TRIGGERS_VERSION,
  type TriggersJson,
} from "./triggers-json.ts";

export interface NewProgram {
  readonly list: "triggers" | "refutations";
  /** Of its file, without `.rs`. A number is added if the name is taken. */
  readonly name: string;
  readonly text: string;
  readonly entry: Omit<TriggersJson["triggers"][number], "file">;
}

/**
 * Reads what the dataset has, and gives a function that adds the program and returns its file's name.
 * So a broken list stops all writing.
 */
export async function prepareProgram(root: string, { list, name, text, entry }: NewProgram) {
  await realPathInside(root, TRIGGERS_FOLDER);
  const folder = join(root, TRIGGERS_FOLDER);
  const json: Partial<TriggersJson> = (await readTriggersJson(root)) ?? { version: TRIGGERS_VERSION };
  let file = `${name}.rs`;
  for (let copy = 2; await exists(join(folder, file)); copy++) file = `${name}-${copy}.rs`;
  return async (): Promise<string> => {
    await mkdir(folder, { recursive: true });
    await writeAtomic(join(folder, file), text);
    await writeJsonAtomic(join(folder, TRIGGERS_FILE), {
      ...json,
      [list]: [...(json[list] ?? []), { file, ...entry }],
    });
    return file;
  };
}
