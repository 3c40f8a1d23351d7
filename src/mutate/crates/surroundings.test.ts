import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installedToolchain } from "../../sandbox/toolchain.ts";
import { mizanMut } from "../../testing/cli.ts";
import { temporaryFolder, writeFiles } from "../../testing/folders.ts";
import { cargoErrors, cargoManifest, checkoutOf, jsonIn, libIn, treeOf } from "../../testing/mutating.ts";
import { publishLocally } from "../../testing/registry.ts";
import { pathWith } from "../../testing/sandboxes.ts";
import { mutateCheckout } from "../checkout/mutate-checkout.ts";
import { mutateCrates } from "./mutate-crates.ts";

const RENAME = ["benign-rename-fn"];

test("a crate is mutated though it compiles files outside its workspace, and those stay as they are", async () => {
  const outside = {
    "README.md": "Text.",
    "data/table.bin": "1",
    "data/linked.txt": "2",
    "shared/util.rs": 'mod inner; pub fn util() { inner::deep() } const T: &str = include_str!("../data/deep.txt");',
    "shared/inner/mod.rs": "pub fn deep() { crate::needed() }",
    "data/deep.txt": "3",
    "linked/one.rs": "pub fn one() {}",
    "linked/folder/mod.rs": "pub fn two() {}",
    "t.rs": "pub use subject::tested;",
  };
  const folder = temporaryFolder({
    ...outside,
    "c/Cargo.toml": cargoManifest("subject", '[[test]]\nname = "t"\npath = "../t.rs"'),
    "c/src/lib.rs": `const R: &str = include_str!("../../README.md");
      const B: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../data/", "table.bin"));
      const L: &str = include_str!("../linked.txt");
      #[path = r"../../shared/util.rs"] mod util;
      mod one; mod folder;
      pub fn needed() {} pub fn tested() {} pub fn free() {}`,
  });
  symlinkSync("../data/linked.txt", join(folder, "c/linked.txt"));
  symlinkSync("../../linked/one.rs", join(folder, "c/src/one.rs"));
  symlinkSync(join(folder, "linked/folder"), join(folder, "c/src/folder"));
  const { crates } = await mutateCrates({ root: join(folder, "c"), mutations: RENAME });
  expect(crates[0].brokenTargets).toEqual([]);
  expect(treeOf(folder)).toMatchObject({
    ...outside,
    "c/src/lib.rs": expect.stringMatching(/tested\(\) {} pub fn fn_/),
  });
  expect(cargoErrors(join(folder, "c"))).toBe("");
});

