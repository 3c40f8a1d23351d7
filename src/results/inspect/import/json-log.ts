import { z } from "zod";
import { InputError } from "../../../base/errors.ts";
import { checkShape, parseUserJson, readUserText } from "../../../base/user-files.ts";
import { type Archive, MAX_MEMBER_BYTES, withoutNonFinite } from "./archive.ts";

const logSchema = z.looseObject({ eval: z.looseObject({}), samples: z.array(z.unknown()).nullish() });

/** Inspect's other format, `--log-format json`: one document that holds the header and every sample. */
export async function openJsonLog(file: string): Promise<Archive> {
  const document = parseUserJson(withoutNonFinite(await readUserText(file, MAX_MEMBER_BYTES)), z.unknown(), file);
  const { data: log } = logSchema.safeParse(document);
  if (log === undefined)
    throw new InputError(`${file} is JSON, but not an Inspect log: it has no "eval" and "samples".`);
  const members = new Map<string, unknown>([
    ["header.json", log],
    ...(log.samples ?? []).map((sample, index) => [`samples[${index}]`, sample] as const),
  ]);
  return {
    names: [...members.keys()],
    read: async (name, schema) => checkShape(members.get(name), schema, `${file}, member ${name},`),
  };
}
