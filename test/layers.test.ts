import { expect, test } from "vitest";
import { packagePath } from "../src/base/paths.ts";
import { runProgram } from "../src/base/process.ts";
import { temporaryFolder } from "../src/testing/folders.ts";

const check = (files) =>
  runProgram(process.execPath, [packagePath("scripts/check-layers.mjs"), temporaryFolder(files)]);

test("a folder may import from itself and from those before it", async () => {
  const files = { "rust/syntax/a.ts": 'import { b } from "../b.ts";\nimport { c } from "../../text/c.ts";' };
  expect(await check(files)).toMatchObject({ exitCode: 0, stderr: "" });
});

test.each([
  ["text/a.ts", 'import type { B } from "../rust/b.ts";', "text/a.ts may not import rust/b.ts"],
  ["text/a.ts", 'await import("../cli/b.ts");', "text/a.ts may not import cli/b.ts"],
  ["cli/a.ts", 'export { b } from "../testing/b.ts";', "cli/a.ts may not import testing/b.ts"],
  ["other/a.ts", "", 'add "other" to the layers'],
])("%s with `%s` is refused", async (file, text, message) => {
  expect(await check({ [file]: text })).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
});
