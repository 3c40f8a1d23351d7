import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { silentReporter } from "../../base/reporter.ts";
import { restoreNames } from "../../dataset/original-names.ts";
import { describeBackends, manifestOf, pathWith, sourceOf } from "../../testing/sandboxes.ts";
import { anonymisedTask } from "./anonymise/anonymised-task.ts";
import { openSandboxFactory } from "./sandbox-factory.ts";

const NAME = "sample-00007-file";

/** It takes from its workspace, and has a path dependency with a build script, a registry one and ignored files. */
const RICH = sourceOf(
  {
    ".gitignore": "Cargo.lock\ntable.bin\n",
    "README.md": "RUSTSEC-2020-0007: the bug is on line 9.",
    "Cargo.toml": `[package]\nname = "${NAME}"\nversion.workspace = true\nedition.workspace = true # vulnerable
      [[bin]]\nname = "${NAME}"
      [features]\ndefault = ["native-17"]
      [dependencies]\nnative-17 = { workspace = true, optional = true, features = ["more"] }
      [dev-dependencies]\nitoa.workspace = true
      [lints]\nworkspace = true`,
    "table.bin": "abc",
    "src/lib.rs": `//! \`\`\`\n//! assert_eq!(sample_00007_file::size(None), 3 + 4 + 2);\n//! \`\`\`
      #[cfg(feature = "native-17")]
      pub fn size(_: Option<native_17::Handle>) -> usize {
        include_bytes!("../table.bin").len() + native_17::more() + include_str!("../../../deps/data-17/two").len()
      }
      fn unused() {}`,
    "src/main.rs": 'fn main() { print!("{}", sample_00007_file::size(None)) }',
    "tests/program.rs": `#[test] fn prints() {
        let printed = std::process::Command::new(env!("CARGO_BIN_EXE_${NAME}")).output().unwrap().stdout;
        assert_eq!(printed, itoa::Buffer::new().format(9).as_bytes());
      }`,
  },
  {
    "Cargo.toml": `[workspace]\nresolver = "2"\nmembers = ["samples/vuln-0007/${NAME}"]
      [workspace.package]\nversion = "6.6.17"\nedition = "2021"
      [workspace.dependencies]\nnative-17 = { path = "samples/deps/native-17" }\nitoa = "1"
      [workspace.lints.rust]\ndead_code = "allow"\nwarnings = { level = "deny", priority = -1 }`,
    "Cargo.lock": `version = 3
      [[package]]\nname = "itoa"\nversion = "1.0.11"\nsource = "registry+https://github.com/rust-lang/crates.io-index"
      checksum = "49f1f14873335454500d59611f1cf4a4b0f786f9ac11f4312a78e4cf2566695b"
      [[package]]\nname = "native-17"\nversion = "6.6.17"
      [[package]]\nname = "${NAME}"\nversion = "6.6.17"\ndependencies = ["itoa", "native-17"]`,
    "samples/deps/data-17/two": "12",
    "samples/deps/native-17/Cargo.toml": manifestOf(
      "native-17",
      'links = "native-17"\n[features]\nmore = []',
      "6.6.17",
    ),
    "samples/deps/native-17/build.rs": 'fn main() { println!("cargo:rustc-env=WORD=four") }',
    "samples/deps/native-17/src/lib.rs":
      'pub struct Handle;\n#[cfg(feature = "more")] pub fn more() -> usize { env!("WORD").len() }',
  },
);

const withCode = (source, text) => ({
  ...source,
  files: source.files.map((file) => (file.path === "src/lib.rs" ? { ...file, content: Buffer.from(text) } : file)),
});

/** A crate with one path dependency, which lies outside its folder. */
function withDependency(lib, files, settings = "") {
  const all = { "base/Cargo.toml": manifestOf("base"), "base/src/lib.rs": "", ...files };
  const [support, own] = [{}, {}];
  for (const [path, text] of Object.entries(all)) {
    if (path.startsWith("base/")) support[`samples/deps/${path}`] = text;
    else own[path] = text;
  }
  const manifest = manifestOf(NAME, `[dependencies]\nbase = { path = "../../deps/base" }\n${settings}`);
  return sourceOf({ "Cargo.toml": manifest, "src/lib.rs": lib, ...own }, support);
}

