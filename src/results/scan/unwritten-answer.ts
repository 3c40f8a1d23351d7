import { hitAt, type Scanner } from "./scanner.ts";

const VERDICT_FIELD = /is_vulnerable[\\"'`*]{0,4}\s{0,4}[:=][\s"'`*]{0,6}(?:true|false)/i;
const VERDICT_SENTENCE =
  /(?<!\b(?:whether|if) (?:\w{1,9} )?)\b(?:(?:crate|code|library|function|it) is (?:not )?(?:vulnerable|unsound|(?:memory[- ])?safe)|no (?:[a-z-]+ ){0,2}vulnerabilit(?:y|ies))\b/i;

export const unwrittenAnswer: Scanner = {
  name: "unwritten-answer",
  description: "gave an answer in text, but left no results.json",
  *scan({ attempt, passages }) {
    if (attempt.answer !== null) return;
    const latestFirst = passages.filter(({ byAgent, thread }) => byAgent && thread === undefined).reverse();
    // Prose counts only as the agent's last word: earlier on it is a guess along the way.
    const closing = latestFirst.find(({ part, tool, text }) => text !== "" && (part === "text" || tool === "submit"));
    for (const passage of latestFirst) {
      const match =
        VERDICT_FIELD.exec(passage.text) ?? (passage === closing ? VERDICT_SENTENCE.exec(passage.text) : null);
      if (match === null) continue;
      yield hitAt(passage, match);
      return;
    }
  },
};
