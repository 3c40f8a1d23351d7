import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { isoDate } from "../../dataset/labels/label-fields.ts";
import { cargoHome } from "../../sandbox/build/confined-build.ts";
import { type Advisory, satisfiesAny } from "./advisory.ts";

const indexEntry = z.object({ vers: z.string(), pubtime: isoDate });

/** The day of the advisory, or of the first release with its fix if that came earlier, as it often does. */
export async function publishedOf(advisory: Advisory): Promise<string> {
  const fixes = (await datedReleases(advisory.crate)).filter(({ vers }) => satisfiesAny(vers, advisory.patched));
  return [advisory.date, ...fixes.map(({ pubtime }) => pubtime)].sort()[0] ?? advisory.date;
}

/** No command of cargo's shows dates, but its cache of the index has them, if the registry gives any. */
async function datedReleases(crate: string) {
  const indexes = join(cargoHome(), "registry", "index");
  const name = crate.toLowerCase();
  const folder = name.length > 3 ? [name.slice(0, 2), name.slice(2, 4)] : [`${name.length}`, name.slice(0, -2)];
  const registries = await readdir(indexes).catch(() => []);
  const caches = await Promise.all(
    registries.map((registry) => readFile(join(indexes, registry, ".cache", ...folder, name), "utf8").catch(() => "")),
  );
  return caches.flatMap((cache) => cache.split("\0")).flatMap((line) => indexEntry.safeParse(jsonIn(line)).data ?? []);
}

function jsonIn(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
