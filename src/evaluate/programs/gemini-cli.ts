import { shellWord } from "../agents/tools.ts";
import { type CodingAgent, NODE, PACKAGES } from "./coding-agent.ts";

const FLAGS = "--approval-mode yolo --skip-trust";
const SUBAGENTS = ["codebase_investigator", "cli_help", "generalist"];

export const geminiCli: CodingAgent = {
  name: "gemini-cli",
  npmPackage: "@google/gemini-cli",
  version: "0.72.0",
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
      tools: { sandbox: false, exclude: ["google_web_search", "web_fetch"] },
      // Its helpers and subagents would each take a model of their own.
      modelConfigs: { customOverrides: [{ match: { overrideScope: "core" }, modelConfig }] },
      agents: { overrides: Object.fromEntries(SUBAGENTS.map((name) => [name, { modelConfig }])) },
    };
    return {
      // It waits only half a second for a prompt on stdin.
      command: `exec ${NODE} ${PACKAGES}/@google/gemini-cli/bundle/gemini.js ${FLAGS} --model ${shellWord(model)} \
--prompt="$(< "$MIZAN_PROMPT_FILE")"`,
      env: { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: key, GEMINI_CLI_NO_RELAUNCH: "true" },
      home: [{ path: ".gemini/settings.json", content: JSON.stringify(settings) }],
    };
  },
  purposeOf: ({ messages, toolNames }) => ({
    // Only a subagent has this tool, and nothing but its task tells it from another.
    subagentId: toolNames.includes("complete_task") ? messages.find(({ role }) => role === "user")?.text : undefined,
    isCompaction: toolNames.length === 0 && messages.at(-1)?.text.includes("<state_snapshot>"),
  }),
};
