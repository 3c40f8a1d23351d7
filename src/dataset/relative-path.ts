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
