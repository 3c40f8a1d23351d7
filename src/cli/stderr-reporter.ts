import { mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { causeOf, InputError } from "../base/errors.ts";
import { EVALUATING, type Reporter } from "../base/reporter.ts";
import { printable } from "../base/terminal.ts";
import { type Config, LOG_LEVELS, type LogLevel } from "./config.ts";
import { LiveDisplay } from "./live-display.ts";

const CLEAR_LINE = "\r\u001b[K";
const PIPED_PROGRESS_INTERVAL_MS = 5000;

/** On a terminal progress is one live line, or a display of the attempts; in a pipe it is a line every few seconds. */
export function stderrReporter({ logLevel, logFile }: Config): Reporter & { clearProgress(): void } {
  const { stderr } = process;
  const file = logFile === undefined ? undefined : openLog(logFile);
  const shows = (level: LogLevel): boolean => LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(logLevel);
  let lastProgressAt = Date.now();

  const isLive = stderr.isTTY && process.env.TERM !== "dumb";
  const display = isLive && shows("info") ? new LiveDisplay(stderr) : undefined;
  let hasLine = false;

  const clearLine = (): void => {
    if (hasLine) stderr.write(CLEAR_LINE);
    hasLine = false;
  };
  const log = (level: LogLevel, message: string): void => {
    if (!shows(level)) return;
    const text = printable(message);
    display?.erase();
    clearLine();
    stderr.write(`${level === "warning" ? "warning: " : ""}${text}\n`);
    display?.paint();
    if (file !== undefined) append(file, `${new Date().toISOString()} ${level} ${text}\n`);
  };

  return {
    clearProgress() {
      display?.hide();
      clearLine();
    },
    snapshot(snapshot) {
      clearLine();
      if (snapshot.done < snapshot.total) display?.show(snapshot);
      else display?.hide();
    },
    debug: (message) => log("debug", message),
    info: (message) => log("info", message),
    warn: (message) => log("warning", message),
    progress(step, done, total, detail) {
      const line = `${step} ${done}/${total}${detail ? `  ${detail}` : ""}`.replaceAll("\n", " ");
      if (done < total && isLive) {
        if (display === undefined || step === EVALUATING || display.hasAttemptsUnderWay) return;
        display.hide();
        stderr.write(CLEAR_LINE + printable(line).slice(0, (stderr.columns || 80) - 1));
        hasLine = true;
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
