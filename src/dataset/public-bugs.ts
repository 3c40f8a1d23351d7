import { z } from "zod";
import { distinct } from "../base/collections.ts";
import { packagePath } from "../base/paths.ts";
import { readUserJson } from "../base/user-files.ts";
import type { Sample } from "./sample.ts";

export const PUBLIC_BUGS_FILE = packagePath("assets", "evidence", "bugs.json");

const bugSchema = z.object({
  vuln_id: z.string(),
  crate_name: z.string(),
  year: z.int(),
  published: z.iso.date(),
  advisory_ids: z.array(z.string()),
});
const bugsSchema = z.object({ version: z.literal(1), bugs: z.array(bugSchema) });

/** What the advisories say of an entry of the public dataset. */
export type PublicBug = Readonly<z.output<typeof bugSchema>>;

let shipped: Promise<z.output<typeof bugsSchema>> | undefined;

async function publicBugs(): Promise<readonly PublicBug[]> {
  shipped ??= readUserJson(PUBLIC_BUGS_FILE, bugsSchema);
  return (await shipped).bugs;
}

/** A date is a fact about a bug, not about a text. So it is found by the entry, and holds for mutated samples too. */
export async function publicBugOf({ vulnId, crateName, year, advisoryIds }: Sample): Promise<PublicBug | undefined> {
  return (await publicBugs()).find(
    (bug) =>
      bug.vuln_id === vulnId &&
      bug.crate_name === crateName &&
      bug.year === year &&
      (advisoryIds.length === 0 || advisoryIds.some((id) => bug.advisory_ids.includes(id))),
  );
}

/** The id of the public dataset's entry for one of these advisories. */
export async function publicEntryFor(crateName: string, advisoryIds: readonly string[]): Promise<string | undefined> {
  const ofCrate = (await publicBugs()).filter((bug) => bug.crate_name === crateName);
  return ofCrate.find((bug) => advisoryIds.some((id) => bug.advisory_ids.includes(id)))?.vuln_id;
}

/**
 * A sample of the public dataset gains its bug's date, unless it has one, and its advisory's other ids. A pair that we
 * made gains the public entry that has its bug, which release 0.1.0 did not record.
 */
export async function withPublicFacts(sample: Sample): Promise<Sample> {
  const bug = await publicBugOf(sample);
  if (bug === undefined) {
    const isUnmarked = sample.labelOrigin !== undefined && sample.alsoPublicAs === undefined;
    const alsoPublicAs = isUnmarked ? await publicEntryFor(sample.crateName, sample.advisoryIds) : undefined;
    return alsoPublicAs === undefined ? sample : { ...sample, alsoPublicAs };
  }
  const advisoryIds = distinct([...sample.advisoryIds, ...bug.advisory_ids]);
  return { ...sample, advisoryIds, published: sample.published ?? bug.published };
}
