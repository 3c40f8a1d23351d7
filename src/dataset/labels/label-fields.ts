import { z } from "zod";
import { foldersAbove } from "../../base/paths.ts";
import { LIMITS } from "../limits.ts";
import { cleanRelativePath } from "../relative-path.ts";

// The fields that mizan.json and a parquet have in common, each read into its one clean form.

export const shortText = z.string().max(LIMITS.labelLength);

/** `CWE-416` for `cwe-416`, `CWE 416` and `416`; undefined for anything but a numbered CWE. */
export function cleanCwe(text: string): string | undefined {
  const digits = /^(?:cwe[-_: ]?)?0*(\d{1,6})$/i.exec(text.trim())?.[1];
  return digits === undefined ? undefined : `CWE-${digits}`;
}

/** Unlike `z.array` it stops at the first bad item, so that a million of them do not make a million messages. */
export function arrayOf<T>(item: z.ZodType<T>) {
  const anyArray = z.custom<unknown[]>(Array.isArray, "expected a list");
  return anyArray.transform((values, context) => {
    const items: T[] = [];
    for (const [index, value] of values.entries()) {
      const result = item.safeParse(value);
      if (!result.success) return passOn(result.error, index, context);
      items.push(result.data);
    }
    return items;
  });
}

/** Null and a missing field both mean "none". */
export function listOf<T>(item: z.ZodType<T>) {
  return arrayOf(item)
    .nullish()
    .transform((items) => items ?? []);
}

export const wholeNumber = z.preprocess(
  (value) => (typeof value === "bigint" || (typeof value === "string" && /^\d+$/.test(value)) ? Number(value) : value),
  z.int(),
);

/** A day such as 2026-03-17, which compares as text. Of a timestamp, the day is kept. */
export const isoDate = z.preprocess(
  (value) => (typeof value === "string" ? value.trim().replace(/[T ]\d\d:\d\d.*$/, "") : value),
  z.iso.date("expected a date such as 2026-03-17"),
);

export const relativePath = shortText.transform((path, context) => {
  const clean = cleanRelativePath(path);
  if (clean === undefined) context.addIssue(`${JSON.stringify(path)} leaves its folder, or is not a usable path`);
  return clean ?? z.NEVER;
});

export const cweTypes = listOf(
  z.preprocess(
    (cwe) => (typeof cwe === "number" ? String(cwe) : cwe),
    shortText.transform((cwe) => cleanCwe(cwe) ?? cwe),
  ),
);

export const functionLabels = byFile(shortText);
export const lineLabels = byFile(wholeNumber.refine((line) => line >= 1, "lines count from 1"));
export const labelOrigin = z.enum(["draft", "model-labelled"]).nullish();

/** Two spellings of one path, such as `src\lib.rs` and `./src/lib.rs`, share one list. */
function byFile<T>(label: z.ZodType<T>) {
  const labels = arrayOf(label);
  const anyRecord = z.record(z.string(), z.unknown()).nullish();
  return anyRecord.transform((lists, context): Record<string, T[]> => {
    const merged = new Map<string, T[]>();
    for (const [path, list] of Object.entries(lists ?? {})) {
      const [file, result] = [relativePath.safeParse(path), labels.safeParse(list)];
      if (!file.success) return passOn(file.error, path.slice(0, 200), context);
      if (!result.success) return passOn(result.error, path, context);
      merged.set(file.data, [...(merged.get(file.data) ?? []), ...result.data]);
    }
    return Object.fromEntries(merged);
  });
}

function passOn({ issues }: z.ZodError, key: string | number, context: z.RefinementCtx): never {
  for (const { path, message } of issues) context.addIssue({ code: "custom", path: [key, ...path], message });
  return z.NEVER;
}

/** Why these clean paths cannot all be samples, or files, of one tree. Undefined if they can. */
export function clashAmong(paths: readonly string[]): string | undefined {
  const seen = new Set<string>();
  for (const path of paths) {
    if (seen.has(path)) return `"${path}" is listed twice`;
    seen.add(path);
  }
  for (const path of paths) {
    const outer = foldersAbove(path).find((folder) => seen.has(folder));
    if (outer !== undefined) return `"${path}" lies inside "${outer}"`;
  }
  return undefined;
}

export function advisoryIdsIn(text: string): string[] {
  const ids = text.match(/(?<![a-z\d])(?:(?:CVE|RUSTSEC)-\d{4}-\d{4,}|GHSA(?:-[a-z\d]{4}){3})(?![a-z\d])/gi) ?? [];
  return ids.map((id) => (/^ghsa/i.test(id) ? `GHSA${id.slice(4).toLowerCase()}` : id.toUpperCase()));
}

export function withoutAdvisoryIds(text: string): string {
  return [...new Set(advisoryIdsIn(text))].reduce((rest, id) => rest.replace(new RegExp(id, "gi"), ""), text);
}
