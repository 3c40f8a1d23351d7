/** Where long work tells of itself. The library prints nothing; the command line writes these to stderr. */
export interface Reporter {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  /** The state of the current step. Each call replaces the one before. */
  progress(step: string, done: number, total: number, detail?: string): void;
  /** Called at every change while attempts are made, beside `progress`. */
  snapshot?(snapshot: EvaluationSnapshot): void;
}

/** The step whose progress comes with snapshots. */
export const EVALUATING = "Evaluating";

interface Totals {
  /** Attempts, those of earlier commands included. */
  readonly done: number;
  readonly total: number;
  /** All that was billed. `usd` is null while it is unknown. */
  readonly tokens: number;
  readonly usd: number | null;
}

export interface RunSnapshot extends Totals {
  readonly folder: string;
  readonly label: string;
  /** The number of attempts for each stop reason that has occurred. */
  readonly endings: Readonly<Record<string, number>>;
  /** On a queue, those that were sent. `startedAt` is a reading of `Date.now()`. */
  readonly underWay: readonly Readonly<{ sampleId: string; epoch: number; startedAt: number; messages: number }>[];
}

/** How all the runs of one command stand. */
export interface EvaluationSnapshot extends Totals {
  readonly costLimit?: number;
  /** At the pace of this command so far. Undefined until each endpoint at work has finished an attempt. */
  readonly secondsLeft?: number;
  readonly runs: readonly RunSnapshot[];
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
