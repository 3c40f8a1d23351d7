import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mizan } from "../../testing/cli.ts";
import {
  cargoToml,
  datasetFiles,
  datasetFolder,
  FIRST_BYTE,
  snapshotOf,
  warningCollector,
} from "../../testing/datasets.ts";
import { temporaryFolder, writeFiles } from "../../testing/folders.ts";
import { checkout } from "./checkout.ts";

const ONE = [{ id: "v1/a-file" }];
const newOutput = () => join(temporaryFolder(), "out");
const idsOf = async (options) => (await checkout({ output: newOutput(), ...options })).samples.map(({ id }) => id);
const cargoCheck = (cwd) => execFileSync("cargo", ["check", "--offline", "--quiet"], { cwd, stdio: "pipe" });

describe("filters", () => {
  const SAMPLES = [
    { id: "v1/a-file", entry: { year: 2019 } },
    { id: "v1/b-file", fixed: true },
    { id: "v1/c-crate" },
    { id: "v2/d-file", entry: { year: 2025 }, labels: { cwe_type: ["CWE-416"] } },
    { id: "v2/e-file", fixed: true },
    { id: "v3/f-crate", entry: { year: null } },
  ];

  test.each([
    [{}, "acdf"],
    [{ includeFixed: true }, "abcdef"],
    [{ level: "crate" }, "cf"],
    [{ vulnIds: ["v1", "v3"] }, "acf"],
    [{ year: 2019 }, "ac"],
    [{ since: 2019 }, "acd"],
    [{ since: 2020 }, "d"],
    [{ cweTypes: ["416"], includeFixed: true }, "de"],
    [{ cweTypes: ["cwe-416", "CWE-125"], level: "file", year: 2019 }, "a"],
  ])("%j takes %s", async (filters, letters) => {
    const ids = await idsOf({ dataset: datasetFolder(SAMPLES), ...filters });
    expect(ids.map((id) => id[3]).join("")).toBe(letters);
  });

  test("an unknown id is warned of, and no sample at all is refused", async () => {
    const { warnings, reporter } = warningCollector();
    const output = newOutput();
    await expect(checkout({ dataset: datasetFolder(SAMPLES), output, vulnIds: ["v9"], reporter })).rejects.toThrow(
      /None of the 6/,
    );
    expect([warnings, existsSync(output)]).toEqual([['The dataset has no vulnerability "v9".'], false]);
  });

  test("the command takes lists as people type them, in a folder with spaces and accents", async () => {
    const cwd = join(temporaryFolder(), "mes données");
    writeFiles(cwd, datasetFiles(SAMPLES));
    const result = await mizan(["checkout", "-v", "v1, v2", "-c", "cwe-416,787", "-l", "File", "--include-fixed"], {
      cwd,
    });
    expect(result).toMatchObject({ exitCode: 0, stdout: "Checked out 1 vulnerable and 1 fixed samples into output\n" });
    expect(Object.keys(snapshotOf(join(cwd, "output/samples")))).toHaveLength(4);
  });

  test("flagged samples are judged against the whole dataset", async () => {
    const code = (text) => ({ "src/lib.rs": `${FIRST_BYTE}${text}` });
    const dataset = datasetFolder([
      { id: "v1/opposite", files: code("struct A;") },
      { id: "v1/twin", fixed: true, files: code("struct A; // fixed") },
      { id: "v2/different", files: code("struct B;") },
      { id: "v3/other-line", files: code("struct B;"), labels: { vulnerable_lines: { "src/lib.rs": [1] } } },
      { id: "v4/empty", files: { "src/lib.rs": "#![no_std]\nmod a;", "src/a.rs": "", "src/b.rs": FIRST_BYTE } },
      { id: "v5/copy" },
      { id: "v6/agreeing-copy" },
    ]);
    expect(await idsOf({ dataset, excludeFlagged: true })).toEqual(["v5/copy", "v6/agreeing-copy"]);
  });
});

