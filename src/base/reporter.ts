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

const warningsGiven = new WeakMap<object, Set<string>>();

/** Warns unless the same message has been given before in `scope`. */
export function warnOnce(reporter: Reporter, message: string, scope: object = reporter): void {
  const given = warningsGiven.get(scope) ?? new Set();
  if (!given.has(message)) reporter.warn(message);
  warningsGiven.set(scope, given.add(message));
}
