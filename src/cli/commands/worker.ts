import type { Command } from "commander";
import type { SandboxChoice } from "../../sandbox/sandbox.ts";
import { example, repeated, wholeNumber } from "../arguments.ts";
import { sandboxOption } from "../options/evaluation-options.ts";
import { withProgress } from "../work.ts";

type Flags = Readonly<{
  queue: string;
  sandbox: SandboxChoice;
  concurrency?: number;
  allowBaseUrl?: string[];
  allowAgent?: string[];
  allowMount?: string[];
}>;

export function addWorkerCommand(parent: Command): void {
  parent
    .command("worker")
    .description("Take attempts from a queue until stopped, using this machine's sandbox and keys.")
    .requiredOption("--queue <url>", "the Redis or Valkey server")
    .addOption(sandboxOption())
    .option("--concurrency <n>", "attempts at once (default: 8)", wholeNumber(1))
    .option("--allow-base-url <url>", "a server that may be sent this worker's key; may be repeated", repeated)
    .option("--allow-agent <file>", "an agent file that runs may ask for; may be repeated", repeated)
    .option("--allow-mount <folder>", "a folder that runs may give to --mount; may be repeated", repeated)
    .addHelpText("after", example("mizan worker --queue redis://127.0.0.1:6379"))
    .action(async ({ allowBaseUrl, allowAgent, allowMount, ...flags }: Flags) => {
      const { runWorker } = await import("../../evaluate/schedule/queue/worker.ts");
      await withProgress((work) =>
        runWorker({ ...flags, allowBaseUrls: allowBaseUrl, allowAgents: allowAgent, allowMounts: allowMount, ...work }),
      );
    });
}
