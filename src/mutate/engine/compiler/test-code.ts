import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Texts } from "../../../cargo/package-files.ts";

const MAY_BE_OR_LOAD_A_TEST = /\b(test|bench|include)\b|\bpath\s*=/;
const MODULE_NAME = /^\p{XID_Continue}+(\.rs)?$/u;

/** False only if `texts` hold all that the target at `root` can load, and nothing in them can depend on `--test`. */
export function mayHaveTestCode(packageFolder: string, root: string, texts: Texts): boolean {
  const isKnown = (file: string): boolean => texts.has(relative(packageFolder, file));
  const mayHoldUnknownModule = (folder: string): boolean =>
    readdirSync(folder, { withFileTypes: true }).some((entry) => {
      if (!MODULE_NAME.test(entry.name)) return false;
      if (entry.isDirectory()) return mayHoldUnknownModule(join(folder, entry.name));
      return entry.isSymbolicLink() || (entry.name.endsWith(".rs") && !isKnown(join(folder, entry.name)));
    });
  return (
    !isKnown(root) ||
    [...texts.values()].some((text) => MAY_BE_OR_LOAD_A_TEST.test(text)) ||
    mayHoldUnknownModule(dirname(root))
  );
}
