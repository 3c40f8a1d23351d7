import { printable } from "../../../base/terminal.ts";
import { caveatsOf, counted } from "../../../results/format/wording.ts";
import { type EntryResult, entryLabel, type RunEntry, type Site, seededVariant } from "../../scores/entries.ts";
import { type SiteTrajectory, trajectoryPath } from "../../site-data.ts";
import { currentChoices, link, NO_ATTEMPT } from "../address.ts";
import { type Child, factList, fill, h, withBreaks } from "../dom.ts";
import { loadData } from "../load-data.ts";
import { MARKS, markOf } from "../marks.ts";
import { answerSection } from "./answer.ts";
import { proofSection } from "./proof.ts";
import { sourcePane } from "./source.ts";
import { findingsSection, transcriptSection } from "./transcript.ts";

type Subject = Readonly<{ entry: RunEntry; result: EntryResult; epoch: number }>;

/** More links to other variants than this are folded. */
const LISTED_VARIANTS = 6;

export async function showTrajectory(main: HTMLElement, site: Site): Promise<void> {
  const subject = chosenSubject(site);
  const { entry, result, epoch } = subject;
  const trajectory = await loadData<SiteTrajectory>(trajectoryPath(entry.run.id, result.place, epoch));
  if (!main.isConnected) return;
  const source = sourcePane(trajectory);
  const title = h("h1", { tabindex: -1 }, withBreaks(result.sample.id));
  document.title = printable(`${result.sample.id}: ${entryLabel(entry)}`);
  fill(
    main,
    h(
      "header",
      { class: "masthead attempt" },
      h("nav", { "aria-label": "Related pages" }, backLink(), relatedLinks(site, subject)),
      h("p", { class: "eyebrow" }, withBreaks(entryLabel(entry)), entry.identity.epochs > 1 && `, epoch ${epoch}`),
      title,
      factsOf(subject, trajectory),
      caveatsOf(entry.identity, { errored: 0, unfinished: 0 }).map((caveat) => h("p", { class: "notes" }, caveat)),
    ),
    h(
      "div",
      { class: "trajectory" },
      h(
        "div",
        { class: "summary" },
        answerSection(trajectory, source.show),
        proofSection(trajectory),
        findingsSection(trajectory),
      ),
      source.element,
      transcriptSection(trajectory),
    ),
  );
  window.scrollTo(0, 0);
  title.focus();
  await source.showFirstMark();
}

/** Leads to the view that the reader left. */
export function backLink(): HTMLElement {
  return link(NO_ATTEMPT, {}, currentChoices().get("page") === "compare" ? "← Paired differences" : "← All results");
}

function chosenSubject({ runs }: Site): Subject {
  const choices = currentChoices();
  const entry = runs.find(({ run }) => run.id === choices.get("run"));
  const result = entry?.results.find(({ sample }) => sample.id === choices.get("sample"));
  const epoch = Number(choices.get("epoch") ?? 1);
  if (entry && result?.attempts.some((attempt) => attempt.epoch === epoch)) return { entry, result, epoch };
  throw new Error("This site has no such attempt.");
}

/** The twin, the other epochs, and the same model on the other variants. */
function relatedLinks({ runs }: Site, { entry, result, epoch }: Subject): Child {
  const { id, vulnId, level, isVulnerable } = result.sample;
  const linkTo = (label: string, to: RunEntry, other: EntryResult | undefined, at: number): Child =>
    other?.attempts.some((attempt) => attempt.epoch === at) &&
    link({ run: to.run.id, sample: other.sample.id, epoch: String(at) }, {}, label);
  const twin = entry.results.find(
    ({ sample }) => sample.vulnId === vulnId && sample.level === level && sample.isVulnerable !== isVulnerable,
  );
  const variants = runs
    .filter((other) => other !== entry && other.model === entry.model && other.dataset === entry.dataset)
    .map((other) => {
      const label = `On ${seededVariant(other)}${other.run.source ? ` (${other.run.source})` : ""}`;
      return linkTo(
        label,
        other,
        other.results.find(({ sample }) => sample.id === id),
        epoch,
      );
    })
    .filter(Boolean);
  return [
    linkTo(isVulnerable ? "Fixed twin" : "Vulnerable twin", entry, twin, epoch),
    result.attempts.map(
      (attempt) => attempt.epoch !== epoch && linkTo(`Epoch ${attempt.epoch}`, entry, result, attempt.epoch),
    ),
    variants.length > LISTED_VARIANTS
      ? h("details", { class: "other-variants" }, h("summary", {}, "Other variants"), variants)
      : variants,
  ];
}

function factsOf({ result: { sample, attempts }, epoch }: Subject, { attempt }: SiteTrajectory): HTMLElement {
  const kind = markOf(attempts.find((candidate) => candidate.epoch === epoch));
  const { inputTokens, outputTokens } = attempt.usage;
  return factList([
    [
      "Outcome",
      [h("span", { class: `mark ${kind}`, "aria-hidden": "true" }, MARKS[kind].sign), " ", MARKS[kind].meaning],
    ],
    ["Source crate", `${sample.crateName} (${sample.year})`],
    ["Level", sample.level],
    ["Ended", `${attempt.stopReason}, ${counted(attempt.messageCount, "message")}`],
    (attempt.cutReplies ?? 0) > 0 && ["Cut replies", String(attempt.cutReplies)],
    (attempt.deniedRequests ?? 0) > 0 && ["Denied requests", String(attempt.deniedRequests)],
    (attempt.tryNumber ?? 1) > 1 && ["Made again", `try ${attempt.tryNumber}`],
    inputTokens + outputTokens > 0 && [
      "Tokens",
      `${attempt.usageUnknown ? "at least " : ""}${inputTokens.toLocaleString("en")} in, ${outputTokens.toLocaleString("en")} out`,
    ],
    attempt.usageUnknown === true && ["Cost", "unknown: the server reported no usage"],
    attempt.costUsd !== undefined && ["Cost", `$${attempt.costUsd.toFixed(3)}`],
    ["Time", `${(attempt.durationMs / 1000).toFixed(1)} s`],
  ]);
}
