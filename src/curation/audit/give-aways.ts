import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { compareText, distinct, groupBy } from "../../base/collections.ts";
import { foldersAbove } from "../../base/paths.ts";
import { readUserText } from "../../base/user-files.ts";
import { textOf } from "../../dataset/labels/crate-code.ts";
import { advisoryIdsIn } from "../../dataset/labels/label-fields.ts";
import { crateFolderOf } from "../../dataset/mizan-json.ts";
import type { Sample, SourceEntry } from "../../dataset/sample.ts";
import { counted } from "../../results/format/wording.ts";
import { type AuditFinding, leakFinding, quoted } from "./finding.ts";
import { mapViews, type View, type Views } from "./view.ts";

const ADVISORY = /(CVE|RUSTSEC)[-_]\d{4}[-_]\d{4}|GHSA[-_]/i;
const BUG = "use[-_ ]after[-_ ]free|double[-_ ]free|(buffer|heap|stack)[-_ ]over(flow|run|read)";
const VERDICT = wholeWords(
  "vuln(erab[a-z]*)?|cwe[-_]?\\d+|exploit[a-z]*|mizan_marker|security (fix|patch|hole|issue|bug)|(fixed|patched) version|" +
    `bug (is )?here|(fix(e[sd])?|patched):? ((the|an?) )?(bug|unsoundness|${BUG})`,
);
/** Fixed code names the bug that it guards against, which if anything misleads. So these count in vulnerable code only. */
const BUG_NAME = wholeWords(`${BUG}|bug(?=:)`);

/** A line, or a file's name, that speaks of a vulnerability. */
type Mention = Readonly<{ place: string; text: string; isAdvisory: boolean }>;
export type Mentioning = Readonly<{ sample: Sample; mentions: Views<readonly Mention[]> }>;

/** `cues` were inserted by mutations. They are meant to speak of safety, and are judged as features instead. */
export function mentionsIn(views: Views, { advisoryIds }: Sample, cues: readonly string[]): Views<Mention[]> {
  const tellingCues = cues.filter(speaks);
  const isCue = ({ text }: Mention): boolean => tellingCues.some((cue) => text.includes(cue) || cue.includes(text));
  const namesOwnBug = ({ text }: Mention): boolean => advisoryIdsIn(text).some((id) => advisoryIds.includes(id));
  return mapViews(views, ({ files, dependencyFiles }: View) => [
    ...files.flatMap(mentionsInFile).filter((mention) => mention.isAdvisory || !isCue(mention)),
    ...dependencyFiles.flatMap(mentionsInFile).filter(namesOwnBug),
  ]);
}

/** An advisory id always tells. Other words do only if no sample under the other label has the same line. */
export function giveAwayFindings(all: readonly Mentioning[]): AuditFinding[] {
  const textsUnder = (label: boolean): Set<string> => {
    const labelled = all.filter(({ sample }) => sample.labels.isVulnerable === label);
    return new Set(labelled.flatMap(({ mentions }) => [...mentions.stored, ...mentions.agent].map(({ text }) => text)));
  };
  const [vulnerable, fixed] = [textsUnder(true), textsUnder(false)];
  return all.flatMap(({ sample, mentions }) => {
    const tells = ({ text, isAdvisory }: Mention): boolean =>
      isAdvisory || (sample.labels.isVulnerable ? !fixed.has(text) : VERDICT.test(text) && !vulnerable.has(text));
    const seen = mentions.agent.filter(tells);
    const hidden = mentions.stored.filter(
      (mention) => tells(mention) && !seen.some(({ text }) => text === mention.text),
    );
    return [...findingOf([sample.id], seen, false), ...findingOf([sample.id], hidden, true)];
  });
}

/** Notes beside the samples, such as an entry's README. A checkout and a parquet leave them behind. */
export async function besideFindings(root: string, samples: readonly Sample[]): Promise<AuditFinding[]> {
  const places = samples.flatMap(({ id }) => foldersAbove(crateFolderOf(id)).map((folder) => ({ id, folder })));
  const findings: AuditFinding[] = [];
  for (const [folder, below] of groupBy(places, (place) => place.folder)) {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
    const mentions: Mention[] = [];
    for (const name of entries.flatMap((entry) => (entry.isFile() ? entry.name : [])).sort(compareText)) {
      // What cannot be read as text gives nothing away.
      const text = await readUserText(join(root, folder, name)).catch(() => "");
      mentions.push(...mentionsInText(`${folder}/${name}`, name, text));
    }
    findings.push(
      ...findingOf(
        below.map(({ id }) => id),
        mentions,
        true,
      ),
    );
  }
  return findings;
}

function findingOf(samples: readonly string[], mentions: readonly Mention[], isHidden: boolean): AuditFinding[] {
  const worst = mentions.find(({ isAdvisory }) => isAdvisory) ?? mentions[0];
  if (worst === undefined) return [];
  const others = distinct(mentions.map(({ place }) => place)).length - 1;
  const message = `${worst.place} says ${quoted(worst.text)}${others > 0 ? `, and so on in ${counted(others, "more place")}` : ""}.`;
  return [
    leakFinding(
      { rule: "give-away-text", severity: worst.isAdvisory ? "error" : "warning", samples, message },
      isHidden,
    ),
  ];
}

function mentionsInFile(entry: SourceEntry): Mention[] {
  return mentionsInText(entry.path, entry.path, entry.content.includes(0) ? "" : textOf(entry));
}

function mentionsInText(path: string, name: string, content: string): Mention[] {
  const mention = (place: string, text: string): Mention[] =>
    speaks(text) ? [{ place, text: text.trim(), isAdvisory: ADVISORY.test(text) }] : [];
  const lines = speaks(content) ? content.split("\n") : [];
  return [
    ...mention(`The name of ${path}`, name),
    ...lines.flatMap((line, index) => mention(`${path}:${index + 1}`, line)),
  ];
}

function speaks(text: string): boolean {
  return [ADVISORY, VERDICT, BUG_NAME].some((pattern) => pattern.test(text));
}

/** `_` parts words here, as it does in a name. */
function wholeWords(alternatives: string): RegExp {
  return new RegExp(`(?<![a-z])(${alternatives})(?![a-z])`, "i");
}
