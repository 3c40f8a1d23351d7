import { once } from "node:events";
import type { WorkOptions } from "../base/reporter.ts";
import { withTemporaryFolder } from "../base/temporary-folder.ts";
import { serveSite } from "./serve-site.ts";
import { isSite } from "./site-folder.ts";
import { writeReport } from "./write-report.ts";

export interface ViewOptions extends Required<WorkOptions> {
  /** As for a report; or one site, which is served as it is. */
  readonly runs: readonly string[];
  readonly port?: number;
  onReady(url: string): void;
}

/** Serves the site of some runs until the signal is aborted. */
export async function viewRuns({ runs, port, onReady, ...work }: ViewOptions): Promise<void> {
  const serve = async (folder: string): Promise<void> => {
    const server = await serveSite(folder, port);
    onReady(server.url);
    if (!work.signal.aborted) await once(work.signal, "abort");
    await server.close();
  };
  const [first] = runs;
  if (first !== undefined && runs.length === 1 && (await isSite(first))) return serve(first);
  return withTemporaryFolder("view", async (output) => {
    await writeReport({ runs, output, ...work });
    await serve(output);
  });
}
