import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout } from "../dataset/checkout/checkout.ts";
import { mutateCheckout } from "../mutate/checkout/mutate-checkout.ts";
import { datasetFolder, FIRST_BYTE } from "../testing/datasets.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { verifyDataset } from "./verify-dataset.ts";

const VULNERABLE = `${FIRST_BYTE}
pub mod store {
    pub struct Vec<T>(pub std::vec::Vec<T>);
    impl<T> Vec<T> {
        pub fn new() -> Self { Vec(std::vec::Vec::new()) }
        #[deprecated]
        pub fn len(&self) -> usize { 7 }
        pub fn raw(&self) {}
        pub fn r#match(&self) -> usize { 1 }
    }
    impl<T /* bound */> Vec<T> { pub fn share(&self) {} }
    impl<T> std::ops::Deref for Vec<T> {
        type Target = [T];
        fn deref(&self) -> &[T] { &self.0 }
    }
    pub struct Other;
    impl Other { pub fn len(&self) -> usize { 9 } pub fn raw(&self) {} pub fn share(&self) {} }
    pub fn three() -> usize { 3 }
}
pub trait Sized2 { fn size(&self) -> usize; }
`;
const FIXED = `pub fn shifts_the_names() {}\n${VULNERABLE}`
  .replace("unsafe { *bytes.get_unchecked(0) }", "bytes[0]")
  .replace("pub fn raw", "fn raw")
  .replace("/* bound */", ": Send");

/** Only reaches the fault if every name still means what it did. */
const FORMS = `use subject::store::{self, *};
macro_rules! call { ($value:expr, $method:ident) => { $value.$method() } }
struct Hooks { three: fn() -> usize }
struct Own;
impl Own { fn size(&self) -> usize { 5 } }
struct Theirs;
impl subject::Sized2 for Theirs { fn size(&self) -> usize { 4 } }
fn main() {
    use subject::Sized2;
    let (é, len) = (Vec::<u8>::new(), std::vec::Vec::<u8>::new().len());
    #[cfg(level = "file")]
    let level = store::three();
    #[cfg(not(level = "file"))]
    let level = missing::three();
    let found = [é.len(), (*é).len(), Vec::len(&é), Other.len(), call!(é, len), é.r#match(), len, level];
    assert_eq!(found, [7, 0, 7, 9, 7, 1, 0, 3]);
    assert_eq!([(Hooks { three }.three)(), Own.size(), Theirs.size()], [3, 5, 4]);
    assert!(é.first().is_none());
    use subject::first as alias;
    alias(&[]);
}
`;

/** As a user might write it: the built-in mutations keep the names of traits, their methods and modules. */
const renamesItems = {
  name: "rename-items",
  sites: ({ crate }) =>
    Object.entries({ size: "extent", Sized2: "Measured", store: "depot" }).map(([from, to]) => ({
      rename: { from, to },
      edits: crate.files.flatMap(({ path, code }) =>
        code.filter(({ text }) => text === from).map((span) => ({ file: path, span, parts: [to] })),
      ),
    })),
};

test("triggers follow renames through several commands, and the twin rejects them for its own reasons", async () => {
  const pair = (vulnId) => [
    { id: `${vulnId}/${vulnId}-bug-file`, files: { "src/lib.rs": VULNERABLE } },
    { id: `${vulnId}/${vulnId}-fix-file`, fixed: true, files: { "src/lib.rs": FIXED } },
  ];
  const triggers = [
    { vuln_id: "forms", checker: "ub-checks" },
    { vuln_id: "private", checker: "compile", error_code: "E0624" },
    { vuln_id: "bound", checker: "compile", error_code: "E0599" },
  ];
  const dataset = datasetFolder(
    triggers.flatMap(({ vuln_id }) => pair(vuln_id)),
    {
      "triggers/triggers.json": JSON.stringify({ version: 2, triggers }),
      "triggers/forms.rs": FORMS,
      "triggers/private.rs": "pub fn f(v: subject::store::Vec<u8>) { subject::store::Other.raw(); v.raw() }",
      "triggers/bound.rs": "pub fn f(v: subject::store::Vec<std::rc::Rc<u8>>) { v.share() }",
    },
  );
  const { folder } = await checkout({ dataset, output: join(temporaryFolder(), "out"), includeFixed: true });
  await mutateCheckout({ checkout: folder, mutations: ["benign-rename-fn"] });
  await mutateCheckout({ checkout: folder, mutations: ["malignant-rename-fn", renamesItems] });
  const mutated = readFileSync(join(folder, "samples/forms/forms-fix-file/src/lib.rs"), "utf8");
  expect(mutated.match(/(?<=fn )\D+(?=\()/g)).toEqual(["deref", "extent"]);

  const { samples } = await verifyDataset({ dataset: folder });
  expect(samples.map(({ label, detail }) => `${label}: ${detail}`)).toEqual([
    expect.stringMatching(/^confirmed: forms.rs shows/),
    expect.stringMatching(/^confirmed: forms.rs/),
    "confirmed: private.rs compiles",
    "confirmed: private.rs is rejected with E0624",
    "confirmed: bound.rs compiles",
    "confirmed: bound.rs is rejected with E0599",
  ]);
  expect(samples[5].programs[0].outcome.message).toContain("trait bounds were not satisfied");
});