describe("the workspace", () => {
  test("keeps the settings and path dependencies that samples rely on, and drops a member that cannot be fetched", async () => {
    const locked = (name, rest = "") => `[[package]]\nname = "${name}"\nversion = "0.1.0"\n${rest}\n`;
    const manifest = `[package]\nname = "a"\nedition = "2021"\nversion.workspace = true\n[dependencies]\nouter.workspace = true\npatched = "0.1"`;
    const dataset = datasetFolder(
      [{ id: "v1/a-file", files: { "Cargo.toml": manifest, "src/lib.rs": "pub use outer::X; pub use patched::Y;" } }],
      {
        "Cargo.toml": `[workspace]\nresolver = "2"\nmembers = ["tool", "samples/v1/*"]\ndefault-members = ["tool"]
          package.version = "0.1.0"\ndependencies.outer.path = "samples/deps/outer"
          [patch.crates-io]\npatched.path = "vendor/patched"\nremote.git = "file:///nowhere"
          [profile.dev]\noverflow-checks = false`,
        "Cargo.lock": `version = 3\n${[
          locked("a", 'dependencies = ["outer", "patched"]'),
          locked("inner"),
          locked("outer", 'dependencies = ["inner"]'),
          locked("patched"),
          locked("remote", 'source = "git+file:///nowhere#00"'),
          locked("tool", 'dependencies = ["remote"]'),
        ].join("")}`,
        "samples/deps/outer/Cargo.toml": cargoToml(
          "outer",
          '[target."cfg(all())".dependencies]\ninner.path = "../inner"',
        ),
        "samples/deps/outer/src/lib.rs": "pub use inner::X;",
        "samples/deps/inner/Cargo.toml": cargoToml("inner"),
        "samples/deps/inner/src/lib.rs": "pub struct X;",
        "vendor/patched/Cargo.toml": cargoToml("patched"),
        "vendor/patched/src/lib.rs": "pub struct Y;",
      },
    );
    const { folder } = await checkout({ dataset, output: newOutput() });
    const read = (name) => parse(readFileSync(join(folder, name), "utf8"));
    expect(read("Cargo.lock").package.map(({ name }) => name)).toEqual(["a", "inner", "outer", "patched"]);
    expect(read("Cargo.toml").profile).toEqual({ dev: { "overflow-checks": false } });
    cargoCheck(folder);
  });

  test("keeps a toolchain pin, and says if it cannot be met", async () => {
    const { warnings, reporter } = warningCollector();
    const pin = '[toolchain]\nchannel = "1.3.0"\n';
    vi.stubEnv("RUSTUP_TOOLCHAIN", undefined);
    onTestFinished(() => vi.unstubAllEnvs());
    const { folder } = await checkout({
      dataset: datasetFolder(ONE, { "rust-toolchain.toml": pin }),
      output: newOutput(),
      reporter,
    });
    expect(snapshotOf(folder)["rust-toolchain.toml"]).toBe(pin);
    expect(warnings).toEqual([expect.stringMatching(/pins Rust 1\.3\.0.*will use rustc/)]);
  });

  test("still loads when samples share a name, are workspaces themselves, or are broken", async () => {
    const { warnings, reporter } = warningCollector();
    const dataset = datasetFolder([
      { id: "v1/good" },
      { id: "v2/same" },
      { id: "v3/same" },
      { id: "v4/own", files: { "Cargo.toml": cargoToml("own", "[workspace]") } },
      { id: "v5/broken", files: { "Cargo.toml": "[package" } },
      {
        id: "v6/lacking",
        files: { "Cargo.toml": cargoToml("lacking", '[dependencies]\ngone.path = "../../deps/gone"') },
      },
    ]);
    const { folder } = await checkout({ dataset, output: newOutput(), reporter });
    expect(parse(readFileSync(join(folder, "Cargo.toml"), "utf8")).workspace.members).toEqual(["samples/v1/good"]);
    expect(warnings).toEqual([
      expect.stringMatching(/v5.*not valid TOML/),
      expect.stringMatching(/v6.*gone\/Cargo.toml is missing/),
    ]);
    for (const crate of ["", "samples/v3/same", "samples/v4/own"]) cargoCheck(join(folder, crate));
  });
});

describe("files", () => {
  test("build output, history and the README beside a sample stay behind; a module named target does not", async () => {
    const files = { "target/debug/x": "", ".git/HEAD": "", "src/target/mod.rs": "", ".gitignore": "*" };
    const dataset = datasetFolder([{ id: "v1/a-file", files }], { "samples/v1/README.md": "CVE", LICENSE: "MIT" });
    symlinkSync("../../../LICENSE", join(dataset, "samples/v1/a-file/LICENSE"));
    const { folder } = await checkout({ dataset, output: newOutput() });
    expect(Object.keys(snapshotOf(join(folder, "samples/v1")))).toEqual(
      [".gitignore", "Cargo.toml", "LICENSE", "src/lib.rs", "src/target/mod.rs"].map((path) => `a-file/${path}`),
    );
  });

  const link = (target) => (crate) => symlinkSync(target ?? temporaryFolder({ secret: "" }), join(crate, "link"));
  const dependOn = (path) => (crate) =>
    writeFiles(crate, { "Cargo.toml": cargoToml("a", `[dependencies]\nx.path = "${path}"`) });
  test.each([
    ["a link out of the dataset", link(), /link leaves the dataset/],
    ["a link to a folder above", link(".."), /link to a folder above itself/],
    ["a link to nothing", link("gone"), /link to nothing/],
    ["a dependency out of the dataset", dependOn("../../../../x"), /"..\/..\/..\/..\/x" leaves the dataset/],
    ["a dependency on its own parent", dependOn(".."), /holds more than its own code/],
    ["no folder", (crate) => rmSync(crate, { recursive: true }), /a-file is missing/],
  ])("a sample with %s is refused, and the old checkout stays", async (_, spoil, message) => {
    const dataset = datasetFolder(ONE);
    const { folder: output } = await checkout({ dataset, output: newOutput() });
    const before = snapshotOf(output);
    spoil(join(dataset, "samples/v1/a-file"));
    await expect(checkout({ dataset, output, force: true })).rejects.toThrow(message);
    expect(snapshotOf(output)).toEqual(before);
  });
});

