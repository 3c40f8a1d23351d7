import { printable } from "../base/terminal.ts";

/** A result for people, on stdout. */
export function printText(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** One JSON document, on stdout. JSON leaves the controls above U+007E raw, and terminals obey some of them. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${json}\n`);
}
