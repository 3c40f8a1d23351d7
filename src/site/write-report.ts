import { basename, join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { findRuns } from "../results/find-runs.ts";
import { openRun } from "../results/open-run.ts";
import { publishableInfo } from "../results/publish/publishable.ts";
import { isRecall, type ScanOptions, scannersWith, trajectoriesOf } from "../results/scan/scan.ts";
import type { Scanner } from "../results/scan/scanner.ts";
import { scoredPart } from "../results/score/scored-part.ts";
import type { Attempt, Run } from "../results/store/record.ts";
import { damageWarning } from "../results/transcripts.ts";
import { IndexBuilder } from "./index-builder.ts";
import { DATA_FOLDER, INDEX_PATH, trajectoryPath } from "./site-data.ts";
import { checkSiteFolder, replaceSite, type WriteData } from "./site-folder.ts";
import { SourceStore, siteTrajectory } from "./trajectory-files.ts";

export interface ReportOptions extends ScanOptions {
  /** Run folders, `.eval` files, or folders that hold them. */
  readonly runs: readonly string[];
  /** A new or empty folder, or an earlier site. */
  readonly output: string;
  /** Leaves out the samples whose label is refuted. */
  readonly excludeFlagged?: boolean;
}

type Context = WorkOptions & Readonly<{ write: WriteData; sources: SourceStore; scanners: readonly Scanner[] }>;

/** Writes the static site, and gives the path of its first page. */
export async function writeReport({ output, ...options }: ReportOptions): Promise<{ page: string }> {
  await checkSiteFolder(output);
  const paths = await findRuns(options.runs);
  const inTheWay = paths.find((path) => isInside(resolve(output, DATA_FOLDER), resolve(path)));
  if (inTheWay !== undefined)
    throw new InputError(`${inTheWay} lies in the site's data, which is replaced. Move it out.`);
  const scanners = scannersWith(options.scanners);
  await replaceSite(output, async (write) => {
    const [index, sources, ids] = [new IndexBuilder(), new SourceStore(write), new Set<string>()];
    for (const [done, path] of paths.entries()) {
      options.reporter?.progress("Writing the site", done, paths.length, path);
      const run = scoredPart(await openRun(path), options);
      const id = freshId(run, ids);
      const { recalled, damaged } = await writeTrajectories(run, id, { ...options, write, sources, scanners });
      await index.add(run, { id, source: sourceName(path, paths) }, recalled, new Set(damaged.keys()));
      for (const warning of damageWarning([...damaged.values()], "not shown in full"))
        options.reporter?.warn(`${path}: ${warning}`);
    }
    await write(INDEX_PATH, index.build());
    options.reporter?.progress("Writing the site", paths.length, paths.length);
  });
  return { page: join(output, "index.html") };
}

/** Gives the attempts in which the agent recalled something, and what is wrong with those whose transcript is damaged. */
async function writeTrajectories(
  run: Run,
  id: string,
  { write, sources, scanners, signal }: Context,
): Promise<{ recalled: Set<Attempt>; damaged: Map<Attempt, string> }> {
  const damaged = new Map<Attempt, string>();
  const recalled = new Set<Attempt>();
  const places = new Map(run.samples.map((sample, place) => [sample, place]));
  for await (const trajectory of trajectoriesOf(run)) {
    signal?.throwIfAborted();
    const page = await siteTrajectory(run, trajectory, scanners, sources);
    await write(trajectoryPath(id, places.get(trajectory.sample) ?? 0, trajectory.attempt.epoch), page);
    if (page.findings.some(isRecall)) recalled.add(trajectory.attempt);
    if (trajectory.damage !== undefined) damaged.set(trajectory.attempt, trajectory.damage);
  }
  return { recalled, damaged };
}

/** From the run's names, so that links to it survive when other runs are added. */
function freshId({ info }: Run, taken: Set<string>): string {
  const stem = `run-${publishableInfo(info).subject.name}-${info.dataset.variant}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 100);
  let id = stem;
  for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`;
  taken.add(id);
  return id;
}

/** The shortest end of the path that tells it from the others. */
function sourceName(path: string, paths: readonly string[]): string {
  const endOf = (other: string, parts: number): string => resolve(other).split(/[\\/]/).slice(-parts).join("/");
  const parts = [1, 2, 3, 4].find((count) =>
    paths.every((other) => other === path || endOf(other, count) !== endOf(path, count)),
  );
  return parts === undefined ? basename(path) : endOf(path, parts);
}
