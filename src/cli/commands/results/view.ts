import type { Command } from "commander";
import { example, wholeNumber } from "../../arguments.ts";
import { printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addViewCommand(parent: Command): void {
  parent
    .command("view")
    .description("Serve the leaderboard and trajectories to this machine, until Ctrl-C.")
    .argument("[runs...]", "run folders, .eval files, folders that hold them, or a site (default: the runs below here)")
    .option("--port <number>", "the port on 127.0.0.1 (default: a free one)", wholeNumber(0))
    .addHelpText("after", example("mizan view", "mizan view runs/vanilla runs/benign --port 8000"))
    .action(async (paths: string[], { port }: Readonly<{ port?: number }>) => {
      const { viewRuns } = await import("../../../site/view-runs.ts");
      const runs = paths.length === 0 ? [process.cwd()] : paths;
      await withProgress((work) => viewRuns({ runs, port, onReady: printText, ...work }));
    });
}
