import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cargoToml } from "./datasets.ts";
import { writeFiles } from "./folders.ts";

/**
 * Makes `home` a CARGO_HOME in which a local registry stands in for the public one. A release is
 * `{ name, version, files, yanked? }`, with a name of at least four letters. Gives the checksums by `name@version`.
 */
export function publishLocally(home, releases) {
  const [registry, sources] = [join(home, "local"), join(home, "unpacked")];
  const config = `[source.crates-io]\nreplace-with = "local"\n[source.local]\nlocal-registry = ${JSON.stringify(registry)}\n`;
  writeFiles(home, { "config.toml": config });
  const checksums = {};
  for (const { name, version, files, yanked = false } of releases) {
    const [folder, shelf] = [`${name}-${version}`, join(registry, "index", name.slice(0, 2), name.slice(2, 4))];
    const archive = join(registry, `${folder}.crate`);
    writeFiles(join(sources, folder), { "Cargo.toml": cargoToml(name, "", version), ...files });
    mkdirSync(shelf, { recursive: true });
    execFileSync("tar", ["czf", archive, "-C", sources, folder]);
    const cksum = createHash("sha256").update(readFileSync(archive)).digest("hex");
    const entry = { name, vers: version, deps: [], cksum, features: {}, yanked };
    appendFileSync(join(shelf, name), `${JSON.stringify(entry)}\n`);
    checksums[`${name}@${version}`] = cksum;
  }
  return checksums;
}
