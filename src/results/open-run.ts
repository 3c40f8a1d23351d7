import { stat } from "node:fs/promises";
import { readRun } from "./store/read-run.ts";
import type { Run } from "./store/record.ts";

/** Opens a run folder, or an Inspect log. */
export async function openRun(path: string): Promise<Run> {
  const isLog = (await stat(path).catch(() => undefined))?.isFile() ?? /\.(eval|json)$/.test(path);
  if (!isLog) return readRun(path);
  const { readInspectLog } = await import("./inspect/import/read-log.ts");
  return readInspectLog(path);
}
