import { stringify } from "smol-toml";
import { TOOLCHAIN } from "../../sandbox/backends/backend.ts";
import { asObject, parseJson } from "../models/protocols/json.ts";
import { type CodingAgent, PACKAGES, PATIENCE_MS } from "./coding-agent.ts";

const FLAGS = "--skip-git-repo-check --dangerously-bypass-approvals-and-sandbox";
const TARGET = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;
const ENTRY = `@openai/codex-linux-${process.arch}/vendor/${TARGET}/bin/codex`;

export const codex: CodingAgent = {
  name: "codex",
  npmPackage: "@openai/codex",
  version: "0.177.3",
  entry: ENTRY,
  providers: ["openai", "openai-compatible"],
  efforts: ["none", "minimal", "low", "medium", "high", "xhigh", "max"],
  launch({ model, origin, key, effort }) {
    const gateway = { name: "gateway", base_url: `${origin}/v1`, env_key: "MIZAN_GATEWAY_KEY", wire_api: "responses" };
    const config = {
      model,
      model_reasoning_effort: effort,
      model_provider: "gateway",
      model_providers: { gateway: { ...gateway, stream_idle_timeout_ms: PATIENCE_MS } },
      web_search: "disabled",
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: { apps: false, plugins: false, image_generation: false, unbounded_connection_retries: false },
    };
    return {
      command: `exec ${PACKAGES}/${ENTRY} exec ${FLAGS} - < "$MIZAN_PROMPT_FILE"`,
      env: { MIZAN_GATEWAY_KEY: key },
      home: [
        { path: ".codex/config.toml", content: stringify(config) },
        // Codex runs commands in a login shell, whose system profile would drop cargo from the PATH.
        { path: ".bash_profile", content: `PATH=${TOOLCHAIN}/bin:$PATH\n` },
      ],
    };
  },
  purposeOf: ({ headers }) => ({
    subagentId: headers["x-openai-subagent"] ? headers["thread-id"]?.toString() : undefined,
    isCompaction: asObject(parseJson(String(headers["x-codex-turn-metadata"]))).request_kind === "compaction",
  }),
};
