import { basename, resolve } from "node:path";
import { DEFAULT_SEED } from "../mutate/engine/recipe.ts";
import { publishableInfo } from "../results/publish/publishable.ts";
import type { Run, RunInfo } from "../results/store/record.ts";
import type { SiteRun } from "./site-data.ts";

/** `path` is where the run lies, and is not published. */
export type RunName = Pick<SiteRun, "id" | "source"> & Readonly<{ benchmark?: string; path?: string }>;

/** Names the runs of one site so that no two, and no two datasets, can be mistaken for each other. */
export class RunNames {
  private readonly ids = new Set<string>();
  /** For each name of a dataset, what its sample ids stand for. */
  private readonly datasets = new Map<string, Map<string, string>>();

  constructor(private readonly paths: readonly string[]) {}

  of(run: Run, path: string): Required<RunName> {
    const benchmark = this.datasetOf(run);
    return { id: this.freshId(run.info, benchmark), source: sourceName(path, this.paths), benchmark, path };
  }

  /** Datasets of one name and version are two if they give one id to samples of different crates or verdicts. */
  private datasetOf({ info, samples }: Run): string {
    const meanings = samples.map(({ id, crateName, labels }) => [id, `${labels.isVulnerable} ${crateName}`] as const);
    for (let count = 1; ; count++) {
      const name = count === 1 ? benchmarkOf(info) : `${benchmarkOf(info)} (${count})`;
      const known = this.datasets.get(name) ?? new Map<string, string>();
      if (meanings.some(([id, meaning]) => (known.get(id) ?? meaning) !== meaning)) continue;
      this.datasets.set(name, new Map([...known, ...meanings]));
      return name;
    }
  }

  /** From the run's names, so that links to it survive when other runs are added. */
  private freshId(info: RunInfo, benchmark: string): string {
    const { variant, seed = DEFAULT_SEED } = info.dataset;
    const parts = [
      slug(`run-${publishableInfo(info).subject.name}-${variant}`),
      seed !== DEFAULT_SEED && `seed-${seed}`,
      benchmark !== [...this.datasets.keys()][0] && slug(benchmark),
    ];
    const stem = parts.filter(Boolean).join("-");
    let id = stem;
    for (let count = 2; this.ids.has(id); count++) id = `${stem}-${count}`;
    this.ids.add(id);
    return id;
  }
}

export function benchmarkOf({ dataset }: RunInfo): string {
  return `${dataset.benchmarkName} ${dataset.datasetVersion}`.trim() || "unnamed dataset";
}

function slug(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 100);
}

/** The shortest end of the path that tells it from the others. */
export function sourceName(path: string, paths: readonly string[], fewestParts = 1): string {
  const endOf = (other: string, parts: number): string => resolve(other).split(/[\\/]/).slice(-parts).join("/");
  const parts = [1, 2, 3, 4].find(
    (count) =>
      count >= fewestParts && paths.every((other) => other === path || endOf(other, count) !== endOf(path, count)),
  );
  return parts === undefined ? basename(path) : endOf(path, parts);
}
