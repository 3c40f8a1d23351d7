import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Installs the locked packages, unless they are all there. */
export function installPackages() {
  const locked = Object.entries(readJson("package-lock.json").packages).filter(([path]) => path !== "");
  const isCurrent = ([path, { version, optional }]) =>
    existsSync(`${path}/package.json`) ? readJson(`${path}/package.json`).version === version : optional;
  if (locked.every(isCurrent)) return;
  // The flags undo what an outer `npm install --global` or `npm pack --dry-run` passes down.
  const flags = ["--global=false", "--dry-run=false", "--include=dev", "--ignore-scripts"];
  execFileSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] });
}
