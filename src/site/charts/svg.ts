import { printable } from "../../base/terminal.ts";

type Attributes = Readonly<Record<string, string | number>>;

/** `content` is markup. Text goes through `label`. */
export function element(tag: string, attributes: Attributes, content?: string): string {
  const pairs = Object.entries(attributes).map(([name, value]) => ` ${name}="${escaped(String(value))}"`);
  return `<${tag}${pairs.join("")}${content === undefined ? "/>" : `>${content}</${tag}>`}`;
}

export function label(text: string, attributes: Attributes): string {
  return element("text", attributes, escaped(text));
}

/** Lines of at most `columns` characters. They end at a space or a name's punctuation, where there is one. */
export function wrapped(text: string, columns: number): string[] {
  const room = Math.max(1, Math.floor(columns));
  const line = new RegExp(`.{1,${room}}(?=$| )|.{1,${room}}(?<=[-_/+])|.{1,${room}}`, "gu");
  return (printable(text).replace(/\s+/g, " ").match(line) ?? [""]).map((part) => part.trim());
}

/** XML has no way to write half a surrogate pair, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
