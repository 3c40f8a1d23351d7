import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { groupBy } from "../base/collections.ts";
import { InputError, MizanError } from "../base/errors.ts";
import { writeJsonAtomic } from "../base/files.ts";
import { digestOf } from "../base/hash.ts";
import { cachePath } from "../base/paths.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { VERSION } from "../base/version.ts";
import type { Provenance, Sample, SampleSource } from "../dataset/sample.ts";
import type { SampleTriggers, Trigger } from "../dataset/triggers/triggers.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import { openScratch } from "../sandbox/scratch.ts";
import { buildDependencies, type Dependencies } from "./dependencies.ts";
import { followRenames, renamesFor } from "./follow-renames.ts";
import { type Outcome, outcomeSchema } from "./outcome.ts";
import { BrokenSample, type Program, withBuilder } from "./run-programs.ts";
import { type CheckerProfile, openProfile } from "./sandbox-profile.ts";
import { type SubjectCrate, subjectCrate } from "./subject-crate.ts";
import { type SampleVerdict, verdictOf } from "./verdict.ts";

type Names = Provenance["originalNames"];

export interface VerifierOptions extends WorkOptions {
  readonly sandbox?: SandboxChoice;
}

/** Runs programs on crates. Calls may overlap. Whatever keeps a checker from judging gives "unchecked", with the cause. */
export interface Verifier {
  /** `names` are those of the sample's provenance, if it was mutated. */
  verifySample(sample: Sample, source: SampleSource, triggers: SampleTriggers, names?: Names): Promise<SampleVerdict>;
  /** An outcome for each program. The crate is built once for all of them. */
  runPrograms(source: SampleSource, programs: readonly Program[]): Promise<Outcome[]>;
  close(): Promise<void>;
}

/** Raise it when a program is built, run or judged in another way. */
const RULES_VERSION = "4";

/** Each compiler may take gigabytes. */
const MOST_JOBS = 8;

export function jobsOf(jobs = Math.min(availableParallelism(), MOST_JOBS)): number {
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`jobs must be a whole number above 0, not ${jobs}.`);
  return jobs;
}

export function programOf(
  { text, checker, features, flags, edition }: Trigger,
  { level }: Sample,
  names: Names = {},
): Program {
  // Left out where it cannot matter, so that equal samples of different levels share a run.
  return {
    text,
    checker,
    features,
    flags,
    edition,
    level: /\blevel\b/.test(text) ? level : undefined,
    isTrusted: true,
    renames: renamesFor(text, names),
  };
}

/** A program is stopped once it has used `cpuSeconds`. That outcome is never cached. */
export async function openVerifier(
  options: VerifierOptions & Readonly<{ cpuSeconds?: number }> = {},
): Promise<Verifier> {
  const scratch = await openScratch();
  let opening: Promise<CheckerProfile> | undefined;
  /** Builds that have begun, so that two samples do not compile the same dependencies side by side. */
  const dependencyBuilds = new Map<string, Promise<Dependencies>>();

  async function orUnchecked<T>(work: () => Promise<T>): Promise<T | Outcome> {
    try {
      return await work();
    } catch (error) {
      options.signal?.throwIfAborted();
      if (!(error instanceof MizanError)) throw error;
      const cause = error.message.replace(/\s*\n\s*/g, " ");
      return { kind: "unchecked", cause, ...(error instanceof BrokenSample && { repeats: true }) };
    }
  }

  /** Fills in `outcomes` for programs that have the same features. */
  async function runGroup(
    profile: CheckerProfile,
    crate: SubjectCrate,
    programs: readonly Program[],
    outcomes: Map<Program, Outcome>,
  ) {
    const features = crate.featuresAmong(programs[0]?.features ?? []);
    const pending: (readonly [string, Program])[] = [];
    for (const program of programs) {
      const known = await orUnchecked(async () => {
        const file = await cacheFile(profile, crate, { ...program, features });
        return (await readOutcome(file)) ?? file;
      });
      if (typeof known === "string") pending.push([known, program]);
      else outcomes.set(program, known);
    }
    if (pending.length === 0) return;
    const buildKey = JSON.stringify([crate.dependencyKey, features]);
    const dependencies = dependencyBuilds.get(buildKey) ?? buildDependencies(profile, crate, features);
    dependencyBuilds.set(buildKey, dependencies);
    // Those that are only compiled come last, when they can use a build that another needed.
    pending.sort(([, a], [, b]) => Number(a.checker === "compile") - Number(b.checker === "compile"));
    const followed = await followRenames(
      profile,
      crate,
      await dependencies,
      pending.map(([, program]) => program),
    );
    await withBuilder(profile, crate, await dependencies, async (run) => {
      for (const [file, equal] of groupBy(pending, ([file]) => file)) {
        const [[, program]] = equal as [(typeof pending)[number]];
        const text = followed.get(program) ?? program.text;
        const outcome = await orUnchecked(async () => {
          if (typeof text === "string") return run({ ...program, text }, options.cpuSeconds);
          // If the sample does not build under its new names either, that is the cause to give.
          await run({ ...program, text: "", checker: "compile" });
          throw text;
        });
        // What kept a checker from judging may be gone the next time.
        if (outcome.kind !== "unchecked") await writeJsonAtomic(file, outcome);
        for (const [, each] of equal) outcomes.set(each, outcome);
      }
    });
  }

  async function runPrograms(source: SampleSource, programs: readonly Program[]): Promise<Outcome[]> {
    if (programs.length === 0) return [];
    const outcomes = new Map<Program, Outcome>();
    const failFor = (some: readonly Program[], failure: Outcome | undefined): void => {
      for (const program of some) if (failure && !outcomes.has(program)) outcomes.set(program, failure);
    };
    const failure = await orUnchecked(async () => {
      const crate = subjectCrate(source);
      opening ??= openProfile(options.sandbox ?? "auto", scratch, options);
      const profile = await opening;
      for (const group of groupBy(programs, ({ features }) => crate.featuresAmong(features).join()).values()) {
        failFor(group, await orUnchecked(() => runGroup(profile, crate, group, outcomes).then(() => undefined)));
      }
      return undefined;
    });
    failFor(programs, failure);
    return programs.flatMap((program) => outcomes.get(program) ?? []);
  }

  return {
    runPrograms,
    async verifySample(sample, source, triggers, names) {
      const programs = triggers.programs.map((trigger) => programOf(trigger, sample, names));
      return verdictOf(sample, triggers, await runPrograms(source, programs), names);
    },
    close: scratch.close,
  };
}

async function cacheFile(profile: CheckerProfile, crate: SubjectCrate, program: Program): Promise<string> {
  const { text, checker, features, flags, edition, level, isTrusted, renames = [] } = program;
  const tool = checker === "valgrind" ? await profile.valgrindVersion() : "";
  const settings = JSON.stringify([checker, features, flags, edition, level, isTrusted, ...renames]);
  const key = digestOf(VERSION, RULES_VERSION, profile.key, tool, crate.key, settings, text);
  return cachePath("verify", "outcomes", `${key.slice(0, 32)}.json`);
}

function readOutcome(file: string): Promise<Outcome | undefined> {
  return readFile(file, "utf8")
    .then((text) => outcomeSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}
