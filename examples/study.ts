// A study as code: every model on every variant, and what each variant costs it. Run it again to resume.
//
//   npx tsx study.ts OUT_FOLDER MODEL...
//
// DATASET (a folder or git URL), VULN_IDS (separated by commas) and BASE_URL may be set in the environment.
import { compareRuns, formatScores, openRun, runJob, type Score } from "rustmizan";

const VARIANTS = ["vanilla", "neutral", "benign", "malignant"];

async function study(out: string, models: readonly string[]): Promise<void> {
  const scores: Score[] = [];
  for (const model of models) {
    // The variants are made once in `out`, so every model meets the same code.
    const { runs } = await runJob({
      out,
      model,
      variants: VARIANTS,
      dataset: process.env.DATASET,
      vulnIds: process.env.VULN_IDS?.split(","),
      baseUrl: process.env.BASE_URL,
      seed: 42,
      messageLimit: 100,
      timeLimit: 3600,
    });
    scores.push(...runs.map(({ score }) => score));

    const [vanilla, ...mutated] = await Promise.all(runs.map(({ folder }) => openRun(folder)));
    if (vanilla === undefined) continue;
    for (const run of mutated) {
      const { difference, p } = (await compareRuns(vanilla, run)).cvc_accuracy;
      const change = `${(difference * 100).toFixed(1)} points (p = ${p.toFixed(2)})`;
      console.log(`${model}: ${run.info.dataset.variant} changes CVC accuracy by ${change}`);
    }
  }
  console.log(`\n${formatScores(scores)}`);
  if (scores.some(({ errored }) => errored > 0)) throw new Error("Some attempts errored. Run the study again.");
}

const [out, ...models] = process.argv.slice(2);
const done =
  out && models.length > 0 ? study(out, models) : Promise.reject(new Error("Usage: study.ts OUT_FOLDER MODEL..."));
done.catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