test("naming a hidden file outside the workspace does not bring it into the sandbox", async () => {
  const folder = temporaryFolder({
    ".keys/id": "host-secret",
    "c/Cargo.toml": cargoManifest("subject"),
    "c/src/lib.rs": 'compile_error!(include_str!("../../.keys/id")); // a',
  });
  const error = await mutateCrates({ root: join(folder, "c"), mutations: ["remove-comments"] }).catch((cause) => cause);
  expect(error.message).toMatch(/couldn't read/);
  expect(error.message).not.toContain("host-secret");
});

const olderRelease = (path) => ({
  [`${path}/Cargo.toml`]: cargoManifest("same").replace("0.1.0", "0.0.1"),
  [`${path}/src/lib.rs`]: "pub fn old() {}",
});
const needingOlder = (path) => ({
  "Cargo.toml": cargoManifest("same", `[dependencies]\nolder = { package = "same", path = "${path}" }`),
  "src/lib.rs": "pub fn new() { older::old() }",
});

test.each(["../deps/older", "older", "../older"])("a sample may depend on its older release in %s", async (path) => {
  const isSample = path === "../older";
  const checkout = checkoutOf({
    a: { files: { ...needingOlder(path), ...olderRelease(path) } },
    ...(isSample ? { older: { files: olderRelease(".") } } : {}),
  });
  expect((await mutateCheckout({ checkout, mutations: RENAME })).failed).toEqual([]);
  expect(libIn(checkout, "a")).toMatch(/fn fn_\w+\(\) { older::old/);
});

test.each(["../older", "older"])("a crate may depend on its older release in %s", async (path) => {
  const root = join(temporaryFolder(), "c");
  writeFiles(root, { ...needingOlder(path), ...olderRelease(path) });
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)["src/lib.rs"]).toMatch(/fn fn_\w+\(\) { older::old/);
});

test("without bubblewrap the user's own flags do not count, and the project's do", async () => {
  const deny = '[build]\nrustflags = ["-D", "warnings"]\n';
  const env = {
    PATH: pathWith((await installedToolchain()).rustc, "env"),
    RUSTFLAGS: "-D warnings",
    CARGO_ENCODED_RUSTFLAGS: "-Dwarnings",
    CARGO_BUILD_RUSTFLAGS: "-D warnings",
    CARGO_HOME: temporaryFolder(),
    XDG_CACHE_HOME: temporaryFolder(),
    TMPDIR: temporaryFolder(),
  };
  publishLocally(env.CARGO_HOME, [{ name: "base", version: "1.0.0", files: { "src/lib.rs": "" } }]);
  writeFiles(env.CARGO_HOME, { "config.toml": `${treeOf(env.CARGO_HOME)["config.toml"]}\n${deny}` });
  const mutate = async (lib, files) => {
    const manifest = cargoManifest("subject", '[dependencies]\nbase = "1"');
    const root = temporaryFolder({ "Cargo.toml": manifest, "src/lib.rs": `fn unused() {} ${lib} // a`, ...files });
    return mizanMut(["mutate", "-r", root, "-m", "remove-comments"], { env });
  };
  const passed = { exitCode: 0, stderr: expect.stringContaining("without a sandbox") };
  const own = { ".cargo/config.toml": '[build]\nrustflags = ["--cfg", "own"]' };
  expect(await mutate('#[cfg(not(own))] compile_error!("lost");', own)).toMatchObject(passed);
  writeFiles(env.TMPDIR, { ".cargo/config.toml": deny });
  expect(await mutate("", {})).toMatchObject(passed);
});

test("a run leaves nothing of the sample in the shared build folder", async () => {
  const env = { CARGO_HOME: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() };
  publishLocally(env.CARGO_HOME, [{ name: "base", version: "1.0.0", files: { "src/lib.rs": "" } }]);
  const root = temporaryFolder({
    "Cargo.toml": cargoManifest("subject", '[dependencies]\nbase = "1"'),
    "build.rs": "fn main() {}",
    "src/lib.rs": "// a",
  });
  expect(await mizanMut(["mutate", "-r", root, "-m", "remove-comments"], { env })).toMatchObject({ exitCode: 0 });
  const left = readdirSync(join(env.XDG_CACHE_HOME, "mizan/dependencies"), { recursive: true });
  expect(left.filter((path) => /subject./.test(path))).toEqual([]);
  expect(left.some((path) => path.includes("libbase"))).toBe(true);
});

test("a test that names a program with a hyphen is checked", async () => {
  const root = temporaryFolder({
    "Cargo.toml": cargoManifest("my-tool"),
    "src/main.rs": "fn main() {} // a",
    "tests/t.rs": 'const PROGRAM: &str = env!("CARGO_BIN_EXE_my-tool");',
  });
  const { crates } = await mutateCrates({ root, mutations: ["remove-comments"] });
  expect(crates[0].brokenTargets).toEqual([]);
});

test("the log holds no path into the build folder", async () => {
  const checkout = checkoutOf({
    a: { files: { "build.rs": "fn main() { panic!() }", "src/lib.rs": "" } },
    b: { files: { "build.rs": "fn main() {}", "src/lib.rs": 'include!(concat!(env!("OUT_DIR"), "/none.rs"));' } },
  });
  await mutateCheckout({ checkout, mutations: ["benign-comments"] });
  const { failed } = jsonIn(checkout, "mizan_mutations.json").runs[0];
  expect(failed).toEqual({
    a: expect.stringContaining("target/…/build"),
    b: expect.stringContaining("target/…/none.rs"),
  });
  expect(JSON.stringify(failed)).not.toMatch(/[0-9a-f]{16}|mizan-mutate/);
});
