import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/paths.ts";
import { runProgram } from "../src/base/process.ts";
import { temporaryFolder, writeFiles } from "../src/testing/folders.ts";

// What `npm test` puts in the environment would point the inner npm at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
);

async function run(cwd, program, ...args) {
  const { exitCode, stdout, stderr } = await runProgram(program, args, { cwd, env });
  expect(exitCode, `${program} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** The project as a fresh clone has it. Packing here would rebuild `dist/` under the other tests. */
function freshCopy() {
  const copy = temporaryFolder();
  const leftOut = /^(node_modules|dist|\.git|mizan-results|output|testdata)$/;
  for (const name of readdirSync(packagePath()).filter((name) => !leftOut.test(name))) {
    cpSync(packagePath(name), join(copy, name), { recursive: true });
  }
  return copy;
}

async function installAndRun(source) {
  const project = temporaryFolder({ "package.json": '{"type": "module", "private": true}' });
  await run(project, "npm", "install", "--no-audit", "--prefer-offline", source);
  const table = await run(project, join(project, "node_modules/.bin/mizan"), "run", "--vuln-ids", "vuln-0001");
  expect(table).toMatch(/\(baseline\) +benign +2 /);
  expect(existsSync(join(project, "mizan-results/site/index.html"))).toBe(true);
  expect(await run(project, join(project, "node_modules/.bin/mizan-mut"), "--help")).toContain("rename");
  return project;
}

test("installed from a tarball, the commands run and the API is typed", async () => {
  const copy = freshCopy();
  const tarball = (await run(copy, "npm", "pack", "--silent", "--prefer-offline")).trim().split("\n").at(-1);
  const project = await installAndRun(join(copy, tarball));
  writeFiles(project, {
    "study.ts": `import { runJob } from "rustmizan";
      export const accuracy: number | undefined = (await runJob({ out: "x" })).runs[0]?.score.cvc_accuracy;
      // @ts-expect-error
      await runJob({ out: 1 });`,
  });
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "study.ts"];
  await run(project, process.execPath, packagePath("node_modules/typescript/bin/tsc"), ...flags);
});

test("installed from a git URL, the commands run", async () => {
  const copy = freshCopy();
  await run(copy, "git", "init", "--quiet");
  await run(copy, "git", "add", ".");
  await run(copy, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "-m", "Copy");
  await installAndRun(`git+${pathToFileURL(copy)}`);
});

test("the lock file names no registry", () => {
  expect(readFileSync(packagePath("package-lock.json"), "utf8")).not.toContain('"resolved"');
});