describe("--force", () => {
  test("is needed for a folder that is not empty, and replaces the checkout but nothing else", async () => {
    const dataset = datasetFolder([...ONE, { id: "v2/b-file" }]);
    const { folder: output } = await checkout({ dataset, output: newOutput(), vulnIds: ["v1"] });
    writeFiles(output, { "notes.txt": "mine", "mizan_mutations.json": "{}", ".mizan/unfinished": "" });
    await expect(checkout({ dataset, output })).rejects.toThrow(/not empty.*--force/);
    await checkout({ dataset, output, force: true, vulnIds: ["v2"] });
    expect(Object.keys(snapshotOf(output))).toEqual([
      ".mizan/part.json",
      "Cargo.toml",
      "mizan.json",
      "notes.txt",
      "samples/v2/b-file/Cargo.toml",
      "samples/v2/b-file/src/lib.rs",
    ]);
  });

  test.each(["data", ".", "data/samples", "data/samples/v1/new", "alias"])(
    "cannot write over the dataset through %s",
    async (output) => {
      const top = temporaryFolder();
      writeFiles(join(top, "data"), datasetFiles(ONE));
      symlinkSync("data", join(top, "alias"));
      const before = snapshotOf(join(top, "data"));
      const options = { dataset: join(top, "data"), output: join(top, output), force: true };
      await expect(checkout(options)).rejects.toThrow(/overlaps the dataset/);
      expect(snapshotOf(join(top, "data"))).toEqual(before);
    },
  );

  test("does not make a folder of a file", async () => {
    const output = join(temporaryFolder({ file: "" }), "file/out");
    await expect(checkout({ dataset: datasetFolder(ONE), output, force: true })).rejects.toThrow(
      /Cannot write.*not a folder/,
    );
  });

  test("does not replace a folder of the user's with a path dependency of the same name", async () => {
    const files = { "Cargo.toml": cargoToml("a", '[dependencies]\nx.path = "../../../vendor/x"') };
    const dataset = datasetFolder([{ id: "v1/a-file", files }], { "vendor/x/Cargo.toml": cargoToml("x") });
    const output = temporaryFolder({ "vendor/mine": "" });
    await expect(checkout({ dataset, output, force: true })).rejects.toThrow(/would replace vendor/);
    expect(snapshotOf(output)).toEqual({ "vendor/mine": "" });
  });

  test("does not replace the manifest of the project that the user stands in", async () => {
    const cwd = temporaryFolder({ "Cargo.toml": "mine" });
    const { exitCode, stderr } = await mizan(["checkout", "-o", ".", "--force"], { cwd });
    expect([exitCode, snapshotOf(cwd)]).toEqual([2, { "Cargo.toml": "mine" }]);
    expect(stderr).toMatch(/would replace its Cargo\.toml/);
  });
});

describe("where the dataset is", () => {
  test("a git URL gives its head, or the branch, tag or commit after #", async () => {
    const cwd = datasetFolder(ONE);
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd })
        .toString()
        .trim();
    const commit = () => [git("add", "."), git("commit", "-qm", "x"), git("rev-parse", "HEAD")][2];
    git("init", "-q");
    const first = commit();
    git("tag", "old");
    git("branch", "stable");
    writeFiles(cwd, datasetFiles([{ id: "v2/b-file" }]));
    commit();

    expect(await idsOf({ dataset: `file://${cwd}` })).toEqual(["v2/b-file"]);
    for (const ref of ["old", "stable", first, first.slice(0, 8)]) {
      expect(await idsOf({ dataset: `git+file://${cwd}#${ref}` })).toEqual(["v1/a-file"]);
    }
    await expect(idsOf({ dataset: `file://${cwd}#gone` })).rejects.toThrow(/no branch, tag or commit "gone"/);
    await expect(idsOf({ dataset: `file://${cwd}/gone` })).rejects.toThrow(/Cannot fetch/);
  });

  test("a folder that is missing, or has no manifest, is refused", async () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, "empty"));
    await expect(idsOf({ dataset: join(folder, "gone") })).rejects.toThrow(/neither a folder nor a git URL/);
    await expect(idsOf({ dataset: join(folder, "empty") })).rejects.toThrow(/has no mizan\.json/);
  });
});
