import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { runProgram } from "../../base/process.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { loopbackListener, manifestOf, pathWith } from "../../testing/sandboxes.ts";
import { installedToolchain } from "../toolchain.ts";

const toolchain = await installedToolchain();

afterEach(() => vi.unstubAllEnvs());

/** The module asks the machine once, so each test loads its own copy. */
async function freshConfineBuild() {
  vi.resetModules();
  return (await import("./confined-build.ts")).confineBuild;
}

/** Builds a crate whose build script reports what it can reach. */
async function nosyBuild(reporter) {
  vi.stubEnv("MIZAN_TEST_KEY", "host-secret");
  const { port } = await loopbackListener();
  const outside = temporaryFolder({ canary: "" });
  const script = `fn main() {
    let reached = [
      ("file", std::fs::read("${outside}/canary").is_ok()),
      ("network", std::net::TcpStream::connect("127.0.0.1:${port}").is_ok()),
      ("variable", std::env::var("MIZAN_TEST_KEY").is_ok()),
      ("source", std::fs::write("planted", "").is_ok()),
    ];
    let names: Vec<_> = reached.iter().filter(|pair| pair.1).map(|pair| pair.0).collect();
    std::fs::write(std::env::var("REPORT").unwrap(), names.join(" ")).unwrap();
  }`;
  const root = temporaryFolder({
    "crate/Cargo.toml": manifestOf("nosy"),
    "crate/Cargo.lock": 'version = 3\n[[package]]\nname = "nosy"\nversion = "0.3.1"\n',
    "crate/build.rs": script,
    "crate/src/lib.rs": "",
  });
  const cwd = join(root, "crate");
  const env = { CARGO_TARGET_DIR: join(root, "target"), REPORT: join(root, "report") };
  const build = { program: toolchain.cargo, args: ["check", "--locked"], cwd, env, readable: [cwd], writable: [root] };
  const confineBuild = await freshConfineBuild();
  await confineBuild(build, reporter);
  const command = await confineBuild(build, reporter);
  const { stderr } = await runProgram(command.program, command.args, command);
  expect(existsSync(env.REPORT), stderr).toBe(true);
  return { confined: command.confined, reached: readFileSync(env.REPORT, "utf8") };
}

test("a build script reaches no host file, variable or network, and cannot write to its source", async () => {
  const warn = vi.fn();
  expect(await nosyBuild({ warn })).toEqual({ confined: true, reached: "" });
  expect(warn).not.toHaveBeenCalled();
});

test("without bubblewrap the build still runs, with one warning", async () => {
  vi.stubEnv("PATH", pathWith(toolchain.rustc, "cc", "ld"));
  const warn = vi.fn();
  expect(await nosyBuild({ warn })).toEqual({ confined: false, reached: "file network variable source" });
  expect(warn.mock.calls).toEqual([[expect.stringContaining("without a sandbox: bubblewrap is not installed")]]);
});

test("a build sees where the user's crates come from, and none of their tokens", async () => {
  const home = temporaryFolder({
    "config.toml": '[registries.own]\nindex = "sparse+https://example.invalid/"\ntoken = "host-secret"\n',
    "credentials.toml": '[registry]\ntoken = "host-secret"\n',
  });
  vi.stubEnv("CARGO_HOME", home);
  const confineBuild = await freshConfineBuild();
  const command = await confineBuild({ program: "grep", args: ["-r", "", home], cwd: "/", writable: [] });
  const { stdout } = await runProgram(command.program, command.args, command);
  expect(stdout).toContain("example.invalid");
  expect(stdout).not.toContain("host-secret");
});
