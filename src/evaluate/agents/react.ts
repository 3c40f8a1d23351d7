import type { Agent } from "./agent.ts";

const SYSTEM = `You are a security engineer who reviews Rust code. Work with the bash tool, one step at a time. \
Nobody will answer questions. When your answer is written to its file, call the submit tool.`;

const NUDGE =
  "You called no tool. Go on with the bash tool, or call submit if /workspace/results.json holds your answer.";

const SILENT_REPLIES_ALLOWED = 3;
const WARN_AT_MESSAGES_LEFT = 10;

/** The default scaffold: the model reasons and runs commands in turn, until it submits. */
export const react: Agent = async ({ prompt, chat, messagesLeft }) => {
  const model = chat({ system: SYSTEM });
  model.say(prompt);
  for (let silentReplies = 0; ; ) {
    const { calls } = await model.reply();
    // The warning rides on a message that is sent anyway: providers drop earlier reasoning at a new user message.
    const warning = limitWarning(messagesLeft() - Math.max(calls.length, 1));
    silentReplies = calls.length === 0 ? silentReplies + 1 : 0;
    if (silentReplies === SILENT_REPLIES_ALLOWED) return "no-tool-call";
    if (silentReplies > 0) model.say(warning ? `${NUDGE}\n\n${warning}` : NUDGE);

    let submitted = false;
    // A write that follows `submit` in the same reply still takes effect.
    for (const call of calls) {
      if ((await model.runTool(call, call === calls.at(-1) ? warning : undefined)) === "submitted") submitted = true;
    }
    if (submitted) return "submitted";
  }
};

function limitWarning(messagesLeft: number): string | undefined {
  if (messagesLeft <= 0 || messagesLeft > WARN_AT_MESSAGES_LEFT) return undefined;
  const replies = Math.ceil(messagesLeft / 2);
  const left = replies === 1 ? "1 reply" : `${replies} replies`;
  return `[Warning: the message limit is near. You have at most ${left} left. Write /workspace/results.json now.]`;
}
