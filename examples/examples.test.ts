import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/paths.ts";
import { runProgram } from "../src/base/process.ts";
import { temporaryFolder } from "../src/testing/folders.ts";
import { answer, inTurn, submit, writeAnswer } from "../src/testing/model-server.ts";
import { runScript, scriptedModel } from "../src/testing/numbered-pack.ts";

test("the study runs each model on each variant, and a second start asks nothing again", async () => {
  const server = await scriptedModel(inTurn(writeAnswer(), submit()));
  const models = ["openai-compatible/a", "openai-compatible/b"];
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  const args = [tsx, packagePath("examples/study.ts"), temporaryFolder(), ...models];
  const env = { ...process.env, BASE_URL: server.baseUrl, DATASET: packagePath("starter"), VULN_IDS: "vuln-0001" };
  const study = () => runProgram(process.execPath, args, { cwd: packagePath(), env });

  const first = await study();
  expect(first).toMatchObject({ exitCode: 0, stderr: "" });
  expect(first.stdout).toContain("openai-compatible/b: malignant changes CVC accuracy by 0.0 points");
  // Two models, four variants, two samples, two replies.
  expect(server.requests).toHaveLength(32);
  expect(await study()).toEqual(first);
  expect(server.requests).toHaveLength(32);
});

test("the one-shot agent shows the model the source, and writes down its reply", async () => {
  const reply = { text: `Here it is:\n\`\`\`json\n${JSON.stringify(answer())}\n\`\`\`` };
  const { run, attempt, requests } = await runScript(() => reply, { agent: packagePath("examples/one-shot-agent.ts") });

  expect(run.info.agent).toBe("one-shot-agent");
  expect(attempt).toMatchObject({ stopReason: "submitted", answer: JSON.stringify(answer()) });
  expect(requests).toHaveLength(1);
  expect(requests[0].body.tools).toBeUndefined();
  expect(requests[0].body.messages[0].content).toContain("== src/lib.rs\n1:pub fn number() -> u32 {\n2:    1\n");
});
