import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/** A folder of `src/` may import only from those before it. */
const LAYERS = [
  "base",
  "text",
  "sandbox",
  "rust",
  "cargo",
  "dataset",
  "mutate",
  "verify",
  "results",
  "evaluate",
  "site",
  "curation",
  "study",
  "api.ts",
  "index.ts",
  "cli",
];

const source = process.argv[2] ?? join(import.meta.dirname, "../src");
const layerOf = (path) => path.split(sep)[0];
const isTestCode = (path) => path.endsWith(".test.ts") || layerOf(path) === "testing";

function faultsOf(file) {
  const rank = LAYERS.indexOf(layerOf(file));
  if (rank < 0) return [`${file}: add "${layerOf(file)}" to the layers in scripts/check-layers.mjs.`];
  const text = readFileSync(join(source, file), "utf8");
  return [...text.matchAll(/\b(?:from|import)\s*\(?\s*"(\.[^"]+\.ts)"/g)]
    .map(([, specifier]) => relative(source, join(source, dirname(file), specifier)))
    .filter((target) => !LAYERS.slice(0, rank + 1).includes(layerOf(target)))
    .map((target) => `${file} may not import ${target}: see "Layers" in docs/architecture.md.`);
}

const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith(".ts") && !isTestCode(file));
for (const fault of files.flatMap(faultsOf)) {
  console.error(fault);
  process.exitCode = 1;
}
