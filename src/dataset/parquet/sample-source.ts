import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { type CrateNeeds, findNeeds, namesOf } from "../checkout/crate-needs.ts";
import { narrowWorkspace, readWorkspace, type Workspace } from "../checkout/workspace.ts";
import { codeSamplesOf, type MizanJson, readMizanJson } from "../mizan-json.ts";
import { excessOf, listTree, readTreeFiles, type TreeFile } from "../read-tree.ts";
import type { SampleSource, SourceEntry } from "../sample.ts";

/** The samples of a dataset or a checkout, read one at a time. */
interface Sources {
  readonly mizanJson: MizanJson;
  /** Its `support` holds a workspace in which it is the only sample. */
  read(sampleId: string): Promise<SampleSource>;
}

export async function openSources(root: string): Promise<Sources> {
  const mizanJson = await readMizanJson(root);
  const workspace = await readWorkspace(root);
  const samples = new Map(codeSamplesOf(mizanJson).map((sample) => [sample.path_to_crate, sample]));
  return {
    mizanJson,
    async read(sampleId) {
      const sample = samples.get(sampleId);
      if (sample === undefined) throw new InputError(`${root} has no sample "${sampleId}".`);
      const needs = await findNeeds(workspace, sample);
      const { files, support } = await listSampleFiles(root, needs);
      return {
        crateFolder: needs.crateFolder,
        files: await readTreeFiles(files),
        support: [...workspaceFiles(workspace, needs), ...(await readTreeFiles(support))],
      };
    },
  };
}

/** The paths of `files` are relative to the crate, and those of `support` to the root. */
export async function listSampleFiles(root: string, { crateFolder, supportFolders }: CrateNeeds) {
  const files = await listTree(root, crateFolder);
  const support: TreeFile[] = [];
  for (const folder of supportFolders) {
    for (const file of await listTree(root, folder)) support.push({ ...file, path: `${folder}/${file.path}` });
  }
  const excess = excessOf([...files, ...support].map(({ size }) => size));
  if (excess !== undefined) throw new InputError(`${join(root, crateFolder)}, with its path dependencies, ${excess}.`);
  return { files, support };
}

function workspaceFiles(workspace: Workspace, { crateFolder, packages, isStandalone }: CrateNeeds): SourceEntry[] {
  if (isStandalone) return [];
  const exclude = packages
    .filter(({ folder, isApart }) => isApart && folder !== crateFolder)
    .map(({ folder }) => folder);
  const files = narrowWorkspace(workspace, { members: [crateFolder], exclude, packageNames: namesOf(packages) });
  return [...files].map(([path, text]) => ({ path, content: Buffer.from(text) }));
}
