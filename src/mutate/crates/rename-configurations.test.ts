import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { runProgram } from "../../base/process.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { mutateCrates } from "./mutate-crates.ts";

const MANIFEST = '[package]\nname = "t"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n';
const trap = (file) => readFileSync(packagePath("testdata/traps", file), "utf8");

function copyOf(name) {
  const root = temporaryFolder();
  cpSync(packagePath("testdata", name), root, { recursive: true });
  return root;
}

async function cargo(root, ...args) {
  const { exitCode, stdout, stderr } = await runProgram("cargo", [...args, "--offline"], { cwd: root });
  expect(exitCode, stdout + stderr).toBe(0);
  return stdout;
}

test.each(["benign-rename-var", "benign-rename-fn"])(
  "%s spares a `let` under cfg that hides a function",
  async (name) => {
    const root = temporaryFolder({ "Cargo.toml": MANIFEST, "src/main.rs": trap("cfg-let-hides-fn.rs") });
    const { crates } = await mutateCrates({ root, mutations: [name] });
    expect(crates[0].steps[0].applied).toBeGreaterThan(0);
    expect(Object.keys(crates[0].steps[0].left_alone).join()).toContain("`cfg`");
    expect(await cargo(root, "run", "--release")).toBe(trap("cfg-let-hides-fn.stdout"));
  },
);

test.each(["benign-rename-var", "benign-rename-fn"])(
  "after %s, builds that no check makes print the same",
  async (name) => {
    const root = copyOf("rename-configurations");
    const outputs = async () => [
      await cargo(root, "run", "--release"),
      await cargo(root, "run", "--no-default-features"),
    ];
    const before = await outputs();
    await mutateCrates({ root, mutations: [name] });
    expect(await outputs()).toEqual(before);
    const left = name.endsWith("fn") ? /fn go_\w+/g : /(?:let |\(|\|)go_\w+(?=:| =)/g;
    expect(readFileSync(join(root, "src/main.rs"), "utf8").match(left)).toBeNull();
  },
);

test("a doctest whose fence is an attribute follows the rename", async () => {
  const root = temporaryFolder({ "Cargo.toml": MANIFEST, "src/lib.rs": trap("doctest/fence-opened-by-attribute.rs") });
  await mutateCrates({ root, mutations: ["benign-rename-fn"] });
  expect(readFileSync(join(root, "src/lib.rs"), "utf8")).not.toMatch(/bump|plain/);
  expect(await cargo(root, "test", "--doc")).toContain(trap("doctest/fence-opened-by-attribute.stdout").trim());
});

test("a doctest that attributes, macros or files put together follows the rename, or keeps the name", async () => {
  const root = copyOf("rename-doctests");
  const names = (pattern) => readFileSync(join(root, "src/lib.rs"), "utf8").match(pattern);
  const kept = names(/\bstay_\w+/g);
  await mutateCrates({ root, mutations: ["malignant-rename-fn"] });
  expect([names(/\bstay_\w+/g), names(/\bgo_\w+/g)]).toEqual([kept, null]);
  expect(await cargo(root, "test", "--doc")).toContain("12 passed; 0 failed");
  await mutateCrates({ root, mutations: ["remove-comments"] });
  expect(await cargo(root, "test", "--doc")).toContain(" 0 failed");
});
