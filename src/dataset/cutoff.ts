import { z } from "zod";
import { InputError } from "../base/errors.ts";
import type { Sample } from "./sample.ts";

export type CutoffSide = "before" | "after";

/** Undefined if the sample has no date, or only a year that has days on both sides. The day itself is before. */
export function sideOfCutoff(
  { published, year }: Pick<Sample, "published" | "year">,
  cutoff: string,
): CutoffSide | undefined {
  if (published === undefined && year <= 0) return undefined;
  const digits = String(year).padStart(4, "0");
  if ((published ?? `${digits}-12-31`) <= cutoff) return "before";
  return (published ?? `${digits}-01-01`) > cutoff ? "after" : undefined;
}

/** The clean form of a cut-off that the user typed. Providers often state only a month, which stands for its last day. */
export function cutoffDate(given: string): string {
  const text = String(given).trim();
  const days = /^\d{4}-\d\d$/.test(text) ? [31, 30, 29, 28].map((day) => `${text}-${day}`) : [text];
  const date = days.find((day) => z.iso.date().safeParse(day).success);
  if (date === undefined) throw new InputError(`"${text}" is not a cut-off. Write it as 2025-03-31 or 2025-03.`);
  return date;
}
