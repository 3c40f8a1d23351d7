import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { mizan } from "../../testing/cli.ts";
import { cargoToml, datasetFolder, snapshotOf, warningCollector } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { verifyDataset } from "../../verify/verify-dataset.ts";
import { auditDataset } from "../audit/audit.ts";
import { addCommit } from "./add-commit.ts";

const UNCHECKED = `/// Reads one byte.
pub fn peek(bytes: &[u8], at: usize) -> u8 {
    // TODO: is this index always right?
    unsafe { *bytes.get_unchecked(at) }
}
`;
const CHECKED = `/// Reads one byte.
pub fn peek(bytes: &[u8], at: usize) -> u8 {
    // Fix the out-of-bounds read.
    bytes[at]
}

#[test]
fn peek_past_the_end() {}
`;
const PACKAGE = { "Cargo.toml": cargoToml("shelf"), "src/lib.rs": UNCHECKED };

/** A repository with one commit for each set of files. */
function repository(...commits) {
  const folder = temporaryFolder();
  const env = { ...process.env, GIT_AUTHOR_DATE: "2026-03-17T12:00:00Z", GIT_COMMITTER_DATE: "2026-04-01T12:00:00Z" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: folder, env, encoding: "utf8" });
  const commit = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    git("add", ".");
    git("commit", "--quiet", "--message=Mend CVE-2099-1234");
  };
  git("init", "--quiet", "--initial-branch=main");
  commits.forEach(commit);
  return { folder, git, commit };
}

const twinsIn = (dataset, entry) =>
  entry.code_samples.map((it) => snapshotOf(join(dataset, "samples", it.path_to_crate)));
const program = (text) => join(temporaryFolder({ "crash.rs": text }), "crash.rs");

test("a commit and its parent become a pair with a working trigger, and nothing tells which is which", async () => {
  const { folder, git } = repository(PACKAGE, {
    "src/lib.rs": CHECKED,
    "CHANGELOG.md": "peek is sound now.",
    "tests/oob.rs": "",
  });
  writeFileSync(join(folder, "src/lib.rs"), "work that is not committed");
  const [dataset, index] = [temporaryFolder(), readFileSync(join(folder, ".git/index"))];
  const trigger = program("fn main() { subject::peek(&vec![1], 1); }");
  const args = ["--repo", folder, "--fix", "HEAD", "--dataset", dataset, "--cwe", "125", "--trigger", trigger];
  const entry = JSON.parse((await mizan(["dataset", "add", ...args, "--json"])).stdout);

  expect(entry).toMatchObject({
    crate_name: "shelf",
    year: 2026,
    published: "2026-03-17",
    label_origin: "draft",
    advisory_ids: ["CVE-2099-1234"],
    fix_commit: git("rev-parse", "HEAD").trim(),
  });
  expect(entry.code_samples[0].vulnerable_lines).toEqual({ "src/lib.rs": [3] });
  const [vulnerable, fixed] = twinsIn(dataset, entry);
  expect(Object.keys(vulnerable)).toEqual(["Cargo.lock", "Cargo.toml", "src/lib.rs"]);
  const checked = vulnerable["src/lib.rs"].replace(/unsafe.*/, "bytes[at]");
  expect(fixed).toEqual({ ...vulnerable, "src/lib.rs": checked });
  expect((await verifyDataset({ dataset })).samples.map(({ label }) => label)).toEqual(["confirmed", "confirmed"]);
  const { findings } = await auditDataset({ dataset, build: false });
  expect(findings.filter(({ severity }) => severity !== "info")).toEqual([]);

  expect(readFileSync(join(folder, ".git/index"))).toEqual(index);
  expect(readFileSync(join(folder, "src/lib.rs"), "utf8")).toBe("work that is not committed");
  await expect(addCommit({ repo: folder, fix: "main", dataset })).rejects.toThrow("already has the commit");
});

