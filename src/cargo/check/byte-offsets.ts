import { firstIndex } from "../../text/search.ts";

/** Turns offsets in the UTF-8 form of `text`, which rustc counts, into offsets in the string. */
export function fromByteOffsets(text: string): (byteOffset: number) => number {
  // After each character outside ASCII: the byte offset, and by how much it is ahead.
  const marks: { bytes: number; ahead: number }[] = [];
  let ahead = 0;
  for (const { 0: character, index } of text.matchAll(/\P{ASCII}/gu)) {
    ahead += Buffer.byteLength(character) - character.length;
    marks.push({ bytes: index + character.length + ahead, ahead });
  }
  return (offset) =>
    offset - (marks[firstIndex(marks.length, (at) => (marks[at]?.bytes ?? 0) > offset) - 1]?.ahead ?? 0);
}
