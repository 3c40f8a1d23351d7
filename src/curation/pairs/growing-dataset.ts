import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { causeOf, InputError } from "../../base/errors.ts";
import { exists, writeJsonAtomic } from "../../base/files.ts";
import { readUserJson } from "../../base/user-files.ts";
import { stringsOf, tableOf } from "../../cargo/manifest.ts";
import { lockCheckout } from "../../dataset/checkout/checkout-state.ts";
import { MUTATION_LOG_FILE } from "../../dataset/checkout/mutation-log.ts";
import { readWorkspace } from "../../dataset/checkout/workspace.ts";
import { advisoryIdsIn } from "../../dataset/labels/label-fields.ts";
import { MIZAN_JSON, readMizanJson, type Vulnerability } from "../../dataset/mizan-json.ts";
import { realPathInside } from "../../dataset/read-tree.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { prepareProgram } from "../../dataset/triggers/add-program.ts";
import { installedToolchain } from "../../sandbox/toolchain.ts";
import { writeEntries } from "./cargo.ts";
import type { Places } from "./draft-labels.ts";
import type { PairTrigger } from "./pair-trigger.ts";

/** The fields of an entry that say where its bug comes from. */
export interface EntryFacts {
  readonly source_link?: string;
  readonly crate_name: string;
  readonly year: number;
  readonly published?: string;
  readonly advisory_ids?: string[];
  /** The entry of the public dataset that has the same bug. */
  readonly also_public_as?: string;
  /** Other advisories that affect the vulnerable twin, and are not labelled. */
  readonly also_affected_by?: readonly string[];
  readonly releases?: Readonly<Record<"affected" | "patched", Readonly<{ version: string; sha256: string }>>>;
  readonly fix_commit?: string;
}

/** A vulnerable crate and its fixed twin, ready to be written. */
export interface Pair {
  readonly facts: EntryFacts;
  readonly cweTypes: readonly string[];
  readonly places: Places;
  readonly labelOrigin: "draft" | "model-labelled";
  readonly vulnerable: readonly SourceEntry[];
  readonly fixed: readonly SourceEntry[];
  readonly trigger?: PairTrigger;
}

const STAGING_FOLDER = ".mizan-adding";
const AUTHORS = { draft: "rustmizan (drafted by a program)", "model-labelled": "rustmizan (model-labelled)" };
/** Takes the document as it is, so that what is written back differs by the new entry alone. */
const asWritten = z.custom<{ vulnerabilities: unknown[] }>();

