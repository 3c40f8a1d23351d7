// Usage: npx tsx bench/cues.ts CHECKOUT...
// For each mutated checkout: can a classifier that only follows the inserted comments and blocks find the labels?
import { followCues, readCorpus } from "./cue-follower.ts";

const DRAWS = 99;
const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

for (const checkout of process.argv.slice(2)) {
  const corpus = await readCorpus([checkout]);
  for (const control of ["any line", "lines of items"] as const) {
    console.log(`${checkout}, against cues at random on ${control}`);
    for (const [metric, { withCues, atRandom, p }] of Object.entries(followCues(corpus, control, DRAWS))) {
      console.log(`  ${metric}: ${percent(withCues)} against ${percent(atRandom)}, p = ${p}`);
    }
  }
}
