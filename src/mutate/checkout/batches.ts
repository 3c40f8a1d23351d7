import { join } from "node:path";
import { MizanError } from "../../base/errors.ts";
import { NoVerdict } from "../../cargo/cargo-failures.ts";
import { type BuildContext, CheckSession } from "../../cargo/check/check-session.ts";
import type { Layout } from "../../cargo/check/workspace-copy.ts";
import { hasBuildScript, manifestIn, overridesOf, tableOf } from "../../cargo/manifest.ts";
import { type CrateNeeds, namesOf } from "../../dataset/checkout/crate-needs.ts";
import { narrowWorkspace, type Workspace } from "../../dataset/checkout/workspace.ts";
import { neverCompiled } from "../engine/compiler/targets.ts";
import type { SampleGroup } from "./duplicates.ts";

/** Keeps a scratch copy, and the wait for its first sample, small. */
const BATCH_SIZE = 64;
const DEPENDENCY_KEYS = /^((dev|build)[-_])?dependencies$|^(target|features)$/;

/**
 * Samples that declare the same dependencies. One cargo command serves them all, and resolves the same features as it
 * would for each alone, so no sample's result depends on the others. The session closes when the last has left.
 */
export class Batch {
  readonly crates: SampleGroup[] = [];
  readonly #workspace: Workspace;
  readonly #buildContext: BuildContext;
  #opening: Promise<CheckSession> | undefined;
  #left = 0;

  constructor(workspace: Workspace, buildContext: BuildContext) {
    this.#workspace = workspace;
    this.#buildContext = buildContext;
  }

  async withSession<T>(group: SampleGroup, work: (session: CheckSession) => Promise<T>): Promise<T> {
    try {
      this.#opening ??= this.#open(this.crates);
      const hasImporters = group.importers.length > 0;
      if (this.crates.length === 1 && !hasImporters) return await work(await this.#opening);
      const shared = await this.#opening.catch((error) => {
        if (hasImporters && error instanceof NoVerdict) throw error;
        return undefined;
      });
      if (shared !== undefined && shared.plan.units.length > 0) return await work(shared);
      // One bad manifest stops cargo for all.
      const alone = await this.#open([{ ...group, importers: [] }]);
      return await work(alone).finally(() => alone.copy.close());
    } finally {
      if (++this.#left === this.crates.length) await this.close();
    }
  }

  async close(): Promise<void> {
    const opening = this.#opening;
    this.#opening = undefined;
    await (await opening?.catch(() => undefined))?.copy.close();
  }

  async #open(crates: readonly SampleGroup[]): Promise<CheckSession> {
    const [fault] = crates.flatMap(({ needs }) => needs.faults);
    if (fault !== undefined) throw neverCompiled(fault);
    return CheckSession.open(layoutOf(this.#workspace, crates), this.#buildContext).catch((error) => {
      throw error instanceof MizanError && !(error instanceof NoVerdict) ? neverCompiled(error.message) : error;
    });
  }
}

export async function batchesOf(
  workspace: Workspace,
  crates: readonly SampleGroup[],
  buildContext: BuildContext,
): Promise<Batch[]> {
  const batches: Batch[] = [];
  const open = new Map<string, Batch>();
  const namesakes = new Map<string | undefined, number>();
  for (const group of crates) {
    // A workspace cannot hold two packages of one name.
    const name = group.needs.packages[0]?.name;
    namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
    const key = `${namesakes.get(name)} ${await dependencyKey(workspace, group)}`;
    let batch = open.get(key);
    if (batch === undefined || batch.crates.length === BATCH_SIZE) {
      batch = new Batch(workspace, buildContext);
      open.set(key, batch);
      batches.push(batch);
    }
    batch.crates.push(group);
  }
  return batches;
}

async function dependencyKey({ root, lock }: Workspace, { needs, importers }: SampleGroup): Promise<string> {
  const { crateFolder, packages, isStandalone, faults } = needs;
  if (isStandalone || faults.length > 0 || importers.length > 0) return crateFolder;
  const manifest = await manifestIn(join(root, crateFolder));
  const { name, "rust-version": rustVersion } = tableOf(manifest.package);
  // Cargo runs a build script, again after the mutations, and must do so for this sample alone.
  if (await hasBuildScript(join(root, crateFolder), manifest)) return crateFolder;
  const declared = Object.entries(manifest).filter(
    ([key, table]) => DEPENDENCY_KEYS.test(key) && Object.keys(tableOf(table)).length > 0,
  );
  const needsOthers = declared.some(([key]) => key !== "features");
  return JSON.stringify(
    needsOthers ? [declared, packages.slice(1), lock?.dependenciesOf(String(name)), rustVersion] : [],
  );
}

/** The importers that one workspace can hold with the sample. As members they are checked beside it. */
function importingMembers({ needs, importers }: SampleGroup): CrateNeeds[] {
  const names = new Set([needs.packages[0]?.name]);
  return importers.filter(({ packages: [own], isStandalone, faults }) => {
    const fits = !needs.isStandalone && !isStandalone && faults.length === 0 && !names.has(own?.name);
    names.add(own?.name);
    return fits;
  });
}

function layoutOf(workspace: Workspace, crates: readonly SampleGroup[]): Layout {
  const packageFolders = crates.map(({ needs }) => needs.crateFolder);
  const all = crates.flatMap((group) => [group.needs, ...importingMembers(group)]);
  const members = all.map(({ crateFolder }) => crateFolder);
  const packages = all.flatMap((needs) => needs.packages);
  const standalone = all.find(({ isStandalone }) => isStandalone);
  const exclude = packages.flatMap(({ folder, isApart }) => (isApart && !members.includes(folder) ? folder : []));
  const part = { members, exclude, packageNames: namesOf(packages) };
  const isPatched = overridesOf(workspace.manifest ?? {}).some(({ path }) => path !== undefined);
  return {
    top: workspace.root,
    readable: [workspace.root],
    workspaceFolder: standalone?.crateFolder ?? ".",
    packageFolders,
    replaced: standalone ? new Map() : narrowWorkspace(workspace, part),
    onlyMembersByPath: packages.length === all.length || (exclude.length === 0 && !standalone && !isPatched),
  };
}
