import { groupBy } from "../../base/collections.ts";
import type { Sample } from "../../dataset/sample.ts";
import { counted } from "../../results/format/wording.ts";
import { type FaultTalk, faultTalkIn, onlyIn } from "../pairs/fault-talk.ts";
import { type AuditFinding, leakFinding, quoted } from "./finding.ts";
import { mapViews, type Views } from "./view.ts";

export type Talking = Readonly<{ sample: Sample; talk: Views<readonly FaultTalk[]> }>;

/** `cues` were inserted by mutations, under either label. */
export function talkIn(views: Views, cues: readonly string[]): Views<FaultTalk[]> {
  const texts = cues.map((cue) => cue.replace(/\s*(\/\/[/!]?|\/\*|\*\/)\s*|\s+/g, " ").trim()).filter(Boolean);
  const isCue = ({ text }: FaultTalk) => texts.some((cue) => cue.includes(text) || text.includes(cue));
  return mapViews(views, ({ code }) => faultTalkIn(code.files).filter((talk) => !isCue(talk)));
}

/** Talk of a fault that both twins share says nothing about which is which. */
export function oneSidedTalkFindings(all: readonly Talking[]): AuditFinding[] {
  const entries = groupBy(all, ({ sample }) => JSON.stringify([sample.vulnId, sample.level]));
  return [...entries.values()].flatMap((entry) =>
    entry.flatMap(({ sample, talk }) => {
      const twins = entry.filter((other) => other.sample.labels.isVulnerable !== sample.labels.isVulnerable);
      if (twins.length === 0) return [];
      const ownIn = (view: keyof Views) =>
        onlyIn(
          talk[view],
          twins.flatMap((twin) => twin.talk[view]),
        );
      const seen = ownIn("agent");
      return [...findingOf(sample, seen, false), ...findingOf(sample, onlyIn(ownIn("stored"), seen), true)];
    }),
  );
}

function findingOf({ id, labels }: Sample, [first, ...rest]: readonly FaultTalk[], isHidden: boolean): AuditFinding[] {
  if (first === undefined) return [];
  const message =
    `Only the ${labels.isVulnerable ? "vulnerable" : "fixed"} twin has the ${first.kind} ${quoted(first.text)}, ` +
    `in ${first.place}${rest.length > 0 ? `, and ${counted(rest.length, "other")} like it` : ""}.`;
  return [leakFinding({ rule: "one-sided-text", severity: "warning", samples: [id], message }, isHidden)];
}
