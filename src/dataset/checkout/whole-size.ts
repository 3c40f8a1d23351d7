import { join } from "node:path";
import { z } from "zod";
import { writeJsonAtomic } from "../../base/files.ts";
import { parseUserJson, readUserText } from "../../base/user-files.ts";
import { realPathInside } from "../read-tree.ts";
import { STATE_FOLDER } from "./checkout-state.ts";

const FILE = join(STATE_FOLDER, "part.json");
const partSchema = z.object({ version: z.literal(1), wholeSize: z.int().positive() });

/** How many samples the whole dataset has. `ownSize` is the number in `root`, which may be a filtered checkout. */
export async function readWholeSize(root: string, ownSize: number): Promise<number> {
  const location = await realPathInside(root, FILE);
  if (location === undefined) return ownSize;
  return Math.max(ownSize, parseUserJson(await readUserText(location), partSchema, join(root, FILE)).wholeSize);
}

export function writeWholeSize(root: string, wholeSize: number): Promise<void> {
  return writeJsonAtomic(join(root, FILE), { version: 1, wholeSize });
}
