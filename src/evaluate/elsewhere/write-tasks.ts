import { mkdirSync, readdirSync, rmdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { causeOf, InputError, WorkError } from "../../base/errors.ts";
import { silentReporter, type WorkOptions, warnOnce } from "../../base/reporter.ts";
import { removeTree } from "../../base/temporary-folder.ts";
import { openPack } from "../../dataset/parquet/open-pack.ts";
import type { Pack } from "../../dataset/sample.ts";
import { openScratch, type Scratch } from "../../sandbox/scratch.ts";
import { FILE_TIME, writeTree } from "../../sandbox/write-tree.ts";
import { anonymisedTask } from "../task/anonymise/anonymised-task.ts";
import { planFor } from "../task/compiled.ts";
import { DEFAULT_PROMPT } from "../task/prompt.ts";
import { UNLOCKED } from "../task/task-sandbox.ts";
import { type Dependencies, dependencyKey, hasDependencies, vendor } from "../task/vendor.ts";
import { dependencyCopier } from "./copy-dependencies.ts";
import { cargoConfig, leadingBack, leadingTo } from "./relocate.ts";
import { taskOrigins } from "./task-ids.ts";

export interface TasksOptions extends WorkOptions {
  /** A parquet file. */
  readonly dataset: string;
  /** A new or empty folder. */
  readonly output: string;
}

/** The content of `tasks.json`. Its paths are relative to the folder that holds it. */
export interface TaskList {
  readonly version: 1;
  readonly prompt: string;
  readonly tasks: readonly ListedTask[];
}

/** The folder named `task_id` is the agent's workspace. It reaches `dependencies` by a relative path. */
type ListedTask = Readonly<{ task_id: string; dependencies: string | null }>;

const [LIST_FILE, PROMPT_FILE] = ["tasks.json", "prompt.txt"];
/** Hidden, so that a shell's `*` followed by a slash matches only tasks. */
const DEPENDENCIES_FOLDER = ".deps";

/** Writes each task as our own agent gets it, for another harness. Nothing in the folder depends on a label. */
export async function writeTasks(options: TasksOptions): Promise<TaskList> {
  const { output, reporter } = options;
  const pack = await openPack(options.dataset);
  if (pack.info.placement === "targeted") {
    reporter?.warn("This variant's cues have targeted placement, so its code gives the labelled lines away.");
  }
  const scratch = await openScratch();
  try {
    const isNew = claim(output);
    const written = new Set<string>();
    const place = (name: string): string => {
      written.add(name);
      return join(output, name);
    };
    return await writeAll(pack, place, scratch, options).catch(async (cause) => {
      for (const name of written) await removeTree(join(output, name));
      if (isNew && readdirSync(output).length === 0) rmdirSync(output);
      const isOfDisk = cause instanceof Error && "syscall" in cause;
      throw isOfDisk ? new WorkError(`Cannot write the tasks to ${output}: ${causeOf(cause)}.`, { cause }) : cause;
    });
  } finally {
    await scratch.close();
  }
}

/** Whether the folder had to be made. */
function claim(output: string): boolean {
  try {
    if (mkdirSync(output, { recursive: true }) !== undefined) return true;
    if (readdirSync(output).length === 0) return false;
  } catch (cause) {
    throw new InputError(`Cannot use ${output} as a folder: ${causeOf(cause)}.`, { cause });
  }
  throw new InputError(`${output} is not empty. Choose a new or empty folder.`);
}

async function writeAll(pack: Pack, place: (name: string) => string, scratch: Scratch, work: WorkOptions) {
  const { reporter = silentReporter, signal } = work;
  const shared = new Map<string, Dependencies>();
  const copy = dependencyCopier();
  const tasks: ListedTask[] = [];
  // In the order of the ids, since inode numbers and creation times show the order of writing.
  for (const [taskId, { sampleId }] of await taskOrigins(pack, work)) {
    const source = await pack.readSource(sampleId);
    const task = anonymisedTask(source);
    signal?.throwIfAborted();
    const ownManifests = leadingBack(taskId, task.dependencyFiles);
    const key = ownManifests.length > 0 ? taskId : hasDependencies(task) ? dependencyKey(task) : undefined;
    if (key !== undefined && !shared.has(key)) {
      const vendored = await vendor(task, scratch, { signal });
      const target = join(place(DEPENDENCIES_FOLDER), key);
      copy(vendored.folder, target);
      writeTree(target, ownManifests);
      utimesSync(place(DEPENDENCIES_FOLDER), FILE_TIME, FILE_TIME);
      shared.set(key, vendored);
    }
    const dependencies = key === undefined ? undefined : shared.get(key);
    const fault = task.faults.join("\n") || dependencies?.fault;
    if (fault) reporter.warn(`${sampleId} is packed with a fault, and may not build. It is still written.\n${fault}`);
    if (task.needsDownloads && !task.files.some(({ path }) => path === "Cargo.lock"))
      warnOnce(reporter, UNLOCKED, pack);
    const { folder, workspace } = planFor(place(taskId), task.files, dependencies);
    const beside = `${DEPENDENCIES_FOLDER}/${key}`;
    writeTree(
      folder,
      dependencies === undefined
        ? workspace
        : [...leadingTo(beside, workspace, source.crateFolder), cargoConfig(beside, dependencies.config)],
    );
    tasks.push({ task_id: taskId, dependencies: dependencies === undefined ? null : beside });
    reporter.progress("Writing tasks", tasks.length, pack.samples.length);
  }
  const list: TaskList = { version: 1, prompt: PROMPT_FILE, tasks };
  // The list comes last, so a folder that has it is whole.
  const texts = { [PROMPT_FILE]: DEFAULT_PROMPT, [LIST_FILE]: `${JSON.stringify(list, null, 2)}\n` };
  for (const [name, text] of Object.entries(texts)) {
    writeFileSync(place(name), text);
    utimesSync(place(name), FILE_TIME, FILE_TIME);
  }
  return list;
}
