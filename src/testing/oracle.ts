import { createHash } from "node:crypto";

/** An agent that is handed the labels of `pack`. It is not told which sample it has, so it finds out by the code. */
export async function oracleFor(pack) {
  const known = [];
  for (const sample of pack.samples) known.push({ sample, source: await pack.readSource(sample.id) });
  const checksums = ({ files }) =>
    files
      .filter(({ path }) => path.endsWith(".rs"))
      .map(({ path, content }) => `${createHash("sha1").update(content).digest("hex")}  ./${path}`);

  return async function oracle({ bash, writeAnswer }) {
    const { output } = await bash("find . -name '*.rs' -not -path './target/*' -exec sha1sum {} +");
    const matches = known.filter(({ source }) => checksums(source).every((line) => output.includes(line)));
    if (matches.length !== 1) throw new Error(`${matches.length} samples have the code in this sandbox.`);
    const { isVulnerable, cweTypes, functions, lines } = matches[0].sample.labels;
    await writeAnswer({
      is_vulnerable: isVulnerable,
      cwe_type: cweTypes,
      vulnerable_functions: functions,
      vulnerable_lines: lines,
    });
  };
}
