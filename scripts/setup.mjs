// Usage: node scripts/setup.mjs package|run|test
import { fileURLToPath } from "node:url";
import { installPackages } from "./install-packages.mjs";
import {
  CHECKER_NEEDS,
  installIfPossible,
  installPrograms,
  needsOfThisSystem,
  RUN_NEEDS,
  TEST_NEEDS,
} from "./install-programs.mjs";

const purpose = process.argv[2];
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

try {
  if (Number.parseInt(process.versions.node, 10) < 20) throw new Error("Node 20 or later is needed.");
  if (purpose === "run") installPrograms(needsOfThisSystem(RUN_NEEDS));
  if (purpose === "run") installIfPossible(needsOfThisSystem(CHECKER_NEEDS));
  if (purpose === "test") installPrograms(needsOfThisSystem([...RUN_NEEDS, ...TEST_NEEDS]));
  installPackages();
  await import("./build.mjs");
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
