import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { packagePath } from "../base/paths.ts";
import { runProgram } from "../base/process.ts";

/** Node's arguments for one of our programs. `npm test` has built them; a bare `vitest` runs the sources. */
export function nodeArguments(program) {
  if (process.env.MIZAN_TEST_BUILT) return [packagePath("dist/cli", `${program}.js`)];
  const loader = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
  return ["--import", loader, packagePath("src/cli", `${program}.ts`)];
}

function runner(program) {
  return (args, { cwd, env, input } = {}) =>
    runProgram(process.execPath, [...nodeArguments(program), ...args], { cwd, input, env: { ...process.env, ...env } });
}

/** Runs the real command to its end, and gives `{ exitCode, stdout, stderr }`. */
export const mizan = runner("mizan");
export const mizanMut = runner("mizan-mut");

/** Starts `mizan`, for tests that signal it. */
export function startMizan(args, { env, ...options } = {}) {
  return spawn(process.execPath, [...nodeArguments("mizan"), ...args], { ...options, env: { ...process.env, ...env } });
}
