import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../../base/errors.ts";
import { checkFormatVersion, checkShape, readUserJson, readUserText } from "../../base/user-files.ts";
import * as field from "../labels/label-fields.ts";
import { LIMITS } from "../limits.ts";
import { realPathInside } from "../read-tree.ts";
import { cleanRelativePath } from "../relative-path.ts";
import type { Sample } from "../sample.ts";
import { CHECKERS, GAP_REASONS, type SampleTriggers, type Trigger } from "./triggers.ts";

export const TRIGGERS_FOLDER = "triggers";
export const TRIGGERS_FILE = "triggers.json";
export const TRIGGERS_VERSION = 2;

const MAX_PROGRAM_BYTES = 2 ** 20;
/** Any other flag could switch a checker off. */
const FLAG = /^(--cfg=\w+(="[\w .-]*")?|-C(debug-assertions|overflow-checks)=(on|off)|-Copt-level=[0-3])$/;
const FLAGS_ALLOWED = "use --cfg=NAME, -Cdebug-assertions=on|off, -Coverflow-checks=on|off or -Copt-level=N";

const errorCode = z.string().regex(/^E\d{4}$/, 'expected a code such as "E0277"');
const choice = {
  vuln_id: field.shortText.min(1).optional(),
  levels: field.arrayOf(field.shortText).optional(),
  samples: field.arrayOf(field.relativePath).optional(),
};
type Choice = z.output<z.ZodObject<typeof choice>>;
const choosesSamples = ({ vuln_id, samples }: Choice): boolean => vuln_id !== undefined || samples !== undefined;
const CHOOSES_NOTHING = 'it needs "vuln_id" or "samples"';

// Strict, since a misspelt "levels" would run a program on samples that it is not meant for.
const programSchema = z
  .strictObject({
    ...choice,
    file: field.relativePath.refine((path) => path.endsWith(".rs"), "expected a .rs file").optional(),
    checker: z.enum(CHECKERS),
    features: field.arrayOf(field.shortText).optional(),
    flags: field.arrayOf(z.string().regex(FLAG, FLAGS_ALLOWED)).optional(),
    edition: z.enum(["2015", "2018", "2021", "2024"]).optional(),
    report: field.shortText.optional(),
    error_code: errorCode.optional(),
    shows: field.shortText.optional(),
    origin: field.shortText.optional(),
  })
  .refine(choosesSamples, CHOOSES_NOTHING)
  .refine(
    ({ file, vuln_id = "" }) => file !== undefined || cleanRelativePath(vuln_id) === vuln_id,
    'it needs "file", or a "vuln_id" that can name one',
  );

const gapSchema = z
  .strictObject({ ...choice, reason: z.enum(GAP_REASONS), detail: field.shortText })
  .refine(choosesSamples, CHOOSES_NOTHING);

const version2 = z.strictObject({
  version: z.literal(TRIGGERS_VERSION),
  origin: field.shortText.optional(),
  triggers: field.arrayOf(programSchema).default([]),
  refutations: field.arrayOf(programSchema).default([]),
  gaps: field.arrayOf(gapSchema).default([]),
});

const version1 = z.object({
  triggers: field.arrayOf(
    z.object({
      vuln_id: field.relativePath,
      evidence: z.enum(["valgrind", "compiles"]),
      report: field.shortText.optional(),
      error_code: errorCode.optional(),
    }),
  ),
});

/** `triggers.json` under its own field names. */
export type TriggersJson = z.output<typeof version2>;
type ProgramEntry = z.output<typeof programSchema>;

/** Undefined if there is no such file in `folder`. Version 1 comes back as version 2. */
export async function readTriggersJson(root: string, folder = TRIGGERS_FOLDER): Promise<TriggersJson | undefined> {
  const path = join(root, folder, TRIGGERS_FILE);
  if ((await realPathInside(root, join(folder, TRIGGERS_FILE))) === undefined) return undefined;
  const json = await readUserJson(path, z.looseObject({ version: z.int().min(1) }), LIMITS.mizanJsonBytes);
  checkFormatVersion(json.version, TRIGGERS_VERSION, path);
  if (json.version === TRIGGERS_VERSION) return checkShape(json, version2, path);
  const triggers = checkShape(json, version1, path).triggers.map(
    ({ evidence, ...rest }): ProgramEntry =>
      // Version 1 promised its reports for a debug build.
      evidence === "compiles"
        ? { ...rest, checker: "compile" }
        : { ...rest, checker: "valgrind", flags: ["-Cdebug-assertions=on", "-Coverflow-checks=on"] },
  );
  return { version: TRIGGERS_VERSION, triggers, refutations: [], gaps: [] };
}

/** All that decides which entries are meant for a sample. */
export type TriggerTarget = Pick<Sample, "id" | "vulnId" | "level"> & Readonly<{ isVulnerable: boolean }>;

/** The programs and gaps of `json` that are meant for one sample. The programs' files lie in `folder`. */
export async function triggersIn(
  root: string,
  folder: string,
  json: TriggersJson,
  target: TriggerTarget,
): Promise<SampleTriggers> {
  const isMeant = ({ vuln_id, levels, samples }: Choice): boolean =>
    samples?.includes(target.id) || (vuln_id === target.vulnId && (levels?.includes(target.level) ?? !samples));
  const chosen = [
    ...json.triggers.filter(isMeant).map((entry) => ({ entry, role: "trigger" as const })),
    ...(target.isVulnerable ? [] : json.refutations.filter(isMeant)).map((entry) => ({
      entry,
      role: "refutation" as const,
    })),
  ];
  const programs: Trigger[] = [];
  for (const { entry, role } of chosen) {
    const { file = `${entry.vuln_id}.rs`, checker, features = [], flags = [], edition = "2021", report, shows } = entry;
    const location = await realPathInside(root, join(folder, file));
    const list = join(root, folder, TRIGGERS_FILE);
    if (location === undefined)
      throw new InputError(`${join(root, folder, file)} is missing, though ${list} lists it.`);
    const text = (await readUserText(location, MAX_PROGRAM_BYTES)).replaceAll("\r\n", "\n");
    const origin = entry.origin ?? json.origin;
    const errorCode = entry.error_code;
    programs.push({ file, text, role, checker, features, flags, edition, report, errorCode, shows, origin });
  }
  const gaps = target.isVulnerable ? json.gaps.filter(isMeant) : [];
  return { programs, gaps: gaps.map(({ reason, detail }) => ({ reason, detail })) };
}
