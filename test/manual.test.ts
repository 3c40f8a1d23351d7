import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/paths.ts";
import { runProgram } from "../src/base/process.ts";
import { mizan, mizanMut, nodeArguments } from "../src/testing/cli.ts";
import { temporaryFolder } from "../src/testing/folders.ts";

const FENCED = /^```(\w*)\n(.*?)^```$/gms;
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync(packagePath("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const textOf = (page) => readFileSync(packagePath(page), "utf8");
const proseOf = (page) => textOf(page).replace(FENCED, "");
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(FENCED)].filter((block) => block[1] === language).map((block) => block[2]);
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** A folder for the PATH that holds our two programs. */
function programFolder() {
  const programs = ["mizan", "mizan-mut"];
  const script = (program) => `#!/bin/sh\nexec '${[process.execPath, ...nodeArguments(program)].join("' '")}' "$@"\n`;
  const folder = temporaryFolder(Object.fromEntries(programs.map((program) => [program, script(program)])));
  for (const program of programs) chmodSync(join(folder, program), 0o755);
  return folder;
}

/** Under it `npm root --global` finds this package. */
function globalPrefix() {
  const prefix = temporaryFolder({ "lib/node_modules/.keep": "" });
  symlinkSync(packagePath(), join(prefix, "lib/node_modules/rustmizan"));
  return prefix;
}

test.each(PAGES.filter((page) => blocksOf(page, "sh").length > 0))("the commands of %s run", async (page) => {
  const PATH = `${programFolder()}${delimiter}${process.env.PATH}`;
  const env = { ...process.env, PATH, npm_config_prefix: globalPrefix() };
  // A page that fails must not leave its server running.
  const script = ["trap 'kill $(jobs -p) 2>/dev/null || true' EXIT", ...blocksOf(page, "sh")].join("\n");
  const { exitCode, stderr } = await runProgram("bash", ["-exc", script], { cwd: temporaryFolder(), env });
  expect(exitCode, stderr).toBe(0);
});

// These need a key, a server or the network, so they cannot be run.
test("every command in a console block exists, with all of its options", async () => {
  const lines = PAGES.flatMap((page) => blocksOf(page, "console"))
    .join("")
    .replaceAll("\\\n", " ");
  const uses = [...lines.matchAll(/(?:^|\s)(mizan|mizan-mut) ((?:evaluate |dataset )?[a-z-]+)([^#\n]*)/gm)];
  expect(uses.length).toBeGreaterThan(0);
  const helps = new Map();
  for (const [use, program, command, rest] of uses) {
    const name = `${program} ${command}`;
    const run = program === "mizan" ? mizan : mizanMut;
    if (!helps.has(name)) helps.set(name, (await run([...command.split(" "), "--help"])).stdout);
    expect(helps.get(name), use).toContain(`Usage: ${name}`);
    for (const option of rest.match(/(?<= )--?[a-z][a-z-]*/g) ?? []) {
      expect(helps.get(name), use).toMatch(new RegExp(` ${option}[ ,]`));
    }
  }
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const links = [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)\s]+)\)/g),
  ];
  const broken = links
    .map(([, link]) => link)
    .filter((link) => {
      const [path, anchor] = link.split("#");
      const target = path === "" ? page : join(dirname(page), path);
      return !existsSync(packagePath(target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  expect(PAGES.slice(1).filter((page) => !textOf("README.md").includes(`](${page})`))).toEqual([]);
});
