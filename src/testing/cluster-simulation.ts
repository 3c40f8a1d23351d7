import { seededRandom } from "../base/random.ts";
import { ratioDifference, ratioInterval } from "../results/score/bootstrap.ts";

/** Samples in each of 25 crates, 173 in all. */
export const CLUSTER_SIZES = {
  uneven: [30, 18, 14, 12, 10, 8, 8, 6, 6, 6, 6, 6, 6, 5, 4, 4, 4, 4, 3, 3, 2, 2, 2, 2, 2],
  "one dominant": [54, 20, 12, 8, 6, 6, 5, 5, 4, 4, 4, 4, 4, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 2, 2],
};

/** A crate's chance of a hit is `logistic(mean + spread * normal)`. */
export const SCENARIOS = {
  "accuracy, crates alike": { draw: accuracy, mean: 0.4, spread: 0 },
  "accuracy, crates differ": { draw: accuracy, mean: 0.4, spread: 1 },
  "accuracy, crates differ widely": { draw: accuracy, mean: 0.4, spread: 2.5 },
  "rare success": { draw: accuracy, mean: -3.5, spread: 1 },
  "middling F1": { draw: f1, mean: -0.5, spread: 1.3 },
  "low F1": { draw: f1, mean: -2.2, spread: 1.3 },
};

/** How often the interval covers the truth, and how often two equal models differ at p < 0.05. */
export function simulate(sizes, { draw, mean, spread }, trials) {
  const random = seededRandom("simulation", sizes.join(), draw.name, mean, spread);
  const newCrate = () => ({ difficulty: normal(random), labels: 1 + geometric(random) });
  // Models agree in part on which crates are hard, and each has its own luck with each crate.
  const answer = (crate, size) => {
    const skill = mean + spread * (0.8 * crate.difficulty + 0.6 * normal(random));
    return draw(random, 1 / (1 + Math.exp(-skill)), size, crate.labels);
  };
  const population = Array.from({ length: 100_000 }, () => answer(newCrate(), 4));
  const truth = sum(population.map(({ part }) => part)) / sum(population.map(({ whole }) => whole));
  let [covered, significant] = [0, 0];
  for (let trial = 0; trial < trials; trial++) {
    const crates = sizes.map(newCrate);
    const [a, b] = [0, 1].map(() => crates.map((crate, index) => answer(crate, sizes[index])));
    const { low, high } = ratioInterval(a, sum(sizes), trial);
    if (low <= truth && truth <= high) covered++;
    if (ratioDifference(a, b, trial).p < 0.05) significant++;
  }
  return { truth, coverage: covered / trials, falseAlarms: significant / trials };
}

function accuracy(random, chance, size) {
  return { part: hits(random, chance, size), whole: size };
}

function f1(random, chance, size, labels) {
  const tp = hits(random, chance, size * labels);
  const fp = sum(Array.from({ length: size }, () => geometric(random)));
  return { part: 2 * tp, whole: tp + fp + size * labels };
}

function hits(random, chance, tries) {
  return sum(Array.from({ length: tries }, () => Number(random.next() < chance)));
}

function normal(random) {
  return Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
}

function geometric(random) {
  return Math.floor(-2 * Math.log(1 - random.next()));
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