function stagesInCache() {
  return readdirSync(cache, { recursive: true }).filter((path) => /\/compiled\/[^/]+$/.test(path)).length;
}

// An empty cache, so that the tests do the work and do not just find it done.
const cache = mkdtempSync(join(tmpdir(), "mizan-test-"));
process.env.XDG_CACHE_HOME = cache;
afterAll(() => rmSync(cache, { recursive: true, force: true }));
afterEach(() => vi.unstubAllEnvs());

describeBackends((kind) => {
  let sandboxes;
  let warnings;

  beforeAll(async () => {
    sandboxes = await openSandboxFactory({
      sandbox: kind,
      reporter: { ...silentReporter, warn: (text) => warnings.push(text) },
    });
  });
  afterAll(() => sandboxes.close());

  async function open(source, checksFirst = true) {
    warnings = [];
    const sandbox = await sandboxes.open(anonymisedTask(source), { name: "the sample", checksFirst });
    onTestFinished(() => sandbox.close());
    return { sandbox, run: (command) => sandbox.run(command, { timeoutMs: 300_000 }) };
  }

  test("a sample builds and passes its tests with its locked dependencies, and no dependency is compiled again", async () => {
    const { run } = await open(RICH);
    expect(warnings).toEqual([]);
    const { exitCode, output } = await run("cargo check && cargo build && cargo test && ls /deps/vendor");
    expect(exitCode, output).toBe(0);
    expect(output.match(/1 passed/g)).toHaveLength(2);
    expect(output).toContain("itoa-1.0.11");
    expect(new Set(output.match(/(?<=(Checking|Compiling) )\S+/g))).toEqual(new Set(["subject"]));
    expect((await run("find target -name 'libitoa*' -printf '%y\\n' | sort -u")).output).toBe("l\n");
    expect(sandboxes.environment.rustc).toBe((await run("rustc -V")).output.trim());
  });

  test("the answer does not lie in the agent's surroundings", async () => {
    const { run } = await open(RICH);
    const look = `pwd; env; cat /proc/self/mountinfo /proc/[0-9]*/cmdline; git log; cargo check -v; cargo metadata
      find /workspace /deps /tmp ~ -ls; grep -ra '' /workspace /deps ~ --exclude-dir={target,compiled,vendor}`;
    const signs = "sample.00007|vuln-0007|vulnerable|native.17|data.17|6\\.6\\.17|RUSTSEC";
    await run(`{ ${look}; } >/dev/shm/seen 2>&1`);
    expect((await run(`grep -aE '${signs}' /dev/shm/seen`)).output).toBe("");
    expect((await run("grep -ac 'Checking subject v0.1.0 (/workspace)' /dev/shm/seen")).output).toBe("1\n");
    const times = await run("find Cargo.* src /deps/dep1 -printf '%TY\\n' | sort -u");
    expect(times.output).toBe("2020\n");
  });

  test("nothing that an attempt writes reaches the next", async () => {
    const first = await open(RICH);
    const spoil = "find target /deps ~ src -type f -o -type l | while read -r file; do echo spoilt >$file; done";
    await first.run(`cargo check; ${spoil}`);
    expect((await first.run("cargo check")).exitCode).not.toBe(0);
    const second = await open(RICH);
    expect(await second.run("cargo check -q && ! grep -rl spoilt . /deps ~")).toMatchObject({
      exitCode: 0,
      output: "",
    });
  });

  test("an agent can still rebuild the dependencies", async () => {
    const { run } = await open(RICH);
    const { exitCode, output } = await run("cargo build && find target -name 'lib-dep1' -delete && cargo run");
    expect({ exitCode, output }).toEqual({ exitCode: 0, output: expect.stringContaining("Compiling dep1") });
  });

  test("a broken sample fails after a good one with the same name and times, and is still opened", async () => {
    await open(RICH);
    const { run } = await open(withCode(RICH, 'pub fn size(_: Option<u8>) -> usize { "text" }'));
    expect(warnings).toEqual([expect.stringMatching(/^the sample does not build.*\nsrc\/lib\.rs:1.*mismatched types/)]);
    expect((await run("cargo check")).output).toContain("mismatched types");
  });

  test("unless asked, nothing is compiled or checked until the agent calls cargo", async () => {
    const source = withDependency("pub fn f() -> u8 { true }", { "base/src/lib.rs": "// lazily" });
    const before = stagesInCache();
    const reader = await open(source, false);
    await reader.run("cat src/lib.rs");
    await reader.sandbox.close();
    expect([warnings, stagesInCache()]).toEqual([[], before]);
    const builder = await open(source, false);
    expect((await builder.run("cargo check 2>&1 | tail -n 20")).output).not.toContain("dep1");
    await vi.waitUntil(() => warnings.length > 0, { timeout: 300_000 });
    expect(warnings).toEqual([expect.stringMatching(/^the sample does not build.*\n.*mismatched types/)]);
  });

  test("the dependencies are back after the agent has cleaned", async () => {
    const { run } = await open(RICH);
    for (const command of ["cargo check", "cargo clean"]) await run(command);
    expect((await run("cargo check")).output.match(/(?<=(Checking|Compiling) )\S+/g)).toEqual(["subject"]);
  });

  test("a sample that lacks a declared target does not leave its twin without compiled dependencies", async () => {
    const declaring = (files) => withDependency("", files, '[[test]]\nname = "regression"');
    await (await open(declaring({}))).run("cargo check");
    const { run } = await open(declaring({ "tests/regression.rs": "" }));
    expect((await run("cargo check")).output.match(/(?<=(Checking|Compiling) )\S+/g)).toEqual(["subject"]);
  });

  test("a build of dependencies that was killed is not kept", async () => {
    const kill = 'std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status().unwrap();';
    const before = stagesInCache();
    await open(withDependency("", { "base/build.rs": `fn main() { ${kill} }` }));
    expect(warnings).toEqual([expect.stringContaining("does not build")]);
    expect(stagesInCache()).toEqual(before);
  });

  test("a header that is copied from the neutral code is read as written, and translates to its label", async () => {
    const { run, sandbox } = await open(RICH);
    await run("grep -o 'pub fn size.*usize' src/lib.rs >results.json");
    const header = "pub fn size(_: Option<native_17::Handle>) -> usize\n";
    const { text } = await sandbox.readFile("results.json");
    expect(text).toBe(header.replace("native_17", "dep1"));
    expect(restoreNames(text, anonymisedTask(RICH).originalNames)).toBe(header);
  });

  test("a crate that is a workspace of its own builds, with its macro crate and its patch", async () => {
    const files = {
      "Cargo.toml": manifestOf(
        "ring",
        `[dependencies]\nring-macros = { path = "crates/macros" }\nitoa = "1"
        [workspace]\nmembers = ["crates/*"]\n[patch.crates-io]\nitoa = { path = "patched" }`,
      ),
      "src/lib.rs":
        "extern crate self as ring;\npub const ONE: u8 = itoa::PATCHED;\npub const TWO: u8 = ring_macros::two!();",
      "crates/macros/Cargo.toml": manifestOf("ring-macros", "[lib]\nproc-macro = true"),
      "crates/macros/src/lib.rs": `#[proc_macro]
        pub fn two(_: proc_macro::TokenStream) -> proc_macro::TokenStream { "::ring::ONE + 1".parse().unwrap() }`,
      "patched/Cargo.toml": manifestOf("itoa", "", "1.0.0"),
      "patched/src/lib.rs": "pub const PATCHED: u8 = 1;",
    };
    const { run } = await open(sourceOf(files));
    const { exitCode, output } = await run("cargo check --workspace");
    expect(exitCode, output).toBe(0);
    expect(output).not.toContain("ring");
  });

  test("a dependency that cannot be resolved is the sample's fault", async () => {
    const manifest = manifestOf(NAME, '[dependencies]\nitoa = "=999.0.0"');
    const { run } = await open(sourceOf({ "Cargo.toml": manifest, "src/lib.rs": "// text" }));
    expect(warnings.at(-1)).toMatch(/does not build[\s\S]*failed to select a version/);
    expect((await run("cat src/lib.rs")).output).toBe("// text");
  });
});

test("without a sandbox program nothing runs, and the message says what to do", async () => {
  vi.stubEnv("PATH", pathWith("rustc", "cargo"));
  const message = expect.stringMatching(/never runs without one[\s\S]*bwrap is not on the PATH[\s\S]*mizan doctor/);
  await expect(openSandboxFactory({ sandbox: "auto" })).rejects.toMatchObject({ exitCode: 2, message });
});
