import type { FileEntry } from "../../sandbox/write-tree.ts";
import type { Asking, Purpose } from "../gateway/threads.ts";
import type { ReasoningEffort } from "../settings.ts";

/** Where a sandbox shows the installed `node_modules`, and the Node that runs us. Neither is on the PATH. */
export const PACKAGES = "/opt/agent/node_modules";
export const NODE = "/opt/node/node";

/** The gateway waits out an outage by itself, so a program's own patience must not end first. It fits 31 bits. */
export const PATIENCE_MS = 2_000_000_000;

export interface LaunchSetting {
  /** The provider's name for the model. */
  readonly model: string;
  /** The gateway, without a path. */
  readonly origin: string;
  readonly key: string;
  readonly effort: ReasoningEffort | undefined;
}

export interface Launch {
  /** Bash. The prompt is in the file `$MIZAN_PROMPT_FILE`. */
  readonly command: string;
  readonly env: Readonly<Record<string, string>>;
  readonly home?: readonly FileEntry[];
}

/** How to install a coding agent from npm, and run it without questions, web tools or a second model. */
export interface CodingAgent {
  readonly name: string;
  readonly npmPackage: string;
  /** The one that the tests run. */
  readonly version: string;
  /** What is run, below `node_modules`. */
  readonly entry: string;
  /** Those whose protocol it speaks. */
  readonly providers: readonly string[];
  readonly efforts: readonly ReasoningEffort[];
  /** It ends when a stream breaks off. So it gets each reply once that is whole, and we can ask again unnoticed. */
  readonly needsWholeReplies?: true;
  launch(setting: LaunchSetting): Launch;
  purposeOf(request: Asking): Purpose;
}
