// Runs the real coding agents against a scripted model. With a dataset, each also audits a sample that has dependencies.
// Usage: node scripts/test-agents.mjs [--agent NAME]... [--only TITLE] [DATASET [SAMPLE_ID]]
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  options: { agent: { type: "string", multiple: true }, only: { type: "string" } },
  allowPositionals: true,
});
const [dataset, sample] = positionals;
const env = {
  MIZAN_TEST_AGENTS: "claude-code,codex,gemini-cli",
  ...process.env,
  ...(values.agent && { MIZAN_TEST_AGENTS: values.agent.join(",") }),
  ...(dataset && { MIZAN_TEST_DATASET: resolve(process.env.INIT_CWD ?? ".", dataset) }),
  ...(sample && { MIZAN_TEST_SAMPLE: sample }),
};
const args = ["vitest", "run", "test/agents", "--reporter=verbose", ...(values.only ? ["-t", values.only] : [])];
process.exitCode = spawnSync("npx", args, { env, stdio: "inherit" }).status ?? 1;
