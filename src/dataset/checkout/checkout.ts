import { existsSync } from "node:fs";
import { chmod, copyFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pMap from "p-map";
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { buildToolsFor } from "../../cargo/toolchain.ts";
import { withDataset } from "../dataset-location.ts";
import { applyFilters, type SampleFilters } from "../filters.ts";
import { codeSamplesOf, type MizanJson, readMizanJson, samplesOf, writeMizanJson } from "../mizan-json.ts";
import { listSampleFiles } from "../parquet/sample-source.ts";
import { listTree, readTreeFiles, realPathInside, type TreeFile } from "../read-tree.ts";
import type { Sample } from "../sample.ts";
import { evidenceFile } from "../triggers/evidence.ts";
import { openTriggers } from "../triggers/read-triggers.ts";
import { writeSampleTriggers } from "../triggers/sample-triggers.ts";
import { isDigested } from "../triggers/shipped-evidence.ts";
import { checkOutputFolder, replaceCheckout, TOOLCHAIN_FILES } from "./checkout-folder.ts";
import { refuseUnfinished } from "./checkout-state.ts";
import { type CrateNeeds, DEPS_FOLDER, findNeeds, namesOf } from "./crate-needs.ts";
import { withoutFlagged } from "./exclude-flagged.ts";
import { MUTATION_LOG_FILE } from "./mutation-log.ts";
import { listOriginals, originalsFolderOf } from "./originals.ts";
import { readProvenance, writeProvenance } from "./provenance.ts";
import { readWholeSize, writeWholeSize } from "./whole-size.ts";
import { narrowWorkspace, readWorkspace, type WorkspacePart } from "./workspace.ts";

export interface CheckoutOptions extends SampleFilters, WorkOptions {
  /** A folder, or a git URL with an optional `#ref`. The default is the current folder if it is one, else the starter. */
  readonly dataset?: string;
  readonly output: string;
  /** Replaces a checkout that is already in `output`. Other files there are left alone. */
  readonly force?: boolean;
}

interface CheckoutResult {
  readonly folder: string;
  readonly samples: readonly Sample[];
}

/** Copies the chosen samples of a dataset into a cargo workspace of their own. */
export function checkout(options: CheckoutOptions): Promise<CheckoutResult> {
  return checkoutKeeping(new Set(), options);
}

/** `checkout`, in which the samples `kept` stay even if their label has been refuted. */
export function checkoutKeeping(kept: ReadonlySet<string>, options: CheckoutOptions): Promise<CheckoutResult> {
  const { reporter = silentReporter } = options;
  const output = resolve(options.output);
  return withDataset(options.dataset, options, async (root) => {
    await refuseUnfinished(root);
    const all = await readMizanJson(root);
    await checkOutputFolder(output, root, options.force ?? false);
    const chosen = await applyFilters(all, options, reporter);
    const mizanJson = options.excludeFlagged ? await withoutFlagged(root, all, chosen, kept, options) : chosen;
    if (mizanJson.vulnerabilities.length === 0) {
      throw new InputError(`None of the ${codeSamplesOf(all).length} samples of the dataset passes the filters.`);
    }
    const wholeSize = await readWholeSize(root, codeSamplesOf(all).length);
    await replaceCheckout(output, async (staging) => {
      await writeCheckout(root, staging, mizanJson, options);
      if (codeSamplesOf(mizanJson).length < wholeSize) await writeWholeSize(staging, wholeSize);
    });
    await warnOfUnmetPin(output, reporter);
    return { folder: output, samples: samplesOf(mizanJson) };
  });
}

async function writeCheckout(root: string, target: string, mizanJson: MizanJson, options: WorkOptions): Promise<void> {
  const { reporter = silentReporter, signal } = options;
  const workspace = await readWorkspace(root);
  const samples = codeSamplesOf(mizanJson);
  const carryTriggers = await triggerCarrier(root, target, mizanJson);
  const copy = copier(target);
  const copyIfThere = async (path: string): Promise<void> => {
    const location = await realPathInside(root, path);
    if (location !== undefined) await copy("", [{ path, location, executable: false }]);
  };
  const allNeeds: CrateNeeds[] = [];
  for (const sample of samples) {
    signal?.throwIfAborted();
    const needs = await findNeeds(workspace, sample);
    for (const fault of needs.faults) reporter.warn(`${sample.path_to_crate} cannot build: ${fault}.`);
    const { files, support } = await listSampleFiles(root, needs);
    await copy(needs.crateFolder, files);
    await copy("", support);
    const provenance = await readProvenance(root, sample.path_to_crate);
    if (provenance) await writeProvenance(target, sample.path_to_crate, provenance);
    const originals = await listOriginals(root, sample.path_to_crate);
    if (originals.length > 0) await copy(originalsFolderOf(sample.path_to_crate), originals);
    await carryTriggers(sample.path_to_crate, files);
    await copyIfThere(evidenceFile(sample.path_to_crate));
    allNeeds.push(needs);
    reporter.progress("Checking out", allNeeds.length, samples.length);
  }
  for (const folder of new Set(samples.flatMap(({ deps }) => deps.map((name) => `${DEPS_FOLDER}/${name}`)))) {
    if (await exists(join(root, folder))) await copy(folder, await listTree(root, folder));
    else reporter.warn(`${folder} is missing, though mizan.json lists it under "deps".`);
  }
  // The log is copied too, so that a selection from a mutated checkout cannot pass for unmutated.
  for (const path of [...TOOLCHAIN_FILES, MUTATION_LOG_FILE]) await copyIfThere(path);
  for (const [name, text] of narrowWorkspace(workspace, commonWorkspace(allNeeds)))
    await writeFile(join(target, name), text);
  await writeMizanJson(target, mizanJson);
}

/** Gives a function that puts a sample's triggers into the checkout. */
async function triggerCarrier(root: string, target: string, mizanJson: MizanJson) {
  const triggers = await openTriggers(root);
  const samples = new Map(samplesOf(mizanJson).map((sample) => [sample.id, sample]));
  return async (sampleId: string, files: readonly TreeFile[]): Promise<void> => {
    const sample = samples.get(sampleId);
    const code = await readTreeFiles(files.filter(({ path }) => isDigested(path)));
    if (sample) await writeSampleTriggers(target, sampleId, await triggers.of(sample, code));
  };
}

/** Our own commands fall back to the installed toolchain, but a plain `cargo` in the checkout does not. */
async function warnOfUnmetPin(folder: string, reporter: Reporter): Promise<void> {
  if (!TOOLCHAIN_FILES.some((name) => existsSync(join(folder, name)))) return;
  // Checking out needs no Rust; the commands that do will say what is missing.
  const tools = await buildToolsFor(folder).catch(() => undefined);
  if (tools?.unmetPin === undefined) return;
  reporter.warn(
    `The dataset pins Rust ${tools.unmetPin}, which cannot be used here, so mizan will use ${tools.description}. ` +
      `To run cargo in the checkout yourself, type "cargo +stable".`,
  );
}

/** Copies each file once, however many samples need it, and makes it writable whatever the dataset was. */
function copier(target: string) {
  const copied = new Set<string>();
  return async (folder: string, files: readonly Omit<TreeFile, "size">[]): Promise<void> => {
    await mkdir(join(target, folder), { recursive: true });
    const copyOne = async ({ path, location, executable }: Omit<TreeFile, "size">): Promise<void> => {
      const destination = join(target, folder, path);
      if (copied.has(destination)) return;
      copied.add(destination);
      await mkdir(dirname(destination), { recursive: true });
      await copyFile(location, destination);
      await chmod(destination, executable ? 0o755 : 0o644);
    };
    await pMap(files, copyOne, { concurrency: 8 });
  };
}

/** One member that cargo cannot load, or two with one name, would break the workspace for all; those stay outside. */
function commonWorkspace(allNeeds: readonly CrateNeeds[]): WorkspacePart {
  const packages = allNeeds.flatMap((needs) => needs.packages);
  const members = packages.filter(({ isApart }) => !isApart);
  const byName = groupBy(members, ({ name }) => name);
  const fits = ({ crateFolder, packages, isStandalone, faults }: CrateNeeds): boolean =>
    !isStandalone &&
    faults.length === 0 &&
    packages.every(({ name, folder, isApart }) =>
      isApart ? folder !== crateFolder : byName.get(name)?.every((other) => other.folder === folder),
    );
  return {
    members: allNeeds.filter(fits).map(({ crateFolder }) => crateFolder),
    exclude: [
      ...allNeeds.filter((needs) => !fits(needs)).map(({ crateFolder }) => crateFolder),
      ...packages.filter(({ isApart }) => isApart).map(({ folder }) => folder),
    ],
    packageNames: namesOf(packages),
  };
}
