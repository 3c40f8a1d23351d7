import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { temporaryFolder } from "../../testing/folders.ts";
import { treeOf } from "../../testing/mutating.ts";
import { finishReplacing, replaceTogether } from "./replace-together.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, renameSync: vi.fn(real.renameSync) };
});

test("at every moment all files are old or all are new, and a later process can tidy up", async () => {
  const before = { "a.txt": "old a", "deep/er/b.txt": "old b" };
  const after = { "a.txt": "new a", "deep/er/b.txt": "new b", "fresh/c.txt": "new c" };
  const root = temporaryFolder(before);
  const { renameSync } = await vi.importActual("node:fs");
  // Only a rename changes what a reader sees, so a copy taken at each one is all that a kill can leave.
  const moments = [];
  fs.renameSync.mockImplementation((from, to) => {
    renameSync(from, to);
    moments.push(temporaryFolder());
    fs.cpSync(root, moments.at(-1), { recursive: true, verbatimSymlinks: true });
  });
  await replaceTogether(root, new Map(Object.entries(after)));
  fs.renameSync.mockImplementation(renameSync);

  const outcomes = [...moments, root].map((folder) => {
    const present = Object.keys(after).filter((path) => fs.existsSync(join(folder, path)));
    const seen = Object.fromEntries(present.map((path) => [path, fs.readFileSync(join(folder, path), "utf8")]));
    finishReplacing(folder);
    expect(treeOf(folder)).toEqual(seen);
    expect(present.some((path) => fs.lstatSync(join(folder, path)).isSymbolicLink())).toBe(false);
    return seen;
  });
  expect(outcomes).toEqual([...Array(4).fill(before), ...Array(5).fill(after)]);
});
