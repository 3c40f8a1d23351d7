export const MIB = 2 ** 20;

export interface Limits {
  /** For each process, and for all of them together. */
  readonly memoryBytes: number;
  /** Whether memory that a process only reserves counts against its own limit. */
  readonly limitsReservations: boolean;
  /** Threads count too. */
  readonly processes: number;
  readonly fileBytes: number;
  /** The workspace, `/tmp` and the home folder together. */
  readonly diskBytes: number;
  /** A command that prints more is ended. */
  readonly outputBytes: number;
  /** Of longer output, only the start and the end are kept. */
  readonly shownBytes: number;
  /** The largest file that `readFile` returns. */
  readonly answerBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  memoryBytes: 4096 * MIB,
  limitsReservations: true,
  processes: 512,
  fileBytes: 1024 * MIB,
  diskBytes: 8192 * MIB,
  outputBytes: 10 * MIB,
  shownBytes: 16 * 1024,
  answerBytes: MIB,
};
