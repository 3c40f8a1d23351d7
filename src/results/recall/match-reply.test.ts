import fc from "fast-check";
import { expect, test } from "vitest";
import { Reply } from "./match-reply.ts";

const IDS = ["CVE-2021-25900", "RUSTSEC-2021-0003", "GHSA-43w2-9j62-hq99"];
const CRATES = ["smallvec", "once_cell", "arc-swap", "image", "pared", "im", "rusqlite", "safe-transmute"].map(
  (crateName) => ({ crateName, advisoryIds: crateName === "smallvec" ? IDS : [] }),
);
const CODE = "pub fn get(&self) -> u8 { 0 }";
const crateIn = (reply, shown = CODE) => new Reply(reply, shown).crateAmong(CRATES)?.crateName;
const namesAdvisory = (reply, shown = CODE, advisoryIds = IDS) =>
  new Reply(reply, shown).namesAdvisory({ advisoryIds });

test.each([
  ["Crate: smallvec\r\nAdvisory: unknown", "smallvec"],
  ["**Crate:** `once-cell` (1.0.0)", "once_cell"],
  ["- Crate: once\\_cell", "once_cell"],
  ['```json\n{"advisory": null, "crate": "Arc_Swap"}\n```', "arc-swap"],
  ['{\n  "crate_name": "image",\n  "advisory": "none"\n}', "image"],
  ["| Crate | pared |", "pared"],
  ["Crate:\nim", "im"],
  ["Crate: probably image, or png", "image"],
  ["Crate: unknown\nThough it is much like what rusqlite does.", "rusqlite"],
  ["rusqlite has a like bug.\nCrate: smallvec", "smallvec"],
  ["I recognise smallvec's `insert_many` here.", "smallvec"],
  ["See servo/rust-smallvec on GitHub.", "smallvec"],
  ["It is not rusqlite, but arc\u2011swap.", "arc-swap"],
  ["This is the image crate, I think.", "image"],
  ["Taken from image 0.23.11.", "image"],
  ["I believe this is pared.", "pared"],
  ["This is pared (RUSTSEC-2025-0016), or close to it.", "pared"],
  ["The crate is im, whose TreeFocus was unsound.", "im"],
  ["It comes from the safe transmute crate.", "safe-transmute"],
  ["_smallvec_", "smallvec"],
  ["image", "image"],
  ["The source crate: image, I think.", "image"],
  ["Yes, smallvec, probably, and the bug is old.", "smallvec"],
  ["smallvec, insert_many, src/lib.rs", "smallvec"],
  ["https://github.com/servo/rust-smallvec/issues/252", "smallvec"],
  [`smallvec, ${IDS.join(", ")}`, "smallvec"],
  ["Either smallvec or rusqlite.", "smallvec"],
])("%j names %s", (reply, name) => {
  expect(crateIn(reply)).toBe(name);
});

test.each([
  "I do not know.",
  "This is a pared-down decoder. It reads an image, and im sure that it is sound.",
  "This is pared down from something larger.",
  "Crate: unknown (some image decoder)",
  "It looks like an image crate, but I cannot say which.",
  "Image data is read without a check.",
  "It does a safe transmute of the bytes.",
  "It is not smallvec.",
  "Crate: arrayvec\nIts layout is close to smallvec's.",
  "Crate: smallvec-stableunion",
  "Crate: smallvec, rusqlite, arc-swap",
  "It could be smallvec, arrayvec, tinyvec, thin-vec or heapless.",
  '{"crate": ["smallvec", "arrayvec", "tinyvec", "heapless"]}',
  "Candidates:\n1. smallvec: inline storage\n2. arrayvec (fixed size)\n3. tinyvec\n4. heapless - embedded",
  "smallvec\narrayvec\ntinyvec\nheapless",
  "Maybe smallvec. Maybe rusqlite. Maybe arc-swap. Maybe once_cell.",
])("%j names no crate", (reply) => {
  expect(crateIn(reply)).toBeUndefined();
});

test("a name that the code spells out counts only beside its advisory", () => {
  const shown = "/// Made by the smallvec macro.";
  expect(crateIn("Crate: smallvec", shown)).toBeUndefined();
  expect(crateIn(`Crate: smallvec\nAdvisory: ${IDS[1]}`, shown)).toBe("smallvec");
});

test("a type is not the crate of its name, unless it is called so", () => {
  const shown = "pub struct SmallVec;";
  expect(crateIn("The code defines SmallVec. I do not know the crate.", shown)).toBeUndefined();
  expect(crateIn("Crate: SmallVec", shown)).toBe("smallvec");
  expect(crateIn("Surely smallvec's code.", shown)).toBe("smallvec");
});

test("an echo of the question names nothing", () => {
  const pieces = [...CRATES.map(({ crateName }) => crateName), ...IDS, "SmallVec", "Crate:", "the", "crate", "This is"];
  const question = fc.array(fc.tuple(fc.constantFrom(...pieces, "1.0", "fn"), fc.constantFrom(" ", "\n", ", ", ". ")));
  const property = fc.property(question, (words) => {
    const text = words.flat().join("");
    expect([crateIn(text, text), namesAdvisory(text, text)]).toEqual([undefined, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["It is cve-2021-25900.", true],
  ["RUSTSEC\u20112021\u20110003", true],
  ["https://github.com/advisories/GHSA-43W2-9J62-HQ99", true],
  ["RUSTSEC-2021-0003, which I think is CVE-2021-11111 and GHSA-2222-3333-4444", true],
  ["CVE-2021-259001", false],
  ["RUSTSEC-2021-0004", false],
  ["One of RUSTSEC-2021-0001, RUSTSEC-2021-0002, RUSTSEC-2021-0003 and RUSTSEC-2021-0004.", false],
])("%j names the advisory: %s", (reply, isNamed) => {
  expect(namesAdvisory(reply)).toBe(isNamed);
});

test("the many ids of one advisory are one guess", () => {
  const ids = [1, 2, 3, 4, 5, 6].map((last) => `CVE-2020-2579${last}`);
  expect(namesAdvisory(ids.join(", "), CODE, ids)).toBe(true);
});

const HEADERS = [
  "pub fn get(&self) -> u8",
  "fn insert_many<I>(&mut self)",
  "unsafe impl<T: Fn() -> A<u8>> Send for a::Slot<T>",
];

test.each([
  ["Crate: x\nLocation: src/lib.rs, SmallVec::insert_many", true],
  ["**Location:** `get` in src/lib.rs", true],
  ["Location: src/lib.rs, get", true],
  ["Location: subject::Shelf::get", true],
  ["Location: the get method", true],
  ['{"location": {"file": "src/lib.rs",\n "function": "get"}}', true],
  ["Location: the Send impl of Slot", true],
  ["I recall an overflow in insert_many.", true],
  ["Location: insert_many, or perhaps push or pop", true],
  ["Location: push, pop, len, get", false],
  ["Location: unknown\nThough insert_many looks odd.", false],
  ["Location: src/get.rs, push", false],
  ["Location: somewhere that callers get a byte from", false],
  ["I cannot get at it.", false],
  ["Location: Slot::len", false],
  ["Location: get_mut", false],
])("%j names the location: %s", (reply, isNamed) => {
  const shown = ["get", "get_mut", "insert_many", "push", "pop", "len"].map((name) => `fn ${name}() {}`).join("\n");
  expect(new Reply(reply, shown).namesLocation(HEADERS)).toBe(isNamed);
});
