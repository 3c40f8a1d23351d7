// Usage: npm run public-bugs -- PUBLIC_DATASET ADVISORY_DB
// Records the date and the advisory ids of each entry of the public dataset.
import { z } from "zod";
import { distinct } from "../src/base/collections.ts";
import { writeAtomic } from "../src/base/files.ts";
import { packagePath } from "../src/base/paths.ts";
import { readUserJson } from "../src/base/user-files.ts";
import { advisoriesAbout } from "../src/curation/advisories/advisory.ts";
import { publishedOf } from "../src/curation/advisories/release-date.ts";
import { readMizanJson, samplesOf } from "../src/dataset/mizan-json.ts";
import { PUBLIC_BUGS_FILE, type PublicBug } from "../src/dataset/public-bugs.ts";

const [root, database] = process.argv.slice(2);
if (root === undefined || database === undefined) throw new Error("Name the public dataset and a copy of advisory-db.");

const pairSchema = z.object({ advisory: z.string(), published: z.string().optional() });
const fresh = await readUserJson(packagePath("assets", "fresh-set.json"), z.object({ pairs: z.array(pairSchema) }));
const entries = new Map(samplesOf(await readMizanJson(root)).map((sample) => [sample.vulnId, sample]));
const lines: string[] = [];
for (const { vulnId, crateName, year, advisoryIds } of entries.values()) {
  const advisory = (await advisoriesAbout(crateName, database)).find(({ id, aliases }) =>
    [id, ...aliases].some((name) => advisoryIds.includes(name)),
  );
  if (advisory === undefined) throw new Error(`No advisory about ${crateName} has an id of ${vulnId}.`);
  // One advisory may cover several CVEs, and an entry is about one of them.
  const severalBugs = advisory.aliases.filter((id) => id.startsWith("CVE-")).length > 1;
  const dates = [await publishedOf(advisory), fresh.pairs.find((pair) => pair.advisory === advisory.id)?.published];
  const bug: PublicBug = {
    vuln_id: vulnId,
    crate_name: crateName,
    year,
    published: dates.sort()[0] ?? advisory.date,
    advisory_ids: distinct([...advisoryIds, advisory.id, ...(severalBugs ? [] : advisory.aliases)]),
  };
  lines.push(JSON.stringify(bug));
}
await writeAtomic(PUBLIC_BUGS_FILE, `{"version": 1, "bugs": [\n${lines.join(",\n")}\n]}\n`);
