import type { Answer, FunctionPlace, LinePlace } from "../../../results/score/answers/answer.ts";
import { labelledFunctions, labelledLines, lineKey } from "../../../results/score/answers/counts.ts";
import type { SiteTrajectory } from "../../site-data.ts";
import { sectionHead } from "../controls.ts";
import { type Child, h, withBreaks } from "../dom.ts";

type Listed = Omit<Answer, "strayFunctions" | "explanation">;
type Item = Readonly<{ key: string; content: Child }>;

/** A longer list is folded. */
const OPEN_ITEMS = 8;

/** The labels and the answer side by side. What both hold is ticked. */
export function answerSection(
  { labels, answer: parsed, attempt, files }: SiteTrajectory,
  show: (place: LinePlace) => void,
): HTMLElement {
  const truth: Listed = { ...labels, functions: labelledFunctions(labels), lines: labelledLines(labels) };
  const answer = parsed.kind === "valid" && attempt.stopReason !== "errored" ? parsed.answer : undefined;
  const functionItem = ({ file, signature }: FunctionPlace): Item => ({
    key: JSON.stringify([file, signature]),
    content: [h("code", {}, withBreaks(signature)), h("small", {}, withBreaks(file))],
  });
  const lineItem = (place: LinePlace): Item => {
    const text = withBreaks(`${place.file}:${place.line}`);
    const onclick = (): void => show(place);
    return {
      key: lineKey(place),
      content: files ? h("button", { type: "button", class: "link", onclick }, text) : h("code", {}, text),
    };
  };
  const row = (title: string, itemsOf: (side: Listed) => Item[]): HTMLElement => {
    const [labelled, answered] = [itemsOf(truth), answer ? itemsOf(answer) : []];
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, title),
      h("td", {}, list(labelled)),
      h("td", {}, list(answered, labelled)),
    );
  };
  const plain = (text: string): Item => ({ key: text, content: text });
  return h(
    "section",
    {},
    sectionHead("Answer"),
    attempt.stopReason === "errored"
      ? h("p", { class: "alert" }, `This attempt errored, and is in no score. ${attempt.problem ?? ""}`)
      : parsed.kind === "invalid" &&
          h("p", { class: "alert" }, `The answer is invalid: ${attempt.problem ?? parsed.reason}`),
    h(
      "table",
      { class: "answer" },
      h(
        "thead",
        {},
        h("tr", {}, h("td"), h("th", { scope: "col" }, "Labelled"), h("th", { scope: "col" }, "Predicted")),
      ),
      h(
        "tbody",
        {},
        row("Verdict", ({ isVulnerable }) => [plain(isVulnerable ? "vulnerable" : "not vulnerable")]),
        row("CWE", ({ cweTypes }) => cweTypes.map(plain)),
        row("Functions", ({ functions }) => functions.map(functionItem)),
        row("Lines", ({ lines }) => lines.map(lineItem)),
      ),
    ),
    answer?.explanation && h("blockquote", {}, answer.explanation),
  );
}

function list(items: readonly Item[], right?: readonly Item[]): Child {
  if (items.length === 0) return "–";
  const keys = new Set(right?.map(({ key }) => key));
  const entries = items
    .toSorted((a, b) => Number(keys.has(b.key)) - Number(keys.has(a.key)))
    .map(({ key, content }) => {
      const [look, sign] = keys.has(key) ? ["right", "✓"] : ["wrong", "✕"];
      return h(
        "li",
        {},
        right && h("span", { class: `sign ${look}`, role: "img", "aria-label": look }, sign),
        h("span", {}, content),
      );
    });
  const rest = entries.slice(OPEN_ITEMS);
  return [
    h("ul", {}, entries.slice(0, OPEN_ITEMS)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), h("ul", {}, rest)),
  ];
}
