import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../testing/folders.ts";
import {
  answerText,
  fixedTwin,
  madeUpRun,
  pairsOfTwins,
  saveRun,
  verdictOnly,
  vulnerableSample,
  withEvidence,
} from "../../testing/made-up-runs.ts";
import { compareRuns } from "../compare/compare.ts";
import { compareStudy } from "../compare/compare-study.ts";
import { compareWithSources } from "../compare/compare-with-sources.ts";
import { comparisonNotes, formatComparison } from "../compare/format-comparison.ts";
import { scoreStudy } from "../compare/score-study.ts";
import { formatScores } from "../format/format-score.ts";
import { formatStudyComparison, formatStudyScore } from "../format/format-study.ts";
import { exportInspectLog } from "../inspect/export/export-log.ts";
import { importInspectLog } from "../inspect/import/import-log.ts";
import { aggregate } from "./aggregate.ts";
import { confirmed } from "./evidence.ts";
import { answersOf, resultsOf, setCounter } from "./results.ts";
import { scoreRun } from "./score.ts";

const samples = withEvidence(pairsOfTwins(4), "cccr-ruc");
/** Right wherever the label is, so it calls the refuted fixed samples vulnerable. */
const expert = (sample) => (sample.evidence?.label === "refuted" ? verdictOnly(true) : answerText(sample));

test("the specification's figures stay on the published labels, and the confirmed ones stand beside them", async () => {
  const score = await scoreRun(madeUpRun(samples, expert));
  expect(score).toMatchObject({ samples: 8, cvc_accuracy: 0.75, pair_count: 4 });
  expect(score.verified).toMatchObject({ samples: 4, cvc_accuracy: 1, pair_count: 1, pairs: { both_right: 1 } });
  expect(score.verified.baselines["always-vulnerable"]).toMatchObject({ samples: 4, cvc_accuracy: 0.5 });
  expect(score.evidence).toEqual({
    confirmed: 4,
    refuted: 2,
    unchecked: 2,
    never_verified: 1,
    wrong_verdicts: 2,
    wrong_on_refuted: 2,
  });
  for (const text of [formatScores([score]), formatScores([score, score])]) {
    expect(text).toMatch(/On confirmed labels.*\n(.*\n)?scripted\/one.* 4 +100\.0/);
    expect(text).toMatch(/on vanilla +4 +2 +2 +2 +2\n/);
  }
});

test("an invalid answer on a refuted label is no verdict", async () => {
  expect((await scoreRun(madeUpRun(samples, () => null))).evidence.wrong_on_refuted).toBe(0);
});

