// Fills the generated parts of docs/mutations.md from the mutations themselves.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { packagePath } from "../src/base/paths.ts";
import { MUTATIONS } from "../src/mutate/mutations/index.ts";
import type { Mutation } from "../src/mutate/mutations/mutation.ts";
import { VARIANTS } from "../src/mutate/mutations/variants.ts";

export const PAGE = packagePath("docs", "mutations.md");

export function refreshed(page: string): string {
  const parts = { variants: variantTable(), catalogue: MUTATIONS.map(entryOf).join("\n\n") };
  return Object.entries(parts).reduce((text, [name, content]) => {
    const marker = `<!-- generated: ${name} -->`;
    const start = text.indexOf(marker);
    if (start < 0) throw new Error(`${PAGE} has lost the marker ${marker}.`);
    return `${text.slice(0, start)}${marker}\n${content}\n${text.slice(text.indexOf("<!-- end -->", start))}`;
  }, page);
}

function variantTable(): string {
  const rows = [...VARIANTS].map(([name, mutations]) => `| \`${name}\` | ${mutations.join(", ") || "none"} |`);
  return ["| Variant | Mutations, in order |", "| --- | --- |", ...rows].join("\n");
}

function entryOf({ name, category, summary, examples, leavesAlone = [] }: Mutation): string {
  const shown = examples.map(({ before, after }) => `// before\n${before.trimEnd()}\n// after\n${after.trimEnd()}`);
  const spared = leavesAlone.map((text) => `// left alone\n${text.trimEnd()}`);
  const code = [...shown, ...spared].join("\n\n");
  return `### ${name}\n\n${summary} Category: ${category}.\n\n\`\`\`\`rust\n${code}\n\`\`\`\``;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, refreshed(readFileSync(PAGE, "utf8")));
