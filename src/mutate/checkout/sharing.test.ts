import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mizan, mizanMut } from "../../testing/cli.ts";
import { temporaryFolder, writeFiles } from "../../testing/folders.ts";
import { cargoManifest, checkoutOf, jsonIn, libIn, treeOf } from "../../testing/mutating.ts";
import { publishLocally } from "../../testing/registry.ts";
import { mutateCrates } from "../crates/mutate-crates.ts";
import { mutateCheckout } from "./mutate-checkout.ts";

const RENAME = ["benign-rename-fn"];
const runOf = (checkout) => jsonIn(checkout, "mizan_mutations.json").runs.at(-1);
const sample = (name, manifest, lib, more) => ({
  files: { "Cargo.toml": cargoManifest(name, manifest), "src/lib.rs": lib, ...more },
});

test("equal crates whose tests lie outside them are each checked with their own", async () => {
  const settings = '[lib]\nname = "c"\n[[test]]\nname = "t"\npath = "../t.rs"';
  const checkout = checkoutOf({
    "x/a": sample("a", settings, "pub fn needed() {}", { "../t.rs": "" }),
    "y/b": sample("b", settings, "pub fn needed() {}", { "../t.rs": "pub use c::needed;" }),
  });
  writeFiles(checkout, { "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["samples/x/a", "samples/y/b"]' });
  await mutateCheckout({ checkout, mutations: RENAME });
  expect([libIn(checkout, "x/a"), libIn(checkout, "y/b")]).toEqual([
    expect.stringContaining("fn_"),
    "pub fn needed() {}",
  ]);
});

test("a link is not a duplicate of the file that it shows", async () => {
  const files = { "src/lib.rs": "mod m;", "src/m.rs": "pub fn f() {}" };
  const checkout = checkoutOf({ plain: { files }, linked: { files } });
  writeFiles(checkout, { "m.rs": files["src/m.rs"] });
  rmSync(join(checkout, "samples/linked/src/m.rs"));
  symlinkSync("../../../m.rs", join(checkout, "samples/linked/src/m.rs"));
  await mutateCheckout({ checkout, mutations: RENAME });
  expect(treeOf(checkout)).toMatchObject({
    "samples/plain/src/m.rs": expect.stringContaining("fn_"),
    "samples/linked/src/m.rs": files["src/m.rs"],
  });
});

test("a link that leaves the checkout is refused before anything is read through it", async () => {
  const checkout = checkoutOf({ a: { files: "mod m;" } });
  symlinkSync(join(temporaryFolder({ "m.rs": "" }), "m.rs"), join(checkout, "samples/a/src/m.rs"));
  await expect(mutateCheckout({ checkout, mutations: RENAME })).rejects.toThrow(/m\.rs leaves the dataset/);
});

test("a duplicate's broken provenance fails that sample alone", async () => {
  const checkout = checkoutOf({ one: { files: "pub fn f() {}" }, two: { files: "pub fn f() {}" } });
  await mutateCheckout({ checkout, mutations: RENAME });
  writeFiles(checkout, { ".mizan/provenance/two.json": "{" });
  const { failed, mutated } = await mutateCheckout({ checkout, mutations: ["benign-comments"] });
  expect([mutated, failed]).toEqual([1, [{ sampleId: "two", reason: expect.stringContaining("two.json") }]]);
});

test("one sample's build script decides nothing for another, and the log is the same each time", async () => {
  const gated = '#[cfg(feature = "x")] pub fn f() {}';
  const picky = 'fn main() { assert!(std::env::var("CARGO_FEATURE_X").is_err()) }';
  const broken = (name) => sample(name, "", "", { "build.rs": `fn main() { panic!("cause ${name}") }` });
  const logs = [];
  for (const jobs of [1, 3]) {
    const checkout = checkoutOf({
      picky: sample("picky", "[features]\nx = []", gated, { "build.rs": picky }),
      plain: sample("plain", "[features]\nx = []", gated),
      one: broken("one"),
      two: broken("two"),
    });
    await mutateCheckout({ checkout, mutations: RENAME, jobs });
    logs.push(runOf(checkout));
  }
  expect(logs[0]).toMatchObject({
    samples: { picky: { features_checked: [] }, plain: { features_checked: ["x"] } },
    failed: { one: expect.stringContaining("cause one"), two: expect.stringContaining("cause two") },
  });
  expect(logs[1]).toEqual(logs[0]);
});

test("a remembered pass does not outlive a change to a variable that the code reads", async () => {
  const run = (file) =>
    mutateCrates({
      root: temporaryFolder({
        "Cargo.toml": cargoManifest("subject"),
        ".cargo/config.toml": `[env]\nPART = "${file}"`,
        "src/lib.rs": 'pub const N: u8 = include!(env!("PART")); // a',
        "src/good": "1",
        "src/bad": "true",
      }),
      mutations: ["remove-comments"],
    });
  await run("good");
  await expect(run("bad")).rejects.toThrow(/even before any mutation/);
});

test("each revision of a git dependency gets a build and a verdict of its own", async () => {
  const env = { CARGO_HOME: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() };
  const dependency = temporaryFolder({ "Cargo.toml": cargoManifest("base") });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.org", ...args], { cwd: dependency });
  git("init", "--quiet");
  const exitCodes = [];
  for (const name of ["old", "new"]) {
    writeFiles(dependency, { "src/lib.rs": `pub fn ${name}() {}` });
    git("add", ".");
    git("commit", "--quiet", "--message", name);
    const root = temporaryFolder({
      "Cargo.toml": cargoManifest("subject", `[dependencies]\nbase = { git = "file://${dependency}" }`),
      "src/lib.rs": "pub use base::old; // a",
    });
    execFileSync("cargo", ["fetch", "--quiet"], { cwd: root, env: { ...process.env, ...env } });
    exitCodes.push((await mizanMut(["mutate", "-r", root, "-m", "remove-comments"], { env })).exitCode);
  }
  expect(exitCodes).toEqual([0, 1]);
  expect(existsSync(join(env.XDG_CACHE_HOME, "mizan/dependencies"))).toBe(false);
});

test("equal crates that are locked to different versions are each checked with their own", async () => {
  const env = { CARGO_HOME: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() };
  const versions = { one: ["1.0.0", "pub fn old() {}"], two: ["2.0.0", ""] };
  const releases = Object.values(versions).map(([version, lib]) => ({
    name: "base",
    version,
    files: { "src/lib.rs": lib },
  }));
  publishLocally(env.CARGO_HOME, releases);
  const needing = (name, version) => sample(name, `[dependencies]\nbase = "${version}"`, "pub use base::old; // a");
  const checkout = checkoutOf({ one: needing("one", "1"), two: needing("two", "2") });
  execFileSync("cargo", ["fetch", "--quiet"], { cwd: checkout, env: { ...process.env, ...env } });
  for (const name of ["one", "two"]) writeFiles(join(checkout, "samples", name), needing(name, "*").files);
  await mizan(["mutate", "-m", "remove-comments"], { cwd: checkout, env });
  expect(Object.keys(runOf(checkout).samples)).toEqual(["one"]);
  expect(runOf(checkout).failed.two).toMatch(/even before any mutation/);
});

test("the log names the targets that a broken dependency or a missing feature kept from being checked", async () => {
  const settings = `[dev-dependencies]\nbad = { path = "bad" }`;
  const bad = {
    "bad/Cargo.toml": cargoManifest("bad"),
    "bad/src/lib.rs": "",
    "bad/build.rs": "fn main() { panic!() }",
  };
  const program = '[features]\ncli = []\n[[bin]]\nname = "tool"\npath = "tool.rs"\nrequired-features = ["cli"]';
  const checkout = checkoutOf({
    a: sample("a", settings, "// a", { ...bad, "tests/t.rs": "" }),
    b: sample("b", program, "// a", { "tool.rs": "fn main() {}" }),
  });
  await mutateCheckout({ checkout, mutations: ["remove-comments"] });
  const reason = "it needs bad, which does not build";
  expect(runOf(checkout).samples).toMatchObject({
    a: {
      targets_never_built: [
        { target: "src/lib.rs as a test", reason },
        { target: "tests/t.rs", reason },
      ],
    },
    b: { targets_never_built: [{ target: "tool.rs", reason: "cargo leaves it out with these features" }] },
  });
});

test("an optional dependency that cannot be downloaded fails the sample, and a retry finishes it", async () => {
  const env = { CARGO_HOME: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() };
  const release = { name: "extra", version: "1.0.0", files: { "src/lib.rs": "" } };
  publishLocally(env.CARGO_HOME, [release]);
  const archive = join(env.CARGO_HOME, "local/extra-1.0.0.crate");
  const bytes = readFileSync(archive);
  rmSync(archive);
  const lib = '#[cfg(feature = "extra")] pub fn f() {}';
  const checkout = checkoutOf({ a: sample("a", '[dependencies]\nextra = { version = "1", optional = true }', lib) });
  const mutate = () => mizan(["mutate", "-m", ...RENAME], { cwd: checkout, env });
  expect(await mutate()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("a: its dependencies cannot be downloaded"),
  });
  writeFiles(env.CARGO_HOME, { "local/extra-1.0.0.crate": bytes });
  expect((await mutate()).exitCode).toBe(0);
  expect(libIn(checkout, "a")).toContain("fn fn_");
});

test("a build that is killed is no verdict on a feature", async () => {
  const killed = `fn main() { if std::env::var("CARGO_FEATURE_X").is_ok() {
    std::process::Command::new("sh").args(["-c", &format!("kill -9 {}", std::process::id())]).status().unwrap(); } }`;
  const lib = '#[cfg(feature = "x")] pub fn f() {}';
  const checkout = checkoutOf({ a: sample("a", "[features]\nx = []", lib, { "build.rs": killed }) });
  const { failed } = await mutateCheckout({ checkout, mutations: RENAME });
  expect(failed).toEqual([
    { sampleId: "a", reason: expect.stringMatching(/^cargo ended without a verdict \(signal: 9/) },
  ]);
});

test("the scratch copy of a killed run is removed by a later one, and a folder of the user's is not", async () => {
  const claim = `mizan-mutate-killed/lock/${process.pid}_1_ab_${hostname()}.claim`;
  const TMPDIR = temporaryFolder({
    "mizan-mutate-killed/rustc-recorder": "",
    [claim]: "",
    "mizan-mutate-mine/notes": "",
  });
  for (const path of [claim, "mizan-mutate-killed", "mizan-mutate-mine"]) utimesSync(join(TMPDIR, path), 0, 0);
  const checkout = checkoutOf({ a: { files: "// a" } });
  await mizan(["mutate", "-m", "remove-comments"], { cwd: checkout, env: { TMPDIR } });
  expect(Object.keys(treeOf(TMPDIR)).filter((path) => path.startsWith("mizan"))).toEqual(["mizan-mutate-mine/notes"]);
});