/** The entries of the dataset at `root`, which may not exist yet. Throws if pairs cannot be added to it. */
export async function entriesIn(root: string): Promise<Vulnerability[]> {
  if (await exists(join(root, MUTATION_LOG_FILE))) {
    throw new InputError(`${root} has been mutated, and a new pair would pass for mutated too. Add it to the dataset.`);
  }
  const { members } = tableOf((await readWorkspace(root)).manifest?.workspace);
  const pattern = stringsOf(members).find((member) => /^(\.\/)?samples\/[^/]*[*?[]/.test(member));
  if (pattern !== undefined) {
    throw new InputError(
      `${join(root, "Cargo.toml")} would take the new samples in through "${pattern}", but each is a workspace of ` +
        "its own. List the members by name.",
    );
  }
  return (await exists(join(root, MIZAN_JSON))) ? (await readMizanJson(root)).vulnerabilities : [];
}

export function entryFor(advisory: string, entries: readonly Vulnerability[]): string | undefined {
  const idsOf = ({ source_link, advisory_ids }: Vulnerability) => advisoryIdsIn([source_link, advisory_ids].join());
  return entries.find((entry) => idsOf(entry).includes(advisory))?.id;
}

/** A bug is known by its commit and crate, or by its first advisory id. */
export async function refuseRepeat(root: string, facts: Partial<EntryFacts>): Promise<void> {
  const entries = await entriesIn(root);
  const { fix_commit: commit, crate_name: crate, advisory_ids: [advisory] = [] } = facts;
  const sameFix = entries.find((entry) => commit && entry.fix_commit === commit && entry.crate_name === crate);
  if (sameFix !== undefined) throw new InputError(`${root} already has the commit ${commit}, as ${sameFix.id}.`);
  const id = advisory && entryFor(advisory, entries);
  if (id) throw new InputError(`${root} already has ${advisory}, as ${id}.`);
}

/**
 * Writes a pair under the `preferred` number if that is free, or else under the next one. `mizan.json` changes last, so
 * a kill leaves at most a folder that nothing lists.
 */
export async function addPair(root: string, pair: Pair, preferred?: number): Promise<Vulnerability> {
  await mkdir(join(root, "samples"), { recursive: true }).catch((cause) => {
    throw new InputError(`Cannot write to ${root}: ${causeOf(cause)}.`, { cause });
  });
  await realPathInside(root, "samples");
  const lock = await lockCheckout(root);
  const staging = join(root, "samples", STAGING_FOLDER);
  try {
    await refuseRepeat(root, pair.facts);
    const file = join(root, MIZAN_JSON);
    const mizanJson = (await exists(file)) ? await readUserJson(file, asWritten) : await emptyMizanJson();
    const number = await freeNumber(root, mizanJson.vulnerabilities, preferred);
    const entry = entryOf(pair, number);
    const trigger = pair.trigger && { text: pair.trigger.text, entry: { vuln_id: entry.id, ...pair.trigger.facts } };
    const writeTrigger = trigger && (await prepareProgram(root, { list: "triggers", name: entry.id, ...trigger }));
    await rm(staging, { recursive: true, force: true });
    await writeEntries(join(staging, sampleName(0, number)), pair.vulnerable);
    await writeEntries(join(staging, sampleName(1, number)), pair.fixed);
    await rename(staging, join(root, "samples", entry.id));
    await writeTrigger?.();
    await writeJsonAtomic(file, { ...mizanJson, vulnerabilities: [...mizanJson.vulnerabilities, entry] });
    return entry;
  } finally {
    await rm(staging, { recursive: true, force: true });
    await lock.release();
  }
}

async function emptyMizanJson() {
  const { version } = await installedToolchain();
  const about = { benchmark_name: "RustSec pairs", rust_version: `rustc ${version}`, dataset_version: "0.1.0" };
  return { general_information: about, vulnerabilities: [] };
}

/** A number is taken by an entry, by a folder that an entry names, and by any folder that is there. */
async function freeNumber(root: string, entries: readonly unknown[], preferred?: number): Promise<string> {
  const own = JSON.stringify(entries, ["id", "code_samples", "path_to_crate"]);
  const names = [own, ...(await readdir(join(root, "samples")))].join(" ");
  const taken = new Set([...names.matchAll(/vuln-(\d{1,9})\b/gi)].map(([, digits]) => Number(digits)));
  const number = preferred !== undefined && !taken.has(preferred) ? preferred : Math.max(0, ...taken) + 1;
  return `${number}`.padStart(4, "0");
}

function sampleName(twin: 0 | 1, number: string): string {
  return `sample-${twin}${number}-crate`;
}

function entryOf(pair: Pair, number: string): Vulnerability {
  const id = `vuln-${number}`;
  const sample = (twin: 0 | 1, cweTypes: readonly string[], { functions, lines }: Places) => ({
    path_to_crate: `${id}/${sampleName(twin, number)}`,
    is_vulnerability: twin === 0,
    cwe_type: [...cweTypes],
    vulnerable_functions: functions,
    vulnerable_lines: lines,
    deps: [],
  });
  return {
    id,
    author: AUTHORS[pair.labelOrigin],
    ...pair.facts,
    label_origin: pair.labelOrigin,
    ...(pair.cweTypes.length === 0 && { cwe_unknown: true }),
    code_samples: [sample(0, pair.cweTypes, pair.places), sample(1, [], { functions: {}, lines: {} })],
  };
}
