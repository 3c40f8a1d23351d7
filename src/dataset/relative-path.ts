import { posix } from "node:path";
import { LIMITS } from "./limits.ts";

/** `path` with `/` between its parts and no `.` or `..` among them, or undefined unless it lies below its root. */
export function cleanRelativePath(path: string): string | undefined {
  const slashed = path.replaceAll("\\", "/");
  if (path.length > LIMITS.pathLength || isAbsolutePath(slashed) || /\p{Cc}/u.test(path)) return undefined;
  const clean = posix.normalize(slashed).replace(/\/$/, "");
  const leaves = clean === "." || clean === ".." || clean.startsWith("../") || isAbsolutePath(clean);
  return leaves ? undefined : clean;
}

/** On any system: a dataset travels between them. */
export function isAbsolutePath(path: string): boolean {
  return /^([/\\]|[A-Za-z]:([/\\]|$))/.test(path);
}

/** The folders above a clean relative path, outermost first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** By code unit, so that no order depends on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
