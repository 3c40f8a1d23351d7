import { mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { causeOf, InputError } from "../base/errors.ts";
import type { Reporter } from "../base/reporter.ts";
import { printable } from "../base/terminal.ts";
import { type Config, LOG_LEVELS, type LogLevel } from "./config.ts";

const CLEAR_LINE = "\r\u001b[K";
const PIPED_PROGRESS_INTERVAL_MS = 5000;

/** On a terminal progress is one live line; in a pipe it is a line every few seconds. */
export function stderrReporter({ logLevel, logFile }: Config): Reporter & { clearProgress(): void } {
  const { stderr } = process;
  const file = logFile === undefined ? undefined : openLog(logFile);
  const shows = (level: LogLevel): boolean => LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(logLevel);
  let lastProgressAt = Date.now();

  const clearProgress = (): void => {
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  };
  const log = (level: LogLevel, message: string): void => {
    if (!shows(level)) return;
    const text = printable(message);
    clearProgress();
    stderr.write(`${level === "warning" ? "warning: " : ""}${text}\n`);
    if (file !== undefined) append(file, `${new Date().toISOString()} ${level} ${text}\n`);
  };

  return {
    clearProgress,
    debug: (message) => log("debug", message),
    info: (message) => log("info", message),
    warn: (message) => log("warning", message),
    progress(step, done, total, detail) {
      const line = `${step} ${done}/${total}${detail ? `  ${detail}` : ""}`.replaceAll("\n", " ");
      if (done < total && stderr.isTTY) {
        if (shows("info")) stderr.write(CLEAR_LINE + printable(line).slice(0, (stderr.columns || 80) - 1));
      } else if (done >= total || Date.now() - lastProgressAt >= PIPED_PROGRESS_INTERVAL_MS) {
        lastProgressAt = Date.now();
        log("info", line);
      }
    },
  };
}

function append(file: number, line: string): void {
  try {
    writeSync(file, line);
  } catch {
    // A run waits out a full disk, and has to be able to say so. The line is on stderr too.
  }
}

function openLog(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "a");
  } catch (cause) {
    throw new InputError(`Cannot write the log_file ${path}: ${causeOf(cause)}.`, { cause });
  }
}
