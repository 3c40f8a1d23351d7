import { readFile } from "node:fs/promises";
import { exists, writeJsonAtomic } from "../../src/base/files.ts";
import { digestOf } from "../../src/base/hash.ts";
import { cachePath } from "../../src/base/paths.ts";
import { installedToolchain } from "../../src/sandbox/toolchain.ts";

/**
 * Computes each result once for its content. With a `name`, a result that is `ok` also outlasts the process.
 * A failure does not, as an interruption or a full disk may have caused it.
 */
export function resultsByContent(name) {
  const running = new Map();
  const stored = async (key, compute) => {
    const file = cachePath("matrix", name, `${key}.json`);
    if (await exists(file)) return JSON.parse(await readFile(file, "utf8"));
    const result = await compute();
    if (result.ok) await writeJsonAtomic(file, result);
    return result;
  };
  return async (content, compute) => {
    const key = digestOf((await installedToolchain()).description, ...content);
    if (!running.has(key)) running.set(key, name === undefined ? compute() : stored(key, compute));
    return running.get(key);
  };
}
