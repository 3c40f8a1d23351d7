import { shellWord } from "../agents/tools.ts";
import { type CodingAgent, NODE, PACKAGES } from "./coding-agent.ts";

const FLAGS = "--approval-mode yolo --skip-trust";
const ENTRY = "@google/gemini-cli/bundle/gemini.js";
/** On stdin it waits only half a second for a prompt. On its command line, the prompt would match `pkill -f cargo`. */
const ADD_PROMPT = `process.argv.push("--prompt=" + require("node:fs").readFileSync(process.env.MIZAN_PROMPT_FILE));`;
const SUBAGENTS = ["codebase_investigator", "cli_help", "generalist"];

export const geminiCli: CodingAgent = {
  name: "gemini-cli",
  npmPackage: "@google/gemini-cli",
  version: "0.72.0",
  entry: ENTRY,
  providers: ["google"],
  efforts: [],
  needsWholeReplies: true,
  launch({ model, origin, key }) {
    const modelConfig = { model };
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      // It would exit with 0 in the middle of a turn. The limit on messages ends a loop, as for any agent.
      model: { disableLoopDetection: true },
      tools: { sandbox: false, exclude: ["google_web_search", "web_fetch"] },
      // Its helpers and subagents would each take a model of their own.
      modelConfigs: { customOverrides: [{ match: { overrideScope: "core" }, modelConfig }] },
      agents: { overrides: Object.fromEntries(SUBAGENTS.map((name) => [name, { modelConfig }])) },
    };
    return {
      command: `exec ${NODE} --require ~/.mizan/prompt.cjs ${PACKAGES}/${ENTRY} ${FLAGS} --model ${shellWord(model)}`,
      env: { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: key, GEMINI_CLI_NO_RELAUNCH: "true" },
      home: [
        { path: ".gemini/settings.json", content: JSON.stringify(settings) },
        { path: ".mizan/prompt.cjs", content: ADD_PROMPT },
      ],
    };
  },
  purposeOf: ({ messages, toolNames }) => ({
    // Only a subagent has this tool, and nothing but its task tells it from another.
    subagentId: toolNames.includes("complete_task") ? messages.find(({ role }) => role === "user")?.text : undefined,
    isCompaction: toolNames.length === 0 && messages.at(-1)?.text.includes("<state_snapshot>"),
  }),
};
