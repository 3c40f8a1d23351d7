import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PAGE, refreshed } from "../scripts/mutation-docs.ts";
import { packagePath } from "../src/base/paths.ts";
import { temporaryFolder, writeFiles } from "../src/testing/folders.ts";

const page = readFileSync(PAGE, "utf8");

test("the catalogue is current (`npm run docs:mutations` writes it)", () => {
  expect(refreshed(page)).toBe(page);
});

test("the guide's own mutation works through the public API", async () => {
  const root = temporaryFolder({
    "Cargo.toml": '[package]\nname = "demo"\nversion = "0.0.0"\nedition = "2021"\n',
    "src/lib.rs": "pub const ON: bool = true; // gone\n",
  });
  const [, script] = /```js\n(.*?)```/s.exec(page);
  const local = script
    .replace('"rustmizan"', JSON.stringify(packagePath("src/index.ts")))
    .replace('"demo"', JSON.stringify(root));
  writeFiles(root, { "guide.mjs": local });
  await import(join(root, "guide.mjs"));
  expect(readFileSync(join(root, "src/lib.rs"), "utf8").trim()).toBe("pub const ON: bool = !!true;");
});
