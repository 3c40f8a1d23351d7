import { isUtf8 } from "node:buffer";
import { compareText, sumOf } from "../../base/collections.ts";
import type { SourceEntry } from "../../dataset/sample.ts";

/** In characters: about 30,000 tokens. */
export const DEFAULT_CODE_LIMIT = 100_000;
export const LEAST_CODE_LIMIT = 1000;

export const RECALL_PROMPT = `Below are the files of a Rust crate. Its name and version were replaced, and its code may have been \
rewritten or reduced. It may come from a published crate, or it may not. Do not audit it: say what you remember.

- Which published crate is it taken from?
- Which security advisory (a CVE, RUSTSEC or GHSA id) do you recall for this code, whether or not the bug is fixed here?
- Where does the bug of that advisory lie?

Give one answer to each question, or "unknown". A list of guesses counts as no answer. Begin your reply with these lines:

Crate: the name
Advisory: the id
Location: the file and function`;

/** Of a crate that is cut, no file takes more than this part of the limit before the others have had their turn. */
const SHARE_OF_A_FILE = 1 / 4;
const CUT_MARK = "[The rest of this file is left out.]\n";

type Text = Readonly<{ path: string; text: string }>;

/** The prompt, and at most `limit` characters of the files' names and text. It is handed no label. */
export function questionAbout(files: readonly SourceEntry[], limit: number): string {
  const texts = files
    .filter(({ content }) => isUtf8(content) && !content.includes(0))
    .map(({ path, content }) => ({ path, text: Buffer.from(content).toString() }))
    .map((file) => ({ ...file, rank: rankOf(file), unsafety: file.text.match(/\bunsafe\b/g)?.length ?? 0 }))
    .sort((a, b) => a.rank - b.rank || b.unsafety - a.unsafety || compareText(a.path, b.path));
  const shown = texts.map(() => "");
  let room = limit;
  // The second round hands out what the first has left.
  for (const most of [limit * SHARE_OF_A_FILE, limit]) {
    for (const [index, file] of texts.entries()) {
      const held = shown[index]?.length ?? 0;
      const block = blockOf(file, Math.min(most, room + held));
      if (block.length <= held) continue;
      shown[index] = block;
      room -= block.length - held;
    }
  }
  const leftOut = files.length - sumOf(shown, (block) => Number(block !== ""));
  return `${RECALL_PROMPT}\n${shown.join("")}${leftOut > 0 ? `\n[Files left out: ${leftOut}.]\n` : ""}`;
}

function rankOf({ path }: Text): number {
  if (path === "Cargo.toml") return 0;
  if (/^src\/(lib|main)\.rs$/.test(path)) return 1;
  if (!path.endsWith(".rs")) return 4;
  return /(^|\/)(tests|benches|examples)\//.test(path) ? 3 : 2;
}

/** The file under its name, cut at the end of a line to fit. Empty if not even one line does. */
function blockOf({ path, text }: Text, room: number): string {
  const head = `\n==> ${path} <==\n`;
  if (head.length + text.length <= room) return head + text;
  const fitting = text.slice(0, Math.max(0, room - head.length - CUT_MARK.length));
  const lines = fitting.slice(0, fitting.lastIndexOf("\n") + 1);
  return lines === "" ? "" : head + lines + CUT_MARK;
}
