import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import type { CodingAgent } from "./coding-agent.ts";
import { geminiCli } from "./gemini-cli.ts";

export const CODING_AGENTS: ReadonlyMap<string, CodingAgent> = new Map(
  [claudeCode, codex, geminiCli].map((agent) => [agent.name, agent]),
);
