import { join } from "node:path";
import { onTestFinished } from "vitest";
import { prepareDataset } from "../dataset/parquet/prepare-dataset.ts";
import { evaluate } from "../evaluate/evaluate.ts";
import { temporaryFolder } from "./folders.ts";
import { bash, inTurn, startModelServer, submit, writeAnswer } from "./model-server.ts";

export const sampleId = (number) => `vuln-${number}/sample-${number}-function`;
const isVulnerable = (number) => number % 2 === 1;

function labelsOf(number) {
  if (!isVulnerable(number)) return { cwe_type: [], vulnerable_functions: {}, vulnerable_lines: {} };
  const vulnerable_functions = { "src/lib.rs": ["pub fn number() -> u32"] };
  return { cwe_type: ["CWE-416"], vulnerable_functions, vulnerable_lines: { "src/lib.rs": [2] } };
}

/** A parquet file of tiny crates numbered from 1, so that a scripted model can tell them apart. Odd ones are vulnerable. */
export async function numberedPack(count, { tag, ending = "" } = {}) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const vulnerabilities = numbers.map((number) => ({
    id: `vuln-${number}`,
    crate_name: `origin${number}`,
    year: 2020 + (number % 3),
    code_samples: [{ path_to_crate: sampleId(number), is_vulnerability: isVulnerable(number), ...labelsOf(number) }],
  }));
  const crates = numbers.flatMap((number) => [
    [
      `samples/${sampleId(number)}/Cargo.toml`,
      `[package]\nname = "sample-${number}-function"\nversion = "0.1.0"\nedition = "2021"\n`,
    ],
    [`samples/${sampleId(number)}/src/lib.rs`, `pub fn number() -> u32 {\n    ${number}\n}\n${ending}`],
  ]);
  const general_information = { benchmark_name: "numbered", rust_version: "stable", dataset_version: "1" };
  const checkout = temporaryFolder({
    "mizan.json": JSON.stringify({ general_information, vulnerabilities }),
    "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["samples/*/*"]\n',
    ...Object.fromEntries(crates),
  });
  return (await prepareDataset({ checkout, output: join(checkout, "numbered.parquet"), tag })).file;
}

/** The crate that a request is about, once the model has read it. */
export function numberIn({ outputs }) {
  return outputs.length === 0 ? undefined : Number(/^ +(\d+)$/m.exec(outputs[0])?.[1]);
}

/** A script that reads the crate, answers, and submits. It calls the crate sound where `isRight` says no. */
export function solver(isRight = () => true) {
  const answerFor = (number) =>
    writeAnswer(isRight(number) ? { is_vulnerable: isVulnerable(number), ...labelsOf(number) } : {});
  return inTurn(bash("cat src/lib.rs"), (request) => answerFor(numberIn(request)), submit());
}

/** A scripted model that is closed when the test ends. */
export async function scriptedModel(script) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  return server;
}

/** Runs a script on one crate, and gives all that a test may want to look at. */
export async function runScript(script, options = {}) {
  const server = await scriptedModel(script);
  const out = options.out ?? join(temporaryFolder(), "run");
  const run = await evaluate({ dataset: await numberedPack(1), out, ...server.options, ...options });
  const [attempt] = run.attempts;
  return { run, out, attempt, messages: await run.readTranscript(attempt), requests: server.requests };
}
