import { InputError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { checkShape, readUserText } from "../../base/user-files.ts";
import { cweFilter } from "../../dataset/filters.ts";
import { isoDate } from "../../dataset/labels/label-fields.ts";
import type { Vulnerability } from "../../dataset/mizan-json.ts";
import { publicEntryFor } from "../../dataset/public-bugs.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import { withLockFile } from "./cargo.ts";
import { draftLabels, namesAnything } from "./draft-labels.ts";
import { faultTalkIn, onlyIn } from "./fault-talk.ts";
import { addPair, type EntryFacts } from "./growing-dataset.ts";
import { tryTrigger } from "./pair-trigger.ts";
import { filesOf, type Twin, type Twins } from "./twins.ts";

export interface DraftOptions extends WorkOptions {
  /** The dataset's folder. It is made if it is not there. */
  readonly dataset: string;
  readonly cweTypes?: readonly string[];
  /** Label only these: paths such as `Type::method`. */
  readonly functions?: readonly string[];
  /** Features that the vulnerable code needs. */
  readonly features?: readonly string[];
  /** The day on which the bug became public, such as "2026-03-17", in place of the one that is found. */
  readonly published?: string;
  /** A Rust program that calls the crate as `subject` and shows the bug. */
  readonly trigger?: string;
}

type DraftInput = DraftOptions & Readonly<{ cweTypes: readonly string[]; triggerText: string | undefined }>;

interface Draft {
  readonly facts: EntryFacts;
  readonly twins: Twins;
  /** Where to look for the fix; everywhere if empty. */
  readonly paths: readonly string[];
  /** What messages call each twin, and both. */
  readonly names: Readonly<Record<keyof Twins | "pair", string>>;
}

/** Refuses bad options, before anything is fetched or built. */
export async function readDraftInput(options: DraftOptions): Promise<DraftInput> {
  return {
    ...options,
    cweTypes: [...new Set((options.cweTypes ?? []).map(cweFilter))],
    published: checkShape(options.published, isoDate.optional(), "The day of publication"),
    triggerText: options.trigger === undefined ? undefined : await readUserText(options.trigger),
  };
}

/** Labels the twins, checks that both build and that the trigger works, and only then writes them. */
export async function addDraft({ facts, twins, paths, names }: Draft, input: DraftInput): Promise<Vulnerability> {
  const { dataset, cweTypes, functions = [], published = facts.published, reporter } = input;
  const unknown = functions.find((path) => !namesAnything(path, twins));
  if (unknown !== undefined) throw new InputError(`${names.vulnerable} has no function "${unknown}".`);
  const places = draftLabels(twins, paths, names.pair);

  reporter?.info("Checking that both build");
  const building = { ...input, mustBuild: true };
  const vulnerable = await withLockFile(filesOf(twins.vulnerable), names.vulnerable, building);
  const fixed = await withLockFile(filesOf(twins.fixed), names.fixed, building);
  const { trigger: file, triggerText: text } = input;
  const trigger = file && text !== undefined ? await tryTrigger(file, text, { vulnerable, fixed }, input) : undefined;
  for (const warning of tellingNames(twins)) reporter?.warn(warning);
  const also_public_as = await publicEntryFor(facts.crate_name, facts.advisory_ids ?? []);
  const pair = { facts: { ...facts, published, also_public_as }, cweTypes, places, vulnerable, fixed, trigger };
  return addPair(dataset, { ...pair, labelOrigin: "draft" });
}

/** Stripping takes comments and tests, but a name is part of the code. */
function tellingNames(twins: Twins): string[] {
  const talkOf = ({ sources }: Twin) => faultTalkIn([...sources].map(([path, text]) => parseSource(path, text)));
  const [vulnerable, fixed] = [talkOf(twins.vulnerable), talkOf(twins.fixed)];
  return Object.entries({ vulnerable: onlyIn(vulnerable, fixed), fixed: onlyIn(fixed, vulnerable) }).flatMap(
    ([twin, talk]) =>
      talk.map(({ kind, text, place }) => `Only the ${twin} twin has the ${kind} "${text}", in ${place}. Change it.`),
  );
}
