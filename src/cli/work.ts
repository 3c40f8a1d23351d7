import type { WorkOptions } from "../base/reporter.ts";
import { readConfig } from "./config.ts";
import { stderrReporter } from "./stderr-reporter.ts";

/** The reason on the signal of work that the user stopped. */
export class Interrupted extends Error {}

/** Runs a command's work with progress on stderr. The first Ctrl-C asks it to stop; the second ends the process. */
export async function withProgress<T>(work: (options: Required<WorkOptions>) => Promise<T>): Promise<T> {
  // With much free memory V8 lets the heap grow to four times what is live.
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=25");
  const reporter = stderrReporter(await readConfig());
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(130);
    reporter.info("Stopping. Press Ctrl-C again to stop at once.");
    controller.abort(new Interrupted("Stopped."));
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    return await work({ reporter, signal: controller.signal });
  } catch (error) {
    // Ctrl-C also reaches our child processes, whose failure is then no news.
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    reporter.clearProgress();
  }
}
