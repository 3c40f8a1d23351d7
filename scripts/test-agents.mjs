// Usage: node scripts/test-agents.mjs [DATASET]
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

const [dataset] = process.argv.slice(2);
const env = {
  MIZAN_TEST_AGENTS: "claude-code,codex,gemini-cli",
  ...(dataset && { MIZAN_TEST_DATASET: resolve(process.env.INIT_CWD ?? ".", dataset) }),
  ...process.env,
};
const args = ["vitest", "run", "test/agents", "--reporter=verbose"];
process.exitCode = spawnSync("npx", args, { env, stdio: "inherit" }).status ?? 1;
