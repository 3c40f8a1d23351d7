import { realpathSync } from "node:fs";
import { expect, test } from "vitest";
import { CheckSession, openBuildContext } from "../../cargo/check/check-session.ts";
import { loadParser } from "../../rust/syntax/parse.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { cargoManifest } from "../../testing/mutating.ts";
import { describeWorkspace, layoutOf } from "../crates/workspace-layout.ts";
import { mutatePackage } from "./mutate-package.ts";
import { recipeOf } from "./recipe.ts";

test("a task and its result can pass between threads, and a rename tells its kind", async () => {
  const lib = `mod kept;\npub fn shared() {}\npub fn /* hidden */ twice(n: u8) -> u8 { n * 2 }\n${"\n".repeat(9)}pub fn far() {}\n`;
  const files = { "Cargo.toml": cargoManifest("subject"), "src/lib.rs": lib, "src/kept.rs": "pub fn kept() {}\n" };
  const root = realpathSync(temporaryFolder(files));
  const task = structuredClone({
    folder: ".",
    recipe: recipeOf({ mutations: ["benign-rename-fn", "benign-rename-var"] }),
    restrictions: {
      frozen: [{ paths: ["src/kept.rs"], reason: "frozen" }],
      importedNames: new Set(["shared", "n"]),
      cueLines: new Map([["src/lib.rs", [3]]]),
    },
  });
  const [context] = await Promise.all([openBuildContext(root, 1, {}), loadParser()]);
  const session = await CheckSession.open(await layoutOf(await describeWorkspace(root, context), [root]), context);
  const result = await mutatePackage(task, session).finally(() => session.copy.close());

  expect(structuredClone(result)).toStrictEqual(result);
  expect(result.steps.map(({ renames }) => renames)).toMatchObject([
    [{ from: "twice", kind: "function" }],
    [{ from: "n", kind: "variable" }],
  ]);
  expect(result.steps[0].report.left_alone).toEqual({
    frozen: 1,
    "another package of the workspace uses this name": 1,
    "targeted placement: far from every label": 1,
  });
  expect(result.draft.get("src/lib.rs").text).toContain(`${result.steps[0].renames[0].to}(var_`);
});
