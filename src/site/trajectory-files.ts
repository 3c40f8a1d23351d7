import { entryOf } from "../base/collections.ts";
import { digestOf } from "../base/hash.ts";
import type { Sample } from "../dataset/sample.ts";
import { passagesOf } from "../results/scan/passages.ts";
import { findingOf, hitsOf } from "../results/scan/scan.ts";
import type { Scanner, Trajectory } from "../results/scan/scanner.ts";
import { parseAnswer, translatedAnswer } from "../results/score/answers/answer.ts";
import { sourceChangesOf } from "../results/source-changes.ts";
import type { Run } from "../results/store/record.ts";
import { type SiteOriginal, type SiteTrajectory, sourcePath } from "./site-data.ts";
import type { WriteData } from "./site-folder.ts";

type Listing = Pick<SiteTrajectory, "files" | "noOriginal">;

/** Writes each distinct source file once, however many samples and runs hold it. */
export class SourceStore {
  private readonly written = new Set<string>();
  private readonly listings = new Map<string, Listing>();

  constructor(private readonly write: WriteData) {}

  /** The sample's Rust files and labelled files, with their originals. */
  async filesOf(run: Run, { id, labels }: Sample): Promise<Listing> {
    const key = `${run.info.dataset.digest}/${id}`;
    const known = this.listings.get(key);
    if (known !== undefined) return known;
    const sources = await run.readSources(id);
    if (sources === undefined) return { files: null };
    const changes = await sourceChangesOf({ ...run, readSources: async () => sources }, run.info.dataset, id);
    const changed = new Map(changes.kind === "changed" ? changes.files.map((file) => [file.path, file]) : []);
    const files: NonNullable<Listing["files"]>[number][] = [];
    for (const [path, text] of sources) {
      if (!path.endsWith(".rs") && !entryOf(labels.lines, path)) continue;
      const [digest, change] = [await this.store(text), changed.get(path)];
      const original = change && { text: change.original, origins: change.lineOrigins.map(([first = 0]) => first) };
      files.push(original ? [path, digest, await this.store(original)] : [path, digest]);
    }
    const isPlain = changes.kind === "unchanged" && run.info.dataset.mutations.length === 0;
    const listing = { files, noOriginal: changes.kind === "changed" || isPlain ? undefined : changes.why };
    this.listings.set(key, listing);
    return listing;
  }

  private async store(content: string | SiteOriginal): Promise<string> {
    const digest = digestOf(JSON.stringify(content)).slice(0, 32);
    if (!this.written.has(digest)) await this.write(sourcePath(digest), content);
    this.written.add(digest);
    return digest;
  }
}

/** `shown` is the trajectory as it may be published. */
export async function siteTrajectory(
  run: Run,
  shown: Trajectory,
  scanners: readonly Scanner[],
  sources: SourceStore,
): Promise<SiteTrajectory> {
  const trajectory = { ...shown, passages: passagesOf(shown.messages, shown.attempt.answer) };
  const {
    sample,
    passages,
    attempt: { answer, ...attempt },
  } = trajectory;
  const findings: SiteTrajectory["findings"][number][] = [];
  for (const scanner of scanners) {
    const informational = scanner.informational ?? false;
    for (const hit of (await hitsOf(scanner, trajectory)) ?? []) {
      findings.push({ ...findingOf(scanner, trajectory, hit), passage: passages.indexOf(hit.passage), informational });
    }
  }
  return {
    attempt,
    answer: parseAnswer(translatedAnswer({ ...attempt, answer })),
    proofResult: await run.readProofResult?.(attempt),
    labels: sample.labels,
    prompt: passages.some(({ part }) => part === "prompt") ? undefined : run.info.prompt,
    isDamaged: shown.damage !== undefined,
    passages,
    findings,
    ...(await sources.filesOf(run, sample)),
  };
}
