import type { Reporter } from "../../base/reporter.ts";
import { VERSION } from "../../base/version.ts";
import { runSession, type TryResult } from "../attempt/run-try.ts";
import type { Session } from "../attempt/session.ts";
import { Conversation } from "../models/conversation.ts";
import { Model } from "../models/model.ts";
import type { Setup } from "../options.ts";
import type { Executor } from "../schedule/executor.ts";
import { attemptPending } from "../schedule/local-pool.ts";
import { Tasks } from "../task/tasks.ts";
import { DEFAULT_CODE_LIMIT, questionAbout } from "./question.ts";

/** Puts one question about each sample to the model. Nothing is run, so it needs no sandbox. */
export async function openAsker(setup: Setup, reporter: Reporter, apiKey?: string): Promise<Executor> {
  const { spec, codeLimit = DEFAULT_CODE_LIMIT } = setup;
  const model = await Model.open(spec.model ?? "", { ...spec, apiKey, reporter });
  return {
    async execute(pack, progress) {
      const tasks = new Tasks(pack);
      await progress.noteEnvironment({ mizan: VERSION, server: model.server });
      await attemptPending(setup, progress, async (slot) => {
        progress.start(slot);
        const question = questionAbout((await tasks.load(slot.sampleId)).files, codeLimit);
        const log = await progress.beginTry(slot, tasks);
        try {
          const result = await ask(question, { model, settings: spec.settings, log, signal: progress.signal });
          await log.finish(result);
          progress.count(slot, result);
        } finally {
          await log.close();
        }
      });
    },
    close: async () => {},
  };
}

/** The text of the reply is the attempt's answer. */
function ask(text: string, options: Parameters<typeof runSession>[0] & { model: Model }): Promise<TryResult> {
  let answer = "";
  const converse = async (session: Session): Promise<void> => {
    const conversation = new Conversation([]);
    conversation.add({ role: "user", text });
    session.record({ role: "user", text });
    // Unlike an agent's first request, this one holds the sample. Its refusal must not stop the others.
    session.hasBegun = true;
    const { reply, ending } = await options.model.ask(conversation, session);
    if (reply !== undefined) session.record(reply);
    answer = reply?.text ?? "";
    if (ending !== undefined) throw session.end(ending);
  };
  return runSession(
    options,
    (session) => session.step(() => converse(session)),
    async () => ({ file: answer.trim() === "" ? { kind: "missing" } : { kind: "text", text: answer } }),
  );
}
