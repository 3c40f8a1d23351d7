import type { PackInfo, Provenance } from "../dataset/sample.ts";
import type { Run } from "./store/record.ts";

export interface ChangedFile {
  readonly path: string;
  readonly original: string;
  readonly mutated: string;
  /** For each mutated line (index 0 is line 1), the original lines whose tokens it holds. */
  readonly lineOrigins: Provenance["lineOrigins"][string];
}

/** `why` is a whole sentence, for the user. */
export type SourceChanges =
  | Readonly<{ kind: "changed"; files: readonly ChangedFile[] }>
  | Readonly<{ kind: "unchanged" | "unavailable"; why: string }>;

/** What the mutations did to a sample's files. */
export async function sourceChangesOf(
  from: Pick<Run, "readSources" | "readProvenance" | "readOriginals">,
  { variant, mutations }: Pick<PackInfo, "variant" | "mutations">,
  sampleId: string,
): Promise<SourceChanges> {
  const provenance = await from.readProvenance(sampleId);
  if (provenance === undefined && mutations.length === 0 && variant !== "unknown") {
    return { kind: "unchanged", why: "This variant has no mutations." };
  }
  const sources = await from.readSources(sampleId);
  if (sources === undefined) return unavailable("the run holds no sources");
  if (provenance === undefined) return unavailable("mizan skipped this sample, or another tool mutated it");
  const originals = await from.readOriginals?.(sampleId);
  const files: ChangedFile[] = [];
  for (const [path, lineOrigins] of Object.entries(provenance.lineOrigins)) {
    const [original, mutated] = [originals?.get(path), sources.get(path)];
    if (original === undefined || mutated === undefined) {
      return unavailable("the sample was mutated by mizan 0.1.0, which kept none, or it was removed since");
    }
    if (original !== mutated) files.push({ path, original, mutated, lineOrigins });
  }
  if (files.length === 0) return { kind: "unchanged", why: "The mutations changed nothing in this sample." };
  return { kind: "changed", files };
}

function unavailable(cause: string): SourceChanges {
  return { kind: "unavailable", why: `The original is not available: ${cause}.` };
}
