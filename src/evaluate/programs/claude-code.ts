import { shellWord } from "../agents/tools.ts";
import { type CodingAgent, PACKAGES, PATIENCE_MS } from "./coding-agent.ts";

const FLAGS = "--print --dangerously-skip-permissions --strict-mcp-config --disallowed-tools WebSearch,WebFetch";
/** The package's own command is put in place by an install script, which we do not run. */
const ENTRY = `@anthropic-ai/claude-code-linux-${process.arch}/claude`;
const COMPACTION_PROMPT = /^CRITICAL: Respond with TEXT ONLY|^Your task is to create a detailed summary of/;

export const claudeCode: CodingAgent = {
  name: "claude-code",
  npmPackage: "@anthropic-ai/claude-code",
  version: "2.1.358",
  entry: ENTRY,
  providers: ["anthropic"],
  efforts: ["low", "medium", "high", "xhigh", "max"],
  launch: ({ model, origin, key, effort }) => ({
    command: `exec ${PACKAGES}/${ENTRY} ${FLAGS} \
--model ${shellWord(model)} ${effort ? `--effort ${effort}` : ""} < "$MIZAN_PROMPT_FILE"`,
    env: {
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: key,
      ...Object.fromEntries(
        ["HAIKU", "SONNET", "OPUS", "FABLE"].map((tier) => [`ANTHROPIC_DEFAULT_${tier}_MODEL`, model]),
      ),
      CLAUDE_CODE_SUBAGENT_MODEL: model,
      CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
      CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      API_TIMEOUT_MS: String(PATIENCE_MS),
      CLAUDE_STREAM_IDLE_TIMEOUT_MS: String(PATIENCE_MS),
    },
  }),
  purposeOf({ headers, messages }) {
    const lastAsked = messages.findLast(({ role }) => role !== "system");
    return {
      subagentId: headers["x-claude-code-agent-id"]?.toString(),
      isCompaction: lastAsked?.role === "user" && COMPACTION_PROMPT.test(lastAsked.text),
    };
  },
};
