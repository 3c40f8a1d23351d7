import { type CrateCode, crateCodeOf } from "../../dataset/labels/crate-code.ts";
import type { SampleSource, SourceEntry } from "../../dataset/sample.ts";
import { anonymisedTask } from "../../evaluate/task/anonymise/anonymised-task.ts";

/** A sample as someone gets to see it. */
export interface View {
  readonly files: readonly SourceEntry[];
  /** The files of its path dependencies. */
  readonly dependencyFiles: readonly SourceEntry[];
  readonly code: CrateCode;
}

/** As the dataset holds it, which is what another harness may show, and as our agent sees it. */
export type Views<T = View> = Readonly<{ stored: T; agent: T }>;

export function viewsOf(source: SampleSource): Views {
  const dependencyFiles = source.support.filter(({ path }) => path.includes("/"));
  const stored = { files: source.files, dependencyFiles, code: crateCodeOf(source.files) };
  const task = anonymisedTask(source);
  const code = crateCodeOf(task.files);
  // Most files are the same in both, and need to be lexed only once.
  const storedFiles = new Map(stored.code.files.map((file) => [file.path, file]));
  const files = code.files.map(
    (file) => (storedFiles.get(file.path)?.text === file.text && storedFiles.get(file.path)) || file,
  );
  return { stored, agent: { files: task.files, dependencyFiles: task.dependencyFiles, code: { ...code, files } } };
}

export function mapViews<T, U>({ stored, agent }: Views<T>, convert: (view: T) => U): Views<U> {
  return { stored: convert(stored), agent: convert(agent) };
}
