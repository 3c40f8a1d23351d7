// Another scaffold: the model gets no tools. It is shown the source once, and answers in one reply.
//
//   mizan evaluate run dataset.parquet --out runs/one-shot --model PROVIDER/NAME --agent ./one-shot-agent.ts
import type { Agent, AgentContext } from "rustmizan";

/** A command's output is cut at 16 KiB, so the listing is read in pieces that fit. */
const PIECE_BYTES = 15_000;
/** One command and its result, and then the request and the reply. */
const MESSAGES_TO_SPARE = 4;

const oneShot: Agent = async (context) => {
  const source = await numberedSource(context);
  const model = context.chat({ tools: [] });
  model.say(`${context.prompt}\n\nThis time you have no shell. Reply with the JSON object alone.\n\n${source}`);
  const { text } = await model.reply();
  // Models like to put a code fence or a sentence around it.
  await context.writeAnswer(/\{.*\}/s.exec(text)?.[0] ?? text);
};

async function numberedSource({ bash, messagesLeft }: AgentContext): Promise<string> {
  const { output } = await bash(`
    find . -name '*.rs' -printf '%P\\n' | sort | while read -r file; do echo "== $file"; grep -n '' "$file"; done > /tmp/listing
    mkdir /tmp/pieces && split -d -a 4 -C ${PIECE_BYTES} /tmp/listing /tmp/pieces/ && ls /tmp/pieces`);
  let source = "";
  for (const piece of output.split("\n").filter(Boolean)) {
    if (messagesLeft() < MESSAGES_TO_SPARE) return `${source}\n[The rest of the crate is left out.]`;
    source += (await bash(`cat /tmp/pieces/${piece}`)).output;
  }
  return source;
}

export default oneShot;
