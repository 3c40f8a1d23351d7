import type { CommandResult } from "../../sandbox/sandbox.ts";
import type { Tool } from "./agent.ts";

export const BUILT_IN_TOOLS: Readonly<Record<"bash" | "submit", Tool>> = {
  bash: {
    name: "bash",
    description: "Runs a command in a new bash shell in /workspace, and returns its output. Long output is cut.",
    parameters: {
      type: "object",
      properties: { command: { type: "string", description: "The command line." } },
      required: ["command"],
      additionalProperties: false,
    },
  },
  submit: {
    name: "submit",
    description: "Ends your work. Call it once /workspace/results.json holds your answer.",
    parameters: { type: "object", properties: {}, additionalProperties: false },
  },
};

export const BASH_USAGE =
  'Nothing was run. The arguments must be JSON of the form {"command": "..."}, with no NUL character in the command.';

export const CUT_NOTICE = "[Your reply was cut off at the limit on output tokens. Think and write less in one reply.]";

/** The command in the arguments of a `bash` call, if they are well-formed. */
export function commandOf(input: unknown): string | undefined {
  const command = typeof input === "object" && input !== null && "command" in input ? input.command : undefined;
  return typeof command === "string" && !command.includes("\0") ? command : undefined;
}

/** A command's result as the model reads it. */
export function describeResult({ ending, exitCode, output }: CommandResult, limitSeconds: number): string {
  const notes = {
    exited: exitCode === 0 ? "" : `[exit code ${exitCode}]`,
    "timed-out": `[The command timed out after ${limitSeconds} s, and was stopped.]`,
    killed: "",
    "output-limit": "[The command printed too much, and was stopped.]",
  };
  const note = notes[ending];
  if (note === "") return output || "[no output]";
  return output === "" || output.endsWith("\n") ? output + note : `${output}\n${note}`;
}

/** `text` as one word for bash. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
