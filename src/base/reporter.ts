/** Where long work tells of itself. The library prints nothing; the command line writes these to stderr. */
export interface Reporter {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  /** The state of the current step. Each call replaces the one before. */
  progress(step: string, done: number, total: number, detail?: string): void;
}

export const silentReporter: Reporter = { debug() {}, info() {}, warn() {}, progress() {} };

/** What every long operation accepts. */
export interface WorkOptions {
  readonly reporter?: Reporter;
  readonly signal?: AbortSignal;
}
