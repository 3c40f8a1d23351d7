import { join, relative } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../base/files.ts";
import { checkFormatVersion, parseUserJson, readUserText } from "../../base/user-files.ts";
import { realPathInside } from "../read-tree.ts";
import type { Provenance } from "../sample.ts";
import { STATE_FOLDER } from "./checkout-state.ts";

const FORMAT_VERSION = 1;

const texts = z.record(z.string(), z.array(z.string()));
const provenanceSchema = z.object({
  originalLabels: z.object({
    isVulnerable: z.boolean(),
    cweTypes: z.array(z.string()),
    functions: texts,
    lines: z.record(z.string(), z.array(z.int())),
  }),
  lineOrigins: z.record(z.string(), z.array(z.array(z.int()))),
  originalNames: z.record(z.string(), z.string()),
  cues: texts,
});

export function provenancePath(root: string, sampleId: string): string {
  return join(root, STATE_FOLDER, "provenance", `${sampleId}.json`);
}

/** Undefined if we have not mutated the sample. */
export async function readProvenance(root: string, sampleId: string): Promise<Provenance | undefined> {
  const path = provenancePath(root, sampleId);
  const location = await realPathInside(root, relative(root, path));
  return location === undefined ? undefined : parseProvenance(await readUserText(location), path);
}

export function writeProvenance(root: string, sampleId: string, provenance: Provenance): Promise<void> {
  return writeAtomic(provenancePath(root, sampleId), formatProvenance(provenance));
}

export function formatProvenance({ originalLabels, lineOrigins, originalNames, cues }: Provenance): string {
  return `${JSON.stringify({ version: FORMAT_VERSION, originalLabels, lineOrigins, originalNames, cues })}\n`;
}

/** `place` names the text in messages. */
export function parseProvenance(text: string, place: string): Provenance {
  const { version } = parseUserJson(text, z.object({ version: z.int() }), place);
  checkFormatVersion(version, FORMAT_VERSION, place);
  return parseUserJson(text, provenanceSchema, place);
}
