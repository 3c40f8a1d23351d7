import { posix } from "node:path";
import { listTree, readTreeFiles, realPathInside, type TreeFile } from "../read-tree.ts";
import type { SourceEntry } from "../sample.ts";
import { STATE_FOLDER } from "./checkout-state.ts";

/** Relative to a checkout: where a sample's files are kept as they were before their first mutation. */
export function originalsFolderOf(sampleId: string): string {
  return posix.join(STATE_FOLDER, "originals", sampleId);
}

export async function listOriginals(root: string, sampleId: string): Promise<TreeFile[]> {
  const folder = originalsFolderOf(sampleId);
  return (await realPathInside(root, folder)) === undefined ? [] : listTree(root, folder);
}

export async function readOriginals(root: string, sampleId: string): Promise<SourceEntry[]> {
  return readTreeFiles(await listOriginals(root, sampleId));
}
