import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { mizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { pathWith } from "../testing/sandboxes.ts";
import { sandboxCommand } from "./backends/install-commands.ts";
import { installedToolchain } from "./toolchain.ts";

async function doctor(options) {
  const { exitCode, stdout } = await mizan(["doctor", "--json"], options);
  const { needs } = JSON.parse(stdout);
  return { exitCode, needs: Object.fromEntries(needs.map((found) => [found.need, found])) };
}

test("all is found, even in a folder that pins a toolchain which is not installed", async () => {
  const cwd = temporaryFolder({ "rust-toolchain.toml": '[toolchain]\nchannel = "1.41.1"\n' });
  const { exitCode, needs } = await doctor({ cwd });
  expect(Object.values(needs).filter(({ ok }) => !ok)).toEqual([]);
  expect(Object.keys(needs)).toEqual(["Node.js", "cargo", "rustfmt", "C linker", "git", "sandbox", "ASan", "valgrind"]);
  expect(needs.cargo.detail).toMatch(/^cargo .*\nSupported: Rust 1\.74 and later\. Tried: 1\.\d+/);
  expect(exitCode).toBe(0);
});

test("each missing program comes with the command that installs it", async () => {
  const managers = temporaryFolder({ dnf: "" });
  chmodSync(join(managers, "dnf"), 0o755);
  const { exitCode, stdout } = await mizan(["doctor"], { env: { PATH: managers } });
  expect(stdout).toMatch(
    /MISSING +cargo[\s\S]*sh\.rustup\.rs[\s\S]*MISSING +rustfmt[\s\S]*rustup component add rustfmt/,
  );
  for (const name of ["gcc", "git", "bubblewrap", "valgrind"]) expect(stdout).toContain(`dnf install -y ${name}\n`);
  expect(exitCode).toBe(1);
});

test("where AppArmor restricts namespaces, the advice is a profile for bubblewrap and no machine-wide setting", () => {
  const restricted = (name) => (name === "kernel.apparmor_restrict_unprivileged_userns" ? "1" : "");
  const [without, withProfile] = [false, true].map((isThere) => sandboxCommand(restricted, () => isThere));
  expect(without).toMatch(/bubblewrap apparmor-profiles.* && .*apparmor_parser -r \S+bwrap-userns-restrict$/);
  expect(withProfile).not.toContain("apparmor");
  expect(without + withProfile).not.toContain("sysctl");
});

test("Rust needs no rustup, and a sandbox program that does not start is not taken for a sandbox", async () => {
  const broken = temporaryFolder({ bwrap: "#!/bin/sh\necho 'bwrap: no permission for a namespace' >&2; exit 1\n" });
  chmodSync(join(broken, "bwrap"), 0o755);
  const PATH = [broken, pathWith((await installedToolchain()).rustc, "chmod")].join(delimiter);
  const { needs } = await doctor({ env: { PATH } });
  expect([needs.cargo.ok, needs.rustfmt.ok]).toEqual([true, true]);
  expect(needs.sandbox).toMatchObject({ ok: false, detail: expect.stringContaining("no permission for a namespace") });
});
