import { entryOf } from "../base/collections.ts";
import { digestOf } from "../base/hash.ts";
import type { Sample } from "../dataset/sample.ts";
import { publishableAttempt } from "../results/publish/publishable.ts";
import { passagesOf } from "../results/scan/passages.ts";
import { findingOf, hitsOf } from "../results/scan/scan.ts";
import type { Scanner, Trajectory } from "../results/scan/scanner.ts";
import { parseAnswer, translatedAnswer } from "../results/score/answers/answer.ts";
import { markUnknownUsage } from "../results/score/spending.ts";
import type { Run } from "../results/store/record.ts";
import { type SiteTrajectory, sourcePath } from "./site-data.ts";
import type { WriteData } from "./site-folder.ts";

/** Writes each distinct source file once, however many samples and runs hold it. */
export class SourceStore {
  private readonly written = new Set<string>();
  private readonly listings = new Map<string, NonNullable<SiteTrajectory["files"]>>();

  constructor(private readonly write: WriteData) {}

  /** The sample's Rust files and labelled files. */
  async filesOf(run: Run, { id, labels }: Sample): Promise<SiteTrajectory["files"]> {
    const key = `${run.info.dataset.digest}/${id}`;
    const known = this.listings.get(key);
    if (known !== undefined) return known;
    const sources = await run.readSources(id);
    if (sources === undefined) return null;
    const files: [string, string][] = [];
    for (const [path, text] of sources) {
      if (path.endsWith(".rs") || entryOf(labels.lines, path)) files.push([path, await this.store(text)]);
    }
    this.listings.set(key, files);
    return files;
  }

  private async store(text: string): Promise<string> {
    const digest = digestOf(text).slice(0, 32);
    if (!this.written.has(digest)) await this.write(sourcePath(digest), text);
    this.written.add(digest);
    return digest;
  }
}

export async function siteTrajectory(
  run: Run,
  stored: Trajectory,
  scanners: readonly Scanner[],
  sources: SourceStore,
): Promise<SiteTrajectory> {
  const shown = publishableAttempt(markUnknownUsage(stored.attempt, run.info), stored.messages);
  const trajectory = { ...stored, ...shown, passages: passagesOf(shown.messages, shown.attempt.answer) };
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
    labels: sample.labels,
    prompt: passages.some(({ part }) => part === "prompt") ? undefined : run.info.prompt,
    isDamaged: stored.damage !== undefined,
    passages,
    findings,
    files: await sources.filesOf(run, sample),
  };
}
