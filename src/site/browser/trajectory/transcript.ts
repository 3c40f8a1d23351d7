import { counted, describeFinding, describePlace } from "../../../results/format/wording.ts";
import type { Passage } from "../../../results/scan/scanner.ts";
import { GATEWAY_THREAD } from "../../../results/store/record.ts";
import type { Span } from "../../../text/edit.ts";
import type { SiteTrajectory } from "../../site-data.ts";
import { sectionHead } from "../controls.ts";
import { type Child, h } from "../dom.ts";

const TITLES = {
  prompt: "Prompt",
  reasoning: "Reasoning",
  text: "Message",
  call: "Call",
  output: "Output",
  answer: "results.json",
};
/** A longer prompt or output starts folded. */
const OPEN_CHARACTERS = 900;

export function findingsSection({ findings }: SiteTrajectory): HTMLElement {
  const items = findings.map((finding) => {
    const onclick = (): void => reveal(finding.passage);
    return h(
      "li",
      {},
      h("span", { class: finding.informational ? "tag" : "tag warning" }, describeFinding(finding)),
      " ",
      h("button", { type: "button", class: "link", onclick }, describePlace(finding.place)),
      h("q", {}, finding.quote),
    );
  });
  return h(
    "section",
    {},
    sectionHead("Scan findings"),
    items.length === 0 ? h("p", { class: "notes" }, "None.") : h("ul", { class: "findings" }, items),
  );
}

function reveal(passage: number): void {
  const element = document.getElementById(`passage-${passage}`);
  if (!(element instanceof HTMLDetailsElement)) return;
  element.open = true;
  element.querySelector("summary")?.focus();
  (element.querySelector("mark") ?? element).scrollIntoView({ block: "center" });
}

export function transcriptSection({ passages, findings, prompt, isDamaged }: SiteTrajectory): HTMLElement {
  const recorded = prompt
    ? passageBlock({ message: null, part: "prompt", text: prompt, byAgent: false }, "prompt", [])
    : undefined;
  const blocks = passages.map((passage, index) => {
    const spans = findings.filter((finding) => finding.passage === index).map(({ place }) => place);
    return passageBlock(passage, `passage-${index}`, spans);
  });
  const alert =
    isDamaged && h("p", { class: "alert" }, "The stored transcript is missing or damaged. This is what is left.");
  return h("section", { class: "transcript" }, sectionHead("Transcript"), alert, recorded, blocks);
}

function passageBlock(
  { message, part, text, byAgent, tool, isError, finishReason, cut, thread }: Passage,
  id: string,
  found: readonly Span[],
): HTMLElement {
  const isOpen = byAgent || found.length > 0 || text.length <= OPEN_CHARACTERS;
  const title = `${tool ?? (thread === GATEWAY_THREAD ? "Denied" : TITLES[part])}${isError ? " (error)" : ""}`;
  const remarks = [
    !isOpen && counted(text.trimEnd().split("\n").length, "line"),
    finishReason !== undefined && `finish reason: ${finishReason}`,
    message !== null && `message ${message + 1}`,
  ];
  return h(
    "details",
    { id, class: `passage ${part}`, open: isOpen },
    h(
      "summary",
      {},
      h(
        "b",
        {},
        title,
        thread !== undefined && [" ", h("span", { class: "tag" }, thread)],
        cut && [" ", h("span", { class: "tag warning" }, "cut at the output limit")],
      ),
      h("span", {}, remarks.filter(Boolean).join(" · ")),
    ),
    text !== "" && h("pre", {}, highlighted(text, found)),
  );
}

function highlighted(text: string, spans: readonly Span[]): Child {
  let done = 0;
  const pieces = spans
    .toSorted((a, b) => a.start - b.start)
    .map(({ start, end }) => {
      const from = Math.max(start, done);
      const before = text.slice(done, from);
      done = Math.max(end, from);
      return [before, h("mark", {}, text.slice(from, done))];
    });
  return [pieces, text.slice(done)];
}
