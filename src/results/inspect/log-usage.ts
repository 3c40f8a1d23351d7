import type { Usage } from "../store/record.ts";
import type { LogUsage } from "./log-schema.ts";

export function usageFrom(usage: LogUsage): Usage {
  const cacheReadTokens = usage.input_tokens_cache_read ?? 0;
  const cacheWriteTokens = usage.input_tokens_cache_write ?? 0;
  return {
    // Inspect counts cached input apart.
    inputTokens: (usage.input_tokens ?? 0) + cacheReadTokens + cacheWriteTokens,
    outputTokens: usage.output_tokens ?? 0,
    cacheReadTokens,
    cacheWriteTokens,
    reasoningTokens: usage.reasoning_tokens ?? 0,
  };
}
