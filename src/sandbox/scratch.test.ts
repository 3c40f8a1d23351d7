import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cachePath } from "../base/paths.ts";
import { temporaryFolder, writeFiles } from "../testing/folders.ts";
import { openScratch } from "./scratch.ts";
import { writeTree } from "./write-tree.ts";

beforeEach(() => void vi.stubEnv("XDG_CACHE_HOME", temporaryFolder()));
afterEach(() => vi.unstubAllEnvs());

async function open() {
  const scratch = await openScratch();
  onTestFinished(() => scratch.close());
  return scratch;
}

test("what a dead run left is removed, and what a live one uses is not", async () => {
  const live = dirname((await open()).newPath());
  const dead = cachePath("scratch", "dead");
  writeFiles(dead, { "attempt/workspace/file": "" });
  // The claim of a process in another container with our host's name: it beats, but no such process is in sight.
  const unseen = cachePath("scratch", "unseen");
  writeFiles(unseen, { [`lock/${process.pid}_1_ab_${hostname()}.claim`]: "" });
  for (const folder of [live, dead, unseen]) utimesSync(folder, 0, 0);
  await open();
  expect([live, dead, unseen].map(existsSync)).toEqual([true, false, true]);
});

test("a cache folder appears whole or not at all, and only one maker wins", async () => {
  const scratch = await open();
  const path = cachePath("kind", "key");
  const failing = scratch.cached(path, async (draft) => {
    writeFileSync(join(draft, "half"), "");
    throw new Error("interrupted");
  });
  await expect(failing).rejects.toThrow("interrupted");
  expect(existsSync(path)).toBe(false);
  await Promise.all(["a", "b"].map((name) => scratch.cached(path, async (draft) => mkdirSync(join(draft, name)))));
  expect(["a", "b"].filter((name) => existsSync(join(path, name)))).toHaveLength(1);
});

test("a cache folder that has lost a file is made again, and one that has gained one is not", async () => {
  const scratch = await open();
  const path = cachePath("kind", "key");
  let times = 0;
  const make = () => scratch.cached(path, async (draft) => writeFiles(draft, { "inner/file": `${++times}` }));
  await make();
  writeFiles(path, { "inner/later": "" });
  await make();
  expect(times).toBe(1);
  rmSync(join(path, "inner/file"));
  await make();
  expect([times, readdirSync(join(path, "inner"))]).toEqual([2, ["file"]]);
});

test("a file cannot be written outside its tree", () => {
  const parent = temporaryFolder();
  expect(() => writeTree(join(parent, "tree"), [{ path: "a/../../out", content: "" }])).toThrow("leaves its folder");
  expect(readdirSync(parent)).toEqual(["tree"]);
});

test("a cache that cannot be written is explained", async () => {
  vi.stubEnv("XDG_CACHE_HOME", join(temporaryFolder({ file: "" }), "file"));
  await expect(openScratch()).rejects.toThrow(/Cannot make a folder in .*XDG_CACHE_HOME/);
});
