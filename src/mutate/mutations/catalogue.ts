import { MUTATIONS, SYNTAX_MUTATIONS } from "./index.ts";
import type { Mutation } from "./mutation.ts";
import { VARIANTS } from "./variants.ts";

/** What `mizan mutations --json` prints. */
export function catalogue() {
  return {
    mutations: MUTATIONS.map(({ name, category, summary, examples, leavesAlone = [] }) => ({
      name,
      category,
      summary,
      examples,
      leaves_alone: leavesAlone,
    })),
    variants: [...VARIANTS].map(([name, mutations]) => ({ name, mutations })),
  };
}

/** Every mutation with its first example, and then the variants. */
export function formatCatalogue(): string {
  const variants = [...VARIANTS].map(([name, mutations]) => `  ${name}: ${mutations.join(", ") || "no mutation"}`);
  const groups = [
    "  all: every mutation above, in that order",
    `  mizan-mut-all: the ${SYNTAX_MUTATIONS.length} syntax mutations`,
  ];
  const lists = [["Variants (--variant)", ...variants].join("\n"), ["Groups (--mutations)", ...groups].join("\n")];
  return [...MUTATIONS.map(formatMutation), ...lists].join("\n\n");
}

function formatMutation({ name, category, summary, examples: [example] }: Mutation): string {
  const labelled = (label: string, code: string) =>
    `  ${label.padEnd(8)}${code.trimEnd().replaceAll("\n", `\n${" ".repeat(10)}`)}`;
  const code = example === undefined ? [] : [labelled("before", example.before), labelled("after", example.after)];
  return [`${name} (${category})`, `  ${summary}`, ...code].join("\n");
}