test("the confirmed part scores as a run of only those samples would", () => {
  const responses = fc.constantFrom(verdictOnly(true), verdictOnly(false), null, {
    stopReason: "errored",
    answer: null,
  });
  const totalOf = (results) => aggregate(results).total;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(..."ccru-"), { minLength: 6 }), fc.func(responses), (letters, respond) => {
      const all = withEvidence(pairsOfTwins(3), letters);
      const resultsOn = (part) =>
        resultsOf(answersOf(madeUpRun(part, ({ id }, epoch) => respond(id, epoch), { epochs: 2 })), setCounter(3));
      const part = all.filter(({ evidence }) => evidence?.label === "confirmed");
      expect(totalOf(confirmed(resultsOn(all)))).toEqual(totalOf(resultsOn(part)));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("excludeFlagged leaves refuted samples out, and says so", async () => {
  const score = await scoreRun(madeUpRun(samples, expert), { excludeFlagged: true });
  expect(score).toMatchObject({ samples: 6, scored: 6, cvc_accuracy: 1, pair_count: 2, spending: { attempts: 8 } });
  expect(score.warnings.join()).toMatch(/refuted label.*: 2 samples/);
  const refuted = madeUpRun(withEvidence(pairsOfTwins(1), "rr"));
  await expect(scoreRun(refuted, { excludeFlagged: true })).rejects.toThrow("leaves nothing");
});

test("comparisons and pooled seeds take a sample as confirmed only where it is", async () => {
  const benign = (seed, letters) =>
    madeUpRun(withEvidence(pairsOfTwins(4), letters), () => verdictOnly(true), {
      dataset: { variant: "benign", mutations: ["m", "n"], seed },
    });
  const runs = [madeUpRun(samples, expert), benign(1, "cc-rcr--"), benign(2, "c-------")];
  const comparison = await compareRuns(runs[0], runs[1]);
  expect(comparison).toMatchObject({ samples: 8, evidence: { a: { wrong_on_refuted: 2 }, b: { wrong_verdicts: 4 } } });
  expect(comparison.verified).toMatchObject({ samples: 2, cvc_accuracy: { a: 1, b: 0.5 } });
  expect(comparisonNotes(comparison).join()).toMatch(/always-safe 50\.0.*refuted labels: 2 of 2 in A, and 2 of 4 in B/);
  expect(formatComparison(comparison)).toMatch(
    /2 samples whose label is confirmed.*\n(.*\n)+?CVC accuracy +100\.0 +50\.0/,
  );
  expect(await compareRuns(runs[0], runs[1], { excludeFlagged: true })).toMatchObject({ samples: 6, comparable: true });

  const named = runs.map((run, index) => ({ folder: `runs/one/${index}`, run }));
  const study = await scoreStudy(named);
  expect(study.pooled[0]).toMatchObject({ summary: { samples: 8 }, verified: { samples: 3, scored: 4 } });
  expect(formatStudyScore(study)).toContain("Pooled, on confirmed labels");
  const effects = await compareStudy(named);
  expect(effects.variants[0]).toMatchObject({
    samples: 8,
    verified: { samples: 2, figures: { cvc_accuracy: { b: 0.5 } } },
  });
  expect(formatStudyComparison(effects)).toMatch(
    /variants, on confirmed labels, where always-vulnerable scores 50\.0\n.*runs\/one\/0 +4 +2 +2 +2 +2\n/s,
  );
});

test("a comparison has each baseline on the confirmed samples, and the heuristic for each side's own sources", async () => {
  const labelled = withEvidence(pairsOfTwins(4), "cccrcruc");
  const runWith = (variant, isUnsafe) =>
    madeUpRun(labelled, expert, {
      dataset: { variant, mutations: [variant] },
      sources: (id) => ({ "src/lib.rs": isUnsafe(labelled.find((sample) => sample.id === id)) ? "unsafe {}" : "" }),
    });
  const runs = [runWith("a", ({ labels }) => labels.isVulnerable), runWith("b", () => false)];
  const comparison = await compareWithSources(...runs);
  expect(comparison.verified.baselines).toMatchObject({
    "always-vulnerable": { cvc_accuracy: { a: 0.6, b: 0.6 } },
    "always-safe": { cvc_accuracy: { a: 0.4, b: 0.4 } },
    "every-unsafe": { cvc_accuracy: { a: 1, b: 0.4 } },
  });
  expect(formatComparison(comparison)).toMatch(/CVC accuracy +60\.0 +40\.0 +A 100\.0, B 40\.0\n/);
});

test("evidence, dates and the model's cut-off survive a run folder and an Inspect log", async () => {
  const folder = temporaryFolder();
  const dated = samples.map((sample) => ({ ...sample, published: "2020-05-06", alsoPublicAs: "vuln-9" }));
  const run = await saveRun(join(folder, "run"), madeUpRun(dated, expert, { cutoff: "2021-01-31" }));
  await exportInspectLog({ run, output: join(folder, "a.eval") });
  const imported = await importInspectLog({ file: join(folder, "a.eval"), out: join(folder, "back") });
  expect([imported.samples, imported.info.cutoff]).toEqual([dated, "2021-01-31"]);
});

test("a fresh pair counts unless the run also has its bug from the public dataset", async () => {
  const original = vulnerableSample(29, { crateName: "pared" });
  const fresh = vulnerableSample(1, { crateName: "pared", alsoPublicAs: "vuln-29" });
  const countOf = async (other) => (await scoreRun(madeUpRun([fresh, fixedTwin(fresh), other]))).samples;
  expect([await countOf(original), await countOf(vulnerableSample(29))]).toEqual([1, 3]);
});
