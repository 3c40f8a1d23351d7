import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pMap from "p-map";
import { expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { runProgram } from "../../base/process.ts";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { installedToolchain } from "../../sandbox/toolchain.ts";
import { temporaryFolder, writeFiles } from "../../testing/folders.ts";
import { jsonIn, labelsIn } from "../../testing/mutating.ts";
import { mutateCheckout } from "./mutate-checkout.ts";

const STARTER = packagePath("starter");
const { triggers } = jsonIn(STARTER, "triggers/triggers.json");
const read = (...parts) => readFileSync(join(...parts), "utf8");

async function starterCheckout() {
  const folder = join(temporaryFolder(), "checkout");
  const { samples } = await checkout({ dataset: STARTER, output: folder, includeFixed: true });
  const crates = samples.map((sample) => {
    const path = join(folder, "samples", sample.id);
    return { ...sample, path, library: /name = "(.*)"/.exec(read(path, "Cargo.toml"))[1].replaceAll("-", "_") };
  });
  return { folder, crates };
}

/** What a crate's trigger shows: a valgrind report, an error code, "compiles" or "clean". */
async function evidenceOf({ path, library }, trigger) {
  const { rustc } = await installedToolchain();
  const edition = `--edition=${/edition = "(\d+)"/.exec(read(path, "Cargo.toml"))[1]}`;
  const compile = (...args) => runProgram(rustc, [edition, "-Awarnings", ...args], { cwd: path });
  expect(await compile("src/lib.rs", "--crate-type=lib", `--crate-name=${library}`)).toMatchObject({ exitCode: 0 });
  const output = trigger.evidence === "valgrind" ? "-Cstrip=debuginfo" : "--emit=metadata";
  const built = await compile("examples/trigger.rs", `--extern=${library}=lib${library}.rlib`, output);
  if (built.exitCode !== 0) return /E\d{4}/.exec(built.stderr)?.[0] ?? built.stderr;
  if (trigger.evidence === "compiles") return "compiles";
  const ran = await runProgram("valgrind", ["-q", "--leak-check=no", "--error-exitcode=99", "./trigger"], {
    cwd: path,
  });
  if (ran.exitCode === 0) return "clean";
  return ran.stderr.includes(trigger.report) ? trigger.report : ran.stderr;
}

test.each(["neutral", "benign", "malignant", "rust-specific"])(
  "every bug, and every fix, survives %s",
  async (variant) => {
    const { folder, crates } = await starterCheckout();
    // As an example of its crate, a trigger is kept in step with renamed functions.
    for (const { path, library, vulnId } of crates) {
      writeFiles(path, {
        "examples/trigger.rs": read(STARTER, "triggers", `${vulnId}.rs`).replaceAll("subject", library),
      });
    }
    const summary = await mutateCheckout({ checkout: folder, variant });
    expect(summary).toMatchObject({ mutated: 18, failed: [] });
    expect(summary.survival.surviving / summary.survival.runs).toBeLessThan(/ign/.test(variant) ? 0.25 : 0.9);

    const check = async (crate) => {
      const trigger = triggers.find(({ vuln_id }) => vuln_id === crate.vulnId);
      const expected = crate.labels.isVulnerable ? (trigger.report ?? "compiles") : (trigger.error_code ?? "clean");
      expect(await evidenceOf(crate, trigger), crate.id).toBe(expected);
    };
    await pMap(crates, check, { concurrency: availableParallelism() });
  },
);

test("each labelled word is found again on a labelled line, by plain search", async () => {
  const { folder, crates } = await starterCheckout();
  // Loops and branches are spelled anew.
  const wordsOn = (text, lines) =>
    lines
      .flatMap(
        (line) =>
          text
            .split("\n")
            [line - 1].replace(/\/\/.*/, "")
            .match(/\w+/g) ?? [],
      )
      .filter((word) => !["for", "in", "while"].includes(word));
  const layouts = ["remove-comments", "format-compact", "format-expanded"];
  await mutateCheckout({
    checkout: folder,
    mutations: [...layouts, "for-to-while", "while-to-loop", "if-else-reorder"],
  });

  const labelled = crates.flatMap(({ id, path, labels }) =>
    Object.entries(labels.lines).map((entry) => [id, path, ...entry]),
  );
  expect(labelled.length).toBeGreaterThanOrEqual(9);
  for (const [id, path, file, lines] of labelled) {
    const [before, after] = [read(STARTER, "samples", id, file), read(path, file)];
    const [wanted, linesNow] = [wordsOn(before, lines), labelsIn(folder)[id].vulnerable_lines[file]];
    const found = wordsOn(after, linesNow);
    expect(after).not.toBe(before);
    const count = (words, word) => words.filter((other) => other === word).length;
    expect(
      wanted.filter((word) => count(found, word) < count(wanted, word)),
      id,
    ).toEqual([]);
    expect(
      linesNow.filter((line) => !wordsOn(after, [line]).some((word) => wanted.includes(word))),
      id,
    ).toEqual([]);
  }
});
