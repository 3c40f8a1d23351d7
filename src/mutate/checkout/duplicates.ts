import { join, posix } from "node:path";
import { groupBy } from "../../base/collections.ts";
import { isInside } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { hasBuildScript, manifestIn, tableOf } from "../../cargo/manifest.ts";
import { listLinks, readRustFiles } from "../../cargo/package-files.ts";
import { type CrateNeeds, findNeeds } from "../../dataset/checkout/crate-needs.ts";
import type { Workspace } from "../../dataset/checkout/workspace.ts";
import type { CodeSample } from "../../dataset/mizan-json.ts";
import { listTree, readTreeFiles } from "../../dataset/read-tree.ts";
import { cleanRelativePath } from "../../dataset/relative-path.ts";
import { includedFiles, linkedSources } from "../borrowed-files.ts";
import type { Placement } from "./log.ts";

/**
 * Samples that differ only in their package's name and version, and whose code cannot tell. The compiler gives them
 * the same verdicts, so one chain serves them all. Datasets hold many, as one crate often has several bugs.
 */
export interface SampleGroup {
  readonly ids: string[];
  /** What the first sample needs to build. Only that one is compiled. */
  readonly needs: CrateNeeds;
  /** The other samples that depend on it by path. A sample that another one imports is never merged with a duplicate. */
  readonly importers: readonly CrateNeeds[];
  /** Its files and folders that a link leads to, or that another sample includes. Such a sample is never merged either. */
  readonly borrowed: readonly string[];
}

const OWN_VARIABLE = /CARGO_(PKG_(NAME|VERSION)|CRATE_NAME|BIN_|MANIFEST_)/;
const PATH_UPWARDS = /"([^"\n]*\.\.\/[^"\n]*)"/g;

const TARGET_TABLES = ["lib", "bin", "test", "example", "bench"];

/** Groups those of `samples` for which `isWanted` holds. */
export async function groupDuplicates(
  workspace: Workspace,
  samples: readonly CodeSample[],
  placement: Placement,
  isWanted: (sample: CodeSample) => boolean = () => true,
): Promise<SampleGroup[]> {
  const all: CrateNeeds[] = [];
  const wanted: Readonly<{ sample: CodeSample; needs: CrateNeeds; key: string | undefined }>[] = [];
  for (const sample of samples) {
    const needs = await findNeeds(workspace, sample);
    all.push(needs);
    if (isWanted(sample)) wanted.push({ sample, needs, key: await contentKey(workspace, needs) });
  }
  const allBorrowed = borrowedAmong(workspace.root, all);
  const imports = all.flatMap((importer) => importer.packages.slice(1).map(({ folder }) => ({ folder, importer })));
  const importsOf = groupBy(imports, ({ folder }) => folder);
  const byKey = new Map<string, SampleGroup>();
  for (const { sample, needs, key: ownKey } of wanted) {
    const importers = (importsOf.get(needs.crateFolder) ?? []).map(({ importer }) => importer);
    const borrowed = allBorrowed.filter((place) => isInside(join(workspace.root, needs.crateFolder), place));
    const content = importers.length + borrowed.length === 0 ? ownKey : undefined;
    const labels = placement === "targeted" ? [sample.vulnerable_functions, sample.vulnerable_lines] : [];
    const key = JSON.stringify([content ?? needs.crateFolder, labels]);
    const group = byKey.get(key) ?? { ids: [], needs, importers, borrowed };
    group.ids.push(sample.path_to_crate);
    byKey.set(key, group);
  }
  return [...byKey.values()];
}

/** Undefined if the code may read its package's name or version, or a file outside its folder. */
async function contentKey({ root, lock }: Workspace, needs: CrateNeeds): Promise<string | undefined> {
  const { crateFolder, packages, faults } = needs;
  if (faults.length > 0) return undefined;
  const entries = await readTreeFiles(await listTree(root, crateFolder));
  if (listLinks(join(root, crateFolder)).length > 0) return undefined;
  const files = new Map(entries.map(({ path, content }) => [path, Buffer.from(content)]));
  const manifest = await manifestIn(join(root, crateFolder));
  const { name, version: _, ...settings } = tableOf(manifest.package);
  const ownName = new RegExp(`\\b${String(name).replace(/\W/g, ".")}\\b`);
  const looksAround = ([path, content]: [string, Buffer]): boolean => {
    const text = /\.(rs|md)$/.test(path) ? content.toString() : "";
    const places = [...text.matchAll(PATH_UPWARDS)].map(([, place = ""]) => posix.join(posix.dirname(path), place));
    return OWN_VARIABLE.test(text) || ownName.test(text) || places.some((place) => place.startsWith("../"));
  };
  const targets = TARGET_TABLES.flatMap((kind) => manifest[kind] ?? []).map(tableOf);
  if (targets.some(({ path }) => typeof path === "string" && cleanRelativePath(path) === undefined)) return undefined;
  if ((await hasBuildScript(join(root, crateFolder), manifest)) || [...files].some(looksAround)) return undefined;
  files.delete("Cargo.toml");
  const build = [{ ...manifest, package: settings }, packages.slice(1), lock?.dependenciesOf(String(name))];
  return digestOf(JSON.stringify(build), ...[...files].flat());
}

/** Rounds in which each sample comes after those it imports, so that it is checked against their final text. */
export function inImportOrder(crates: readonly SampleGroup[]): SampleGroup[][] {
  const imported = new Set(crates.flatMap(({ needs, importers }) => (importers.length > 0 ? needs.crateFolder : [])));
  const depthOf = ({ needs }: SampleGroup): number =>
    needs.packages.slice(1).filter(({ folder }) => imported.has(folder)).length;
  const depths = [...new Set(crates.map(depthOf))].sort((a, b) => a - b);
  return depths.map((depth) => crates.filter((group) => depthOf(group) === depth));
}

/** The files and folders that samples reach through links, or include from outside themselves. */
function borrowedAmong(root: string, samples: readonly CrateNeeds[]): string[] {
  return samples.flatMap(({ crateFolder, faults }) => {
    if (faults.length > 0) return [];
    const folder = join(root, crateFolder);
    const texts = readRustFiles(folder);
    return [...linkedSources(folder, texts), ...includedFiles(folder, texts).filter((file) => !isInside(folder, file))];
  });
}
