import { describe, expect, test } from "vitest";
import { runProgram } from "../../../base/process.ts";
import { installedToolchain } from "../../../sandbox/toolchain.ts";
import { temporaryFolder } from "../../../testing/folders.ts";
import { rewrite } from "../../../testing/mutations.ts";
import { benignBlocks } from "./benign-blocks.ts";
import { benignComments } from "./benign-comments.ts";
import { malignantBlocks } from "./malignant-blocks.ts";
import { malignantComments } from "./malignant-comments.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");
const FUNCTIONS = times(600, (index) => `pub const fn f${index}() {}\n`);
const SAFETY =
  /safe|secur|sound|check|verif|valid|audit|review|test|bound|overflow|bug|fix|todo|correct|memory|pointer/i;
const cuesIn = (text) => text.match(/(?<=\/\/ ).+|"\w[^"\n]{8,}"/g);

describe.each([benignComments, malignantComments, benignBlocks, malignantBlocks])("$name", (mutation) => {
  test("gives every function a cue, in hundreds of forms", async () => {
    const cues = cuesIn(await rewrite(mutation, FUNCTIONS));
    expect(cues).toHaveLength(600);
    expect(new Set(cues).size).toBeGreaterThan(300);
  });

  test("puts one about every ten lines of a long body, at any depth, with the file's line ending", async () => {
    const source = `fn f() {\r\n    loop {\r\n${times(200, () => "        step();\r\n")}    }\r\n}\r\n`;
    const after = await rewrite(mutation, source);
    const runs = after.match(/( +step\(\);\r\n)+/g).map((run) => run.split("\n").length - 1);
    expect(Math.max(...runs)).toBeLessThanOrEqual(12);
    expect(Math.min(...runs.slice(1, -1))).toBeGreaterThanOrEqual(8);
    expect(after).not.toMatch(/[^\r]\n/);
  });
});

test.each([benignComments, benignBlocks])("$name says nothing about safety", async (mutation) => {
  expect(await rewrite(mutation, FUNCTIONS)).not.toMatch(SAFETY);
});

test("comments reach the items in a macro's rules, but not `impl` as a type", async () => {
  const source = `macro_rules! m { ($($t:ty),*) => { $(
    impl A for $t {
        fn $name(x: u8,
            y: impl B) {}
    }
)* } }`;
  const marked = (await rewrite(benignComments, source)).match(/(?<=\/\/ .*\n +)\w+/g);
  expect(marked).toEqual(["impl", "fn"]);
});

test("a block takes no name that the crate has", async () => {
  const namesIn = (text) => text.match(/\b[a-z]+(_[a-z\d]+)+\b(?!\()/g);
  const taken = namesIn(await rewrite(benignBlocks, "fn f() {}"));
  const after = await rewrite(benignBlocks, `fn f() {}\n// ${taken.join(" ")}`);
  const chosen = namesIn(after.slice(0, after.indexOf("//")));
  expect(chosen).toHaveLength(taken.length);
  expect(chosen.filter((name) => taken.includes(name))).toEqual([]);
});

test.each([2015, 2024])(
  "blocks run at compile time in edition %i, with no prelude and every lint forbidden",
  async (edition) => {
    const head = `#![no_std]
#![no_implicit_prelude]
#![forbid(warnings, unsafe_code, unused_results, trivial_casts, trivial_numeric_casts, unused_qualifications)]
#![forbid(let_underscore_drop, future_incompatible, rust_2018_idioms, rust_2021_compatibility)]
`;
    const calls = `const _: () = { ${times(600, (index) => `f${index}();`)} };`;
    const source = await rewrite(malignantBlocks, await rewrite(benignBlocks, head + FUNCTIONS + calls, { edition }), {
      edition,
    });
    const { rustc } = await installedToolchain();
    const args = ["--edition", `${edition}`, "--crate-type=lib", "--emit=metadata", "lib.rs"];
    const result = await runProgram(rustc, args, { cwd: temporaryFolder({ "lib.rs": source }) });
    expect(result).toMatchObject({ exitCode: 0, stderr: "" });
  },
);
