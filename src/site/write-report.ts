import { join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { cutoffDate } from "../dataset/cutoff.ts";
import { findRuns } from "../results/find-runs.ts";
import { openRun } from "../results/open-run.ts";
import { publishableAttempt } from "../results/publish/publishable.ts";
import { openRecalls } from "../results/recall/find-recalls.ts";
import { isRecall, type ScanOptions, scannersWith, trajectoriesOf } from "../results/scan/scan.ts";
import type { Scanner } from "../results/scan/scanner.ts";
import { scoredPart } from "../results/score/scored-part.ts";
import { markUnknownUsage } from "../results/score/spending.ts";
import type { Attempt, Run } from "../results/store/record.ts";
import { damageWarning } from "../results/transcripts.ts";
import { chartFiles } from "./charts/chart-files.ts";
import { AnswerStore, effectsOf, type PlacedRun } from "./comparison-data.ts";
import { siteContamination } from "./contamination-data.ts";
import { IndexBuilder } from "./index-builder.ts";
import { RunNames, sourceName } from "./run-names.ts";
import { DATA_FOLDER, EFFECTS_PATH, INDEX_PATH, trajectoryPath } from "./site-data.ts";
import { checkSiteFolder, replaceSite, type WriteData } from "./site-folder.ts";
import { SourceStore, siteTrajectory } from "./trajectory-files.ts";

export interface ReportOptions extends ScanOptions {
  /** Run folders, `.eval` files, or folders that hold them. */
  readonly runs: readonly string[];
  /** A new or empty folder, or an earlier site. */
  readonly output: string;
  /** Leaves out the samples whose label is refuted. */
  readonly excludeFlagged?: boolean;
  /** Recall folders, or folders that hold them. Those among `runs` are found without this. */
  readonly recall?: readonly string[];
  /** The end of the training data, for every model. By default, the one that each run records. */
  readonly cutoff?: string;
}

type Context = WorkOptions & Readonly<{ write: WriteData; sources: SourceStore; scanners: readonly Scanner[] }>;

/** Writes the static site, and gives the paths of its first page and of its charts. */
export async function writeReport({ output, ...options }: ReportOptions): Promise<{ page: string; charts: string[] }> {
  await checkSiteFolder(output);
  const paths = await findRuns(options.runs);
  const recalls = await openRecalls(options.recall ?? [], options.runs);
  const cutoff = options.cutoff === undefined ? undefined : cutoffDate(options.cutoff);
  const inTheWay = [...paths, ...recalls.map(({ folder }) => folder)].find((path) =>
    isInside(resolve(output, DATA_FOLDER), resolve(path)),
  );
  if (inTheWay !== undefined)
    throw new InputError(`${inTheWay} lies in the site's data, which is replaced. Move it out.`);
  const scanners = scannersWith(options.scanners);
  const charts = await replaceSite(output, async (write) => {
    const [index, names] = [new IndexBuilder(), new RunNames(paths)];
    const [sources, answers] = [new SourceStore(write), new AnswerStore(write)];
    const placed: PlacedRun[] = [];
    for (const [done, path] of paths.entries()) {
      options.reporter?.progress("Writing the site", done, paths.length, path);
      const run = scoredPart(await openRun(path), options);
      const name = names.of(run, path);
      const { recalled, damaged, published } = await writeTrajectories(run, name.id, {
        ...options,
        write,
        sources,
        scanners,
      });
      await index.add(run, name, recalled, new Set(damaged.keys()));
      await answers.add(run, name.id, published);
      placed.push({ path, name: sourceName(path, paths, 2), dataset: name.benchmark, info: run.info });
      for (const warning of damageWarning([...damaged.values()], "not shown in full"))
        options.reporter?.warn(`${path}: ${warning}`);
    }
    const [built, effects] = [index.build(), await effectsOf(placed, options)];
    const contamination = await siteContamination(placed, { ...options, recalls, cutoff });
    await write(INDEX_PATH, { ...built, contamination });
    await write(EFFECTS_PATH, effects);
    options.reporter?.progress("Writing the site", paths.length, paths.length);
    return chartFiles(built, effects);
  });
  return { page: join(output, "index.html"), charts };
}

/**
 * Gives the attempts in which the agent recalled something, what is wrong with those whose transcript is damaged, and
 * all as they may be published.
 */
async function writeTrajectories(
  run: Run,
  id: string,
  { write, sources, scanners, signal }: Context,
): Promise<{ recalled: Set<Attempt>; damaged: Map<Attempt, string>; published: Attempt[] }> {
  const damaged = new Map<Attempt, string>();
  const recalled = new Set<Attempt>();
  const published: Attempt[] = [];
  const places = new Map(run.samples.map((sample, place) => [sample, place]));
  for await (const trajectory of trajectoriesOf(run)) {
    signal?.throwIfAborted();
    const shown = publishableAttempt(markUnknownUsage(trajectory.attempt, run.info), trajectory.messages);
    const page = await siteTrajectory(run, { ...trajectory, ...shown }, scanners, sources);
    published.push(shown.attempt);
    await write(trajectoryPath(id, places.get(trajectory.sample) ?? 0, trajectory.attempt.epoch), page);
    if (page.findings.some(isRecall)) recalled.add(trajectory.attempt);
    if (trajectory.damage !== undefined) damaged.set(trajectory.attempt, trajectory.damage);
  }
  return { recalled, damaged, published };
}