test("a member of a workspace takes along what it inherits and the members that it depends on", async () => {
  const member = (name, rest = "") =>
    `[package]\nname = "${name}"\nversion.workspace = true\nedition.workspace = true\n${rest}`;
  const root = `[workspace]\nmembers = ["crates/*"]\n[workspace.package]\nversion = "3.0.0"\nedition = "2021"
[workspace.dependencies]\nhelper = { path = "crates/help", version = "3", features = ["one"] }\n`;
  const head = '#![doc = include_str!("../../../README.md")]\npub use helper::{one, two};\n';
  const helper = '#[cfg(feature = "one")]\npub use base::one;\n#[cfg(feature = "two")]\npub async fn two() {}\n';
  const { folder } = repository(
    {
      "Cargo.toml": root,
      "README.md": "A shelf.",
      LICENSE: "Permission is granted.",
      "crates/shelf/Cargo.toml": member("shelf", '[dependencies]\nhelper = { workspace = true, features = ["two"] }'),
      "crates/shelf/src/lib.rs": head + UNCHECKED,
      "crates/help/Cargo.toml": member(
        "helper",
        '[dependencies]\nbase.path = "../base"\n[features]\none = []\ntwo = []',
      ),
      "crates/help/src/lib.rs": helper,
      "crates/base/Cargo.toml": member("base"),
      "crates/base/src/lib.rs": "pub fn one() {}\n",
      "crates/unused/Cargo.toml": member("unused"),
      "crates/unused/src/lib.rs": "",
    },
    {
      "crates/shelf/src/lib.rs": `${head}${CHECKED}fn no_more_use_after_free() {}\n`,
      "crates/help/src/lib.rs": `// Needed for the fix of peek.\n${helper}`,
    },
  );
  const options = { repo: `file://${folder}`, fix: "main", dataset: temporaryFolder(), published: "2027-01-02" };
  await expect(addCommit(options)).rejects.toThrow(
    "changes helper, shelf. Name the one that has the bug with --package",
  );
  const { warnings, reporter } = warningCollector();
  const entry = await addCommit({ ...options, package: "shelf", reporter });

  expect(entry).toMatchObject({ published: "2027-01-02", year: 2027 });
  const [vulnerable, fixed] = twinsIn(options.dataset, entry);
  expect(Object.keys(vulnerable).filter((path) => path.endsWith(".rs"))).toEqual([
    "deps/base/src/lib.rs",
    "deps/helper/src/lib.rs",
    "src/lib.rs",
  ]);
  expect(vulnerable.LICENSE).toBe("Permission is granted.");
  expect({ ...fixed, "src/lib.rs": "" }).toEqual({ ...vulnerable, "src/lib.rs": "" });
  expect(warnings).toEqual([expect.stringContaining('Only the fixed twin has the name "no_more_use_after_free"')]);
});

const fixed = () => repository(PACKAGE, { "src/lib.rs": CHECKED });

function merged() {
  const made = repository(PACKAGE);
  made.git("switch", "--quiet", "--create", "side");
  made.commit({ "src/lib.rs": CHECKED });
  made.git("switch", "--quiet", "main");
  made.git("merge", "--quiet", "--no-ff", "--message=Merge", "side");
  return made;
}

function shallow() {
  const [{ folder, git }, copy] = [fixed(), temporaryFolder()];
  git("clone", "--quiet", "--depth=1", `file://${folder}`, copy);
  return { folder: copy };
}

test.each([
  ["is a merge commit", 2, merged],
  ["changes no Rust file", 2, () => repository(PACKAGE, { "README.md": "Hello." })],
  ["changes no library", 2, () => repository(PACKAGE, { "tests/more.rs": "" })],
  ["is the first commit", 2, () => repository(PACKAGE)],
  ["lacks the parent", 1, shallow],
  ["nothing to label", 1, () => repository(PACKAGE, { "src/lib.rs": `// A note.\n${UNCHECKED}` })],
  [
    /shelf at the parent of \w+ does not build: .*`place`/,
    1,
    () => repository({ ...PACKAGE, "src/lib.rs": UNCHECKED.replace("(at)", "(place)") }, { "src/lib.rs": CHECKED }),
  ],
  ["Cannot read the repository", 2, () => ({ folder: temporaryFolder() })],
  ['has no commit "--help"', 2, fixed, { fix: "--help" }],
  ["expected a date", 2, fixed, { published: "2026-02-30" }],
  ["shows no memory fault", 1, fixed, {}, "// checker: asan\nfn main() { subject::peek(&[1], 0); }"],
])("%s: the reason is given, and nothing is written", async (reason, exitCode, make, options, triggerText) => {
  const dataset = datasetFolder([{ id: "vuln-0001/old-file" }]);
  const before = snapshotOf(dataset);
  const trigger = triggerText && program(triggerText);
  const error = await addCommit({ repo: make().folder, fix: "HEAD", dataset, trigger, ...options }).catch((it) => it);
  expect(error.message).toMatch(reason);
  expect(error.exitCode).toBe(exitCode);
  expect(snapshotOf(dataset)).toEqual(before);
});
