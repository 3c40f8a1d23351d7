import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { type Command, CommanderError } from "commander";
import { causeOf, codeOf, MizanError, messageOf } from "../base/errors.ts";
import { limitTableWidth, printable } from "../base/terminal.ts";
import { VERSION } from "../base/version.ts";
import { StrictCommand } from "./arguments.ts";
import { Interrupted } from "./work.ts";

export function newProgram(name: string, description: string): Command {
  return new StrictCommand(name).description(description).version(VERSION).exitOverride().showSuggestionAfterError();
}

/** Runs the command line, and turns every failure into one message and an exit code. */
export async function runCommandLine(program: Command): Promise<void> {
  outliveTerminal();
  if (process.stdout.isTTY) limitTableWidth(() => process.stdout.columns || Infinity);
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = explain(error);
  }
}

/** The work and the exit code do not depend on anyone reading along. */
function outliveTerminal(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    // A reader such as `head` has left, or the terminal has. Any other error loses a result that someone waits for.
    if (codeOf(error) === "EPIPE" || (codeOf(error) === "EIO" && process.stdout.isTTY)) return;
    process.exitCode ||= fail(`error: Cannot write the output: ${causeOf(error)}.`, 1);
  });
  // Node undoes the ignoring of this signal that `nohup` sets up. What shows is that it took both outputs off the terminal.
  if (!process.stdout.isTTY && !process.stderr.isTTY) process.on("SIGHUP", () => {});
  // Node restores a terminal's settings as it exits, and aborts if the terminal is gone but still open.
  const terminals = [0, 1, 2].filter(isatty);
  process.on("exit", () => {
    for (const gone of terminals.filter((fd) => !isatty(fd))) closeSync(gone);
  });
}

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Interrupted) return fail(error.message, 130);
  if (process.env.MIZAN_DEBUG) console.error(error);
  if (error instanceof MizanError) return fail(`error: ${error.message}`, error.exitCode);
  if (error instanceof Error && "path" in error) return fail(`error: ${error.path}: ${causeOf(error)}.`, 1);
  return fail(`error: ${messageOf(error)}\nThis is unexpected. Set MIZAN_DEBUG=1 to see where it happened.`, 1);
}

function fail(message: string, exitCode: number): number {
  process.stderr.write(`${printable(message)}\n`);
  return exitCode;
}
