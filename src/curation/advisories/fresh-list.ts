import { dirname } from "node:path";
import { z } from "zod";
import { packagePath } from "../../base/paths.ts";
import { checkFormatVersion, parseUserJson, readUserText } from "../../base/user-files.ts";
import {
  cweTypes,
  functionLabels,
  isoDate,
  lineLabels,
  relativePath,
  shortText,
} from "../../dataset/labels/label-fields.ts";
import { CHECKERS } from "../../dataset/triggers/triggers.ts";
import { advisoryId, crateName } from "./advisory.ts";

const LIST_VERSION = 2;

const sha256 = z.string().regex(/^[\da-f]{64}$/, "expected 64 hex digits");
const releaseSchema = z.object({ version: z.string().regex(/^\d+\.\d+\.\d+[\w.+-]*$/), sha256 });
export const releasesSchema = z.object({ affected: releaseSchema, patched: releaseSchema });

const listedPairSchema = releasesSchema.extend({
  number: z.int().positive(),
  advisory: advisoryId,
  /** Its other ids, and those of further advisories that the labels cover. */
  aliases: z.array(z.string()).default([]),
  year: z.int(),
  /** The advisory's own. */
  date: isoDate.optional(),
  published: isoDate.optional(),
  also_public_as: z.string().optional(),
  also_affected_by: z.array(advisoryId).optional(),
  crate: crateName,
  features: z.array(z.string()).default([]),
  /** Of the vulnerable sample's Rust files, which the labels point into. */
  source_digest: sha256,
  cwe_type: cweTypes,
  vulnerable_functions: functionLabels,
  vulnerable_lines: lineLabels,
  /** As in `triggers.json`, with `file` relative to the list. */
  trigger: z
    .strictObject({
      file: relativePath,
      checker: z.enum(CHECKERS),
      error_code: z
        .string()
        .regex(/^E\d{4}$/)
        .optional(),
      shows: shortText.optional(),
    })
    .optional(),
});
const listSchema = z.object({
  version: z.int().positive(),
  label_origin: z.enum(["draft", "model-labelled"]),
  pairs: z.array(listedPairSchema),
});

export type ListedPair = z.output<typeof listedPairSchema>;
export type FreshList = z.output<typeof listSchema> & Readonly<{ folder: string }>;

export async function readFreshList(file = packagePath("assets", "fresh-set.json")): Promise<FreshList> {
  const text = await readUserText(file);
  const { version } = parseUserJson(text, z.object({ version: z.int() }), file);
  checkFormatVersion(version, LIST_VERSION, file);
  return { ...parseUserJson(text, listSchema, file), folder: dirname(file) };
}
