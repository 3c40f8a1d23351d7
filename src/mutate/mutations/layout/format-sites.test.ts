import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { rustfmt } from "../../../cargo/rustfmt.ts";
import { tokenize } from "../../../rust/syntax/tokens.ts";
import { crateOf } from "../../../testing/crates.ts";
import { temporaryFolder } from "../../../testing/folders.ts";
import { rewrite, rewriteAll } from "../../../testing/mutations.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import { formatCompact } from "./format-compact.ts";
import { formatExpanded } from "./format-expanded.ts";
import { layoutEdits } from "./layout-edits.ts";

const SUM = "fn sum(\n    a: u8,\n    b: u8,\n) -> u8 {\n    a + b\n}\n";
const COMPACT_SUM = "fn sum(a: u8, b: u8) -> u8 { a + b }\n";

test("no rustfmt.toml changes the result", async () => {
  const settings = "hard_tabs = true\nmax_width = 20\ndisable_all_formatting = true\n";
  const folder = temporaryFolder({ "rustfmt.toml": settings, "rustfmt/rustfmt.toml": settings });
  vi.stubEnv("TMPDIR", folder).stubEnv("XDG_CONFIG_HOME", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await rewrite(formatCompact, SUM)).toBe(COMPACT_SUM);
});

test("the BOM, CRLF and a missing final newline stay, as do the line endings in a string", async () => {
  const after = await rewrite(formatExpanded, '\ufefffn a() { // one\r\nlet _ = "x\r\n y"; }');
  expect(after).toBe('\ufefffn a()\r\n{\r\n    // one\r\n    let _ = "x\r\n y";\r\n}');
});

test("a file that rustfmt cannot read is reported, and the others are still formatted", async () => {
  const results = await rustfmt(["fn a() { 1 +; }", "mod absent;\nfn  b() {}\n"], 2021, {});
  expect(results).toEqual([
    { kind: "refused", reason: expect.stringContaining("expected expression") },
    { kind: "formatted", text: "mod absent;\nfn b() {}\n" },
  ]);
});

test("a file on which rustfmt would never finish is given up, alone", async () => {
  const endless = `fn a() { ${"some_function(1, |x| ".repeat(100)}1${", 2)".repeat(100)} }`;
  expect(await rustfmt([endless, "fn  b() {}\n"], 2021, {})).toEqual([
    { kind: "refused", reason: expect.stringContaining("rustfmt passed its limit on time") },
    { kind: "formatted", text: "fn b() {}\n" },
  ]);
});

test("a rustfmt that fails on everything is an error, not a crate without sites", async () => {
  await expect(rustfmt([SUM], 2021, { no_such_option: true })).rejects.toThrow("rustfmt does not work");
});

test.each(["use pretty::println;", "use std::stringify as println;", "macro_rules! println { ($($t:tt)*) => {} }"])(
  "after `%s` anywhere in the crate, the input of println! stays as written",
  async (root) => {
    const sources = { "src/lib.rs": root, "src/a.rs": 'fn a()   { println!("{}",1); print!("{}",1) }' };
    expect((await rewriteAll(formatCompact, sources))["src/a.rs"]).toContain('println!("{}",1);\n    print!("{}", 1)');
  },
);

test("whatever the formatter returns, only whitespace and trailing commas change", () => {
  const source = `fn f<T: A<B<u8>>>(a: (u8,), b: u8,) -> u8 { // why
    let c = b & &b; match a { (0,) => { g(c, 1.0 .max(2.),) } _ => { |x| { x }; c - -1 } } }`;
  const [file] = crateOf(source).files;
  const meaningOf = (text) => {
    const tokens = tokenize(text).map((token) => token.text);
    const makesTuple = (at) => tokens[at - 2] === "(" && tokens[at - 3] !== "max";
    const isTrailing = (at) => /^[)}\]>]/.test(tokens[at + 1]) && !makesTuple(at);
    return tokens.filter((token, at) => token !== "," || !isTrailing(at));
  };
  const damage = fc.constantFrom(...Array(6).fill("$ "), "$", "$", "$\n", "", "$,", "$ {", "} $", "$ x ");
  const damages = fc.array(damage, { minLength: file.tokens.length, maxLength: file.tokens.length });
  const property = fc.property(damages, (changes) => {
    const formatted = file.tokens.map(({ text }, at) => changes[at].replace("$", () => text)).join("");
    const edits = layoutEdits(file, formatted, () => true);
    expect(meaningOf(applyEdits(source, edits).text)).toEqual(meaningOf(source));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
