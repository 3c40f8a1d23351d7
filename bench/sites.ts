// Counts the sites that each mutation proposes on a dataset, without compiling anything.
// Usage: npx tsx bench/sites.ts DATASET [--before CHECKOUT] [--only MUTATION]... [--reasons]
// CHECKOUT is another copy of this repository, such as an earlier release, whose counts go beside ours.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { packagePath } from "../src/base/paths.ts";
import { seededRandom } from "../src/base/random.ts";
import { formatTable } from "../src/base/terminal.ts";
import type { MutationContext } from "../src/mutate/mutations/mutation.ts";
import type { Crate, Edition } from "../src/rust/crate.ts";

type Parser = typeof import("../src/rust/syntax/parse.ts");
type Catalogue = typeof import("../src/mutate/mutations/index.ts");
type Tally = { sites: number; samples: number; reasons: Map<string, number> };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { before: { type: "string" }, only: { type: "string", multiple: true }, reasons: { type: "boolean" } },
});
const dataset = resolve(positionals[0] ?? packagePath("starter"));

function sampleFolders(): string[] {
  const { vulnerabilities } = JSON.parse(readFileSync(join(dataset, "mizan.json"), "utf8")) as {
    vulnerabilities: { code_samples: { path_to_crate: string }[] }[];
  };
  return vulnerabilities.flatMap((one) =>
    one.code_samples.map((sample) => join(dataset, "samples", sample.path_to_crate)),
  );
}

/** Cargo is not asked, so targets are those of the usual layout. */
function crateIn(folder: string, { parseSource }: Parser): Crate {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".rs") && !path.startsWith("target/"))
    .sort();
  const manifest = readFileSync(join(folder, "Cargo.toml"), "utf8");
  return {
    edition: Number(/^edition\s*=\s*"(\d+)"/m.exec(manifest)?.[1] ?? 2015) as Edition,
    lints: {},
    libraryName: /^name\s*=\s*"(.+)"/m.exec(manifest)?.[1]?.replaceAll("-", "_"),
    targets: paths
      .filter((path) => /^(?:src\/(?:lib|main)|(?:tests|examples|benches)\/[^/]+)\.rs$/.test(path))
      .map((root) => ({ kind: root === "src/lib.rs" ? "lib" : "bin", root })),
    files: paths.map((path) => parseSource(path, readFileSync(join(folder, path), "utf8"))),
  };
}

async function count(checkout: string): Promise<Map<string, Tally>> {
  const load = (path: string) => import(pathToFileURL(resolve(checkout, path)).href);
  const parser: Parser = await load("src/rust/syntax/parse.ts");
  const { MUTATIONS }: Catalogue = await load("src/mutate/mutations/index.ts");
  await parser.loadParser();
  // Renames ask the compiler, and the two formats run rustfmt.
  const mutations = MUTATIONS.filter(
    ({ name, proof }) => values.only?.includes(name) ?? !(proof || name.startsWith("format-")),
  );
  const tallies = new Map<string, Tally>();
  for (const folder of sampleFolders()) {
    const crate = crateIn(folder, parser);
    for (const mutation of mutations) {
      const tally = tallies.get(mutation.name) ?? { sites: 0, samples: 0, reasons: new Map<string, number>() };
      tallies.set(mutation.name, tally);
      const context: MutationContext = {
        crate,
        random: seededRandom(42),
        compiler: { diagnose: () => Promise.reject(new Error(`${mutation.name} needs the compiler.`)) },
        isNew: () => false,
        skip: (_file, _span, reason) => tally.reasons.set(reason, (tally.reasons.get(reason) ?? 0) + 1),
      };
      const { length } = [...(await mutation.sites(context))];
      tally.sites += length;
      tally.samples += Math.sign(length);
    }
    for (const file of crate.files) file.dispose();
  }
  return tallies;
}

const before = values.before === undefined ? undefined : await count(values.before);
const now = await count(packagePath("."));
const rows = [...now].map(([name, { sites, samples }]) => {
  const old = before?.get(name);
  const change = old && [old.sites, old.samples, old.sites ? `${(100 * (sites / old.sites - 1)).toFixed(1)}%` : ""];
  return [name, sites, samples, ...(change ?? [])].map(String);
});
console.log(
  formatTable(["mutation", "sites", "samples", ...(before ? ["sites before", "samples before", "change"] : [])], rows),
);
for (const [name, { reasons }] of values.reasons ? now : []) {
  for (const [reason, places] of reasons) console.log(`${name} leaves ${places}: ${reason}`);
}
