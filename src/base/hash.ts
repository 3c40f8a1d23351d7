import { createHash } from "node:crypto";

/** Hex SHA-256 of the parts. Each is prefixed with its length, so ("ab", "c") and ("a", "bc") differ. */
export function digestOf(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest("hex");
}
