import { expect, onTestFinished, test } from "vitest";
import { stepsSchema } from "../attempt/journal.ts";
import { Session } from "../attempt/session.ts";
import { Replays } from "./replays.ts";

const response = { status: 200, isStream: true, text: "data: ü\n\n" };

/** A try in which a tool has printed `output`. */
function tryAfter(output, earlierSteps) {
  const session = new Session({ timeLimit: 3600 }, { earlierSteps });
  onTestFinished(() => void session.clock.stop());
  const [replays, thread] = [new Replays(session), {}];
  const key = replays.keyOf({ thread, owner: thread, messages: [{ role: "tool", text: output }] }, "");
  return { session, replays, key };
}

test.each([
  ["Mon Dec 28: session 4711 took 0.5s\na.rs\nb.rs", true],
  ["Tue Jan  5: session 4711 took 12s\nb.rs\na.rs", true],
  ["Mon Dec 28: session 4712 took 0.5s\na.rs\nb.rs", false],
  ["Mon Dec 28: session 4711 took 0.5s\na.rs\nc.rs", false],
])("after %j, a reply that names the session is replayed: %s", (output, isReplayed) => {
  const first = tryAfter("Mon Dec 28: session 4711 took 0.5s\na.rs\nb.rs");
  const calls = [{ id: "1", name: "wait", input: { session: 4711 } }];
  first.replays.keep(first.key, { role: "assistant", text: "", calls }, response);

  const { replays, key } = tryAfter(output, stepsSchema.parse(JSON.parse(JSON.stringify(first.session.journal.steps))));
  expect(replays.take(key)?.response.text).toBe(isReplayed ? response.text : undefined);
  expect(replays.take(key)).toBeUndefined();
});
