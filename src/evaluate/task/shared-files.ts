import { linkSync, renameSync, statSync } from "node:fs";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { cachePath } from "../../base/paths.ts";

/** Makes vendored files hard links to one copy of each. Most samples lock the same crates, and some are over 50 MB. */
export async function shareFiles(vendored: string): Promise<void> {
  if (!(await exists(vendored))) return;
  const store = cachePath("vendored", "files");
  await mkdir(store, { recursive: true });
  for (const crate of await readdir(vendored)) {
    const listing = await readFile(join(vendored, crate, ".cargo-checksum.json"), "utf8");
    const { files } = JSON.parse(listing) as { files: Record<string, string> };
    for (const [path, checksum] of Object.entries(files)) {
      try {
        share(join(vendored, crate, path), join(store, checksum));
      } catch {
        // Not every file system has hard links. The copy serves as well.
      }
    }
  }
}

function share(file: string, stem: string): void {
  const stored = statSync(file).mode & 0o100 ? `${stem}.executable` : stem;
  try {
    linkSync(file, stored);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    linkSync(stored, `${file}.link`);
    renameSync(`${file}.link`, file);
  }
}
