import { beforeAll, expect, test } from "vitest";
import { runProgram } from "../../base/process.ts";
import { compareMir } from "./mir.ts";

async function mirOf(source) {
  const args = ["-", "--edition=2021", "--test", "-Awarnings", "-Zunpretty=mir", "-Ztrim-diagnostic-paths=no"];
  const env = { ...process.env, RUSTC_BOOTSTRAP: "1" };
  const { exitCode, stdout, stderr } = await runProgram("rustc", args, { input: source, env });
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

/** `<old:new>` is a renamed name. `<old:new?fault>` is one that the fault misses, and `<old:new!fault>` one it adds. */
const PROGRAM = `
pub struct Line(Vec<u8>);
impl std::ops::Deref for Line { type Target = Vec<u8>; fn deref(&self) -> &Vec<u8> { &self.0 } }
impl Line { pub fn <len:fn_1>(&self) -> usize { self.0.len() + 100 } }
mod spare { pub fn pick() -> u8 { 1 } }
use spare::*;
fn <pick:fn_2>() -> u8 { 2 }
fn <r#try:fn_3>(<n:var_1>: u8) -> u8 { assert!(<n:var_1> > 0); <n:var_1> }
static HOOK: fn(u8) -> u8 = <r#try:fn_3>;
fn size(<line:var_2>: &Line) -> usize { <r#try:fn_3>(1) as usize + <line:var_2>.<len:fn_1?method>() }
fn choose() -> u8 { <pick:fn_2?glob>() }
fn shadow(level: u8, <other:var_3>: u8) -> u8 { let <level:var_4> = level + 1; <level:var_4?shadow> ^ <other:var_3> }
fn show(<depth:var_5>: u8) -> &'static str { stringify!(<depth:var_5!text>) }
async fn wait(<pair:var_6>: (u8, u8)) -> u8 { let <add:var_7> = |<by:var_8>| <pair:var_6>.0 + <by:var_8>; <add:var_7>(1) }
fn count(<n:var_9>: u8) {} #[test] fn runs() { println!("{}", HOOK(2)) }
`;
const NAME = /<([\w#]+):(\w+)(?:([?!])(\w+))?>/g;
const RENAMES = [...PROGRAM.matchAll(NAME)].map(([, from, to]) => ({ from: from.replace("r#", ""), to }));

function renamed(...faults) {
  return PROGRAM.replace(NAME, (_, from, to, kind, fault) => ((kind === "!") === faults.includes(fault) ? to : from));
}

let before;
beforeAll(async () => {
  before = await mirOf(PROGRAM.replace(NAME, "$1"));
});

test("right renames change nothing, though closures, tests and assertions move", async () => {
  const after = await mirOf(renamed());
  expect(compareMir(before, after, RENAMES)).toEqual({ same: true });
  expect(compareMir(before, after, []).same).toBe(false);
});

test.each([
  ["a call that falls to the Deref target", "method", "fn_1"],
  ["a call that falls to a glob import", "glob", "fn_2"],
  ["a use that falls to the shadowed variable", "shadow", "var_4"],
  ["a name that became text", "text", "var_5"],
])("%s is blamed on its rename", async (_, fault, culprit) => {
  const result = compareMir(before, await mirOf(renamed(fault)), RENAMES);
  expect(result).toMatchObject({ same: false, blamed: expect.arrayContaining([culprit]) });
  expect(result.blamed.length).toBeLessThanOrEqual(2);
});

test("two rename steps are compared at once, and both steps of a chain are blamed", async () => {
  const again = [...RENAMES, { from: "fn_2", to: "safe_2" }];
  const twice = (...faults) => mirOf(renamed(...faults).replaceAll("fn_2", "safe_2"));
  expect(compareMir(before, await twice(), again)).toEqual({ same: true });
  expect(compareMir(before, await twice("glob"), again).blamed.sort()).toEqual(["fn_2", "safe_2"]);
});

test("the items of a probe are no difference, and any other new item is", async () => {
  const withItem = (name) => mirOf(`${PROGRAM.replace(NAME, "$1")} fn ${name}() -> u8 { (|| 1)() }`);
  expect(compareMir(await withItem("_mizan_probe_1"), before, [])).toEqual({ same: true });
  expect(compareMir(await withItem("extra"), before, [])).toMatchObject({ same: false, blamed: [] });
});
