import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { cachePath } from "../../base/paths.ts";

/** The files that a passing check read, each with the digest of its content. */
export type Inputs = readonly (readonly [path: string, digest: string])[];

const inputsSchema = z.array(z.tuple([z.string(), z.string()]));

/** Only passes are kept: a failure may be due to a file that is missing, and so in no list. */
export function readPass(key: string): Inputs | undefined {
  try {
    return inputsSchema.parse(JSON.parse(readFileSync(pathOf(key), "utf8")));
  } catch {
    // An absent or half-written entry costs one more check.
    return undefined;
  }
}

export function writePass(key: string, inputs: Inputs): void {
  mkdirSync(dirname(pathOf(key)), { recursive: true });
  writeFileSync(pathOf(key), JSON.stringify(inputs));
}

function pathOf(key: string): string {
  return cachePath("passed-checks-v1", `${key}.json`);
}
