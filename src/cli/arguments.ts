import { Command, InvalidArgumentError, type Option } from "commander";

/**
 * Refuses a second value for an option that takes one, where commander would keep the last and drop the first.
 * An option is repeatable if its parser collects the values in an array, as `list` does.
 */
export class StrictCommand extends Command {
  override createCommand(name?: string): Command {
    return new StrictCommand(name);
  }

  override addOption(option: Option): this {
    const given = new Set<string | undefined>();
    return super.addOption(option).on(`option:${option.name()}`, (text?: string) => {
      if (given.add(text).size === 1 || Array.isArray(this.getOptionValue(option.attributeName()))) return;
      // The values are not shown, since a URL may hold a password.
      this.error(`error: option '${option.flags}' takes one value, and was given more than once`);
    });
  }
}

/** Parses an option that takes a whole number of at least `least`. */
export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (!Number.isSafeInteger(value) || value < least) {
      throw new InvalidArgumentError(`Expected a whole number of at least ${least}.`);
    }
    return value;
  };
}

/** Parses an option that takes a day. */
export function isoDay(text: string): string {
  const day = text.trim();
  // `Date` would turn 30 February into a day of March.
  if (new Date(day).toJSON()?.slice(0, 10) === day) return day;
  throw new InvalidArgumentError("Expected a date such as 2026-03-17.");
}

/** Parses an option that may be repeated, and whose values may be separated by commas. */
export function list(text: string, earlier: readonly string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.every((item) => item === "")) throw new InvalidArgumentError("Expected at least one value.");
  return [...earlier, ...items.filter(Boolean)];
}

/** For `command.addHelpText("after", example("mizan ..."))`. */
export function example(...commands: string[]): string {
  return `\nExample:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}

/** For an option that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
