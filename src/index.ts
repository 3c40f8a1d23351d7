export { InputError, WorkError } from "./base/errors.ts";
export type { Agent, AgentContext, Chat, ChatOptions, Reply, Tool } from "./evaluation/agent.ts";
export type { Prices, ReasoningEffort } from "./evaluation/settings.ts";
export { readRun } from "./records/read-run.ts";
export type { Attempt, Message, Run, RunInfo, StopReason, ToolCall, Usage } from "./records/record.ts";
export { type EvaluateOptions, evaluate } from "./runs/evaluate.ts";
export type { CommandResult } from "./sandbox/sandbox.ts";
