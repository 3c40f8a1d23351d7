import type { Agent, AgentContext } from "./agent.ts";
import { shellWord } from "./tools.ts";

/** Most telling first. The patterns are for `grep -E`. */
const SIGNS = [
  { cwe: "CWE-362", pattern: String.raw`unsafe +impl *<.*\b(Send|Sync) +for\b`, what: "a generic Send or Sync impl" },
  { cwe: "CWE-908", pattern: String.raw`\b(set_len|uninitialized|assume_init)\(`, what: "memory taken as initialised" },
  { cwe: "CWE-415", pattern: String.raw`\b(ptr::read|drop_in_place|Box::from_raw)\(`, what: "a second owner" },
  { cwe: "CWE-787", pattern: String.raw`\b(get_unchecked_mut|copy_nonoverlapping|ptr::copy)\(`, what: "a raw write" },
  { cwe: "CWE-125", pattern: String.raw`\b(get_unchecked|from_raw_parts(_mut)?)\(`, what: "an unchecked read" },
  { cwe: "CWE-416", pattern: String.raw`\btransmute(\(|::<)`, what: "a transmute" },
] as const;

const ITEM_START = String.raw`^\s*((pub(\([^)]*\))?|const|async|unsafe|extern( "[^"]*")?) +)*(fn |impl\b)`;
const HEADER_LINES = 20;

type Suspect = Readonly<{ sign: (typeof SIGNS)[number]; file: string; line: number }>;

/** No model: it greps for risky operations and blames the first. A floor for scores, and a test of the whole path. */
export const baseline: Agent = async ({ bash, writeAnswer }) => {
  const suspect = await findSuspect(bash);
  const header = suspect && (await headerAround(suspect, bash));
  await writeAnswer({
    explanation: suspect ? `A text search found ${suspect.sign.what}.` : "A text search found no risky operation.",
    is_vulnerable: suspect !== undefined,
    cwe_type: suspect ? [suspect.sign.cwe] : [],
    vulnerable_functions: suspect && header ? { [suspect.file]: [header] } : {},
    vulnerable_lines: suspect ? { [suspect.file]: [suspect.line] } : {},
  });
};

async function findSuspect(bash: AgentContext["bash"]): Promise<Suspect | undefined> {
  const searches = SIGNS.map(({ pattern }, index) =>
    [
      `grep -rnaE --include='*.rs' --exclude-dir={target,tests,benches,examples} ${shellWord(pattern)} .`,
      `grep -avE '^[^:]*:[0-9]+:[[:space:]]*//'`,
      "LC_ALL=C sort -t: -k1,1 -k2,2n",
      `sed -n '1s/^/${index}:/p'`,
      "cut -c1-400",
    ].join(" | "),
  );
  const { output } = await bash(searches.join("\n"));
  const [, index, file, line] = /^(\d):\.\/([^:\n]+):(\d+):/m.exec(output) ?? [];
  const sign = SIGNS[Number(index)];
  return sign && file ? { sign, file, line: Number(line) } : undefined;
}

async function headerAround({ file, line }: Suspect, bash: AgentContext["bash"]): Promise<string | undefined> {
  const path = shellWord(`./${file}`);
  const { output } = await bash(
    `start=$(head -n ${line} ${path} | grep -naE ${shellWord(ITEM_START)} | tail -n 1 | cut -d: -f1)\n` +
      `[ -z "$start" ] || tail -n "+$start" ${path} | head -n ${HEADER_LINES} | cut -c1-400`,
  );
  return /^[^{]*?(?=\{|\bwhere\b)/
    .exec(output)?.[0]
    .replace(/\s+/g, " ")
    .replace(/([(<]) /g, "$1")
    .replace(/,? ([)>])/g, "$1")
    .trim();
}
