import { InvalidArgumentError } from "commander";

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
