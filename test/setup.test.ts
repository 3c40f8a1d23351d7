import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/paths.ts";
import { runProgram } from "../src/base/process.ts";
import { temporaryFolder } from "../src/testing/folders.ts";

test("an ordinary user who lacks a program is given the one command that installs it", async () => {
  const script = `const { installPrograms } = await import("./scripts/install-programs.mjs");
    process.getuid = () => 1000;
    try { installPrograms([{ name: "absent", programs: ["no-such-program"] }, { name: "present", programs: ["sh"] }]); }
    catch (error) { console.log(error.message); }`;
  const bin = temporaryFolder({ "apt-get": "#!/bin/sh\necho ran; exit 1" });
  chmodSync(join(bin, "apt-get"), 0o755);
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
  const { stdout, stderr } = await runProgram(process.execPath, ["--input-type=module", "-e", script], {
    cwd: packagePath(),
    env,
  });
  expect(stdout).toContain("sudo sh -c 'apt-get update && apt-get install -y --no-install-recommends absent'");
  expect(stderr).toBe("");
});
