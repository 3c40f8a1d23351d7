import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "../../text/lines.ts";
import { findItems, headerOf } from "./items.ts";
import { locateLabels } from "./locate-labels.ts";

const SOURCE = `// fn hidden(&self) {}
unsafe impl<T> Send for Slot<T> {}
impl<T: Into<Vec<u8>>> Slot<T> {
    #[inline]
    pub(crate) unsafe fn take<F: Fn() -> u8>(
        &mut self, // the slot
        with: F,
    ) -> impl Iterator<Item = [u8; 2]>
    where
        T: Clone,
    {
        let text = "fn quoted() {";
    }
    pub fn clear(&mut self) {}
}
pub trait Table: Sized {
    fn clear(&mut self);
    fn size(&self) -> Grid<{ 1 + 1 }>;
}
impl Drop for A {
    fn drop(&mut self) { a() }
}
impl Drop for B {
    fn drop(&mut self) { b() }
}
macro_rules! pixel {
    ($name:ident) => {
        impl<T> Pixel for $name<T> {
            fn view(slice: &mut [T]) -> &mut $name<T> { cast(slice as fn(u8)) }
        }
    };
}
pub extern "C" fn exported() -> ! { loop {} }
`;
const TAKE = "pub(crate) unsafe fn take<F: Fn() -> u8>(&mut self, with: F) -> impl Iterator<Item = [u8; 2]>";

const lineOf = (offset) => linesOf(SOURCE).lineAt(offset);
const startLines = (items) => items.map(({ span }) => lineOf(span.start));

test("items are found with their headers and ends, also in macros, and not in comments, strings or types", () => {
  expect(findItems(SOURCE).map((item) => [headerOf(SOURCE, item), lineOf(item.span.end - 1)])).toEqual([
    ["unsafe impl<T> Send for Slot<T>", 2],
    ["impl<T: Into<Vec<u8>>> Slot<T>", 15],
    [TAKE, 13],
    ["pub fn clear(&mut self)", 14],
    ["pub trait Table: Sized", 19],
    ["fn clear(&mut self)", 17],
    ["fn size(&self) -> Grid<{ 1 + 1 }>", 18],
    ["impl Drop for A", 22],
    ["fn drop(&mut self)", 21],
    ["impl Drop for B", 25],
    ["fn drop(&mut self)", 24],
    ["impl<T> Pixel for $name<T>", 30],
    ["fn view(slice: &mut [T]) -> &mut $name<T>", 29],
    ['pub extern "C" fn exported() -> !', 33],
  ]);
});

test.each([
  [TAKE, 5, true],
  [`${TAKE} where T: Clone`, 5, true],
  ["pub trait Table: Sized", 16, true],
  ["fn view(slice: &mut [T]) -> &mut $name<T>", 29, true],
  ["unsafe impl<T> Send for Slot<T> {}", 2, false],
  ["unsafe impl<T> Send for Slot<T>{", 2, false],
  ["impl<T: Into<Vec<u8> > > Slot<T>", 3, false],
  [`${TAKE} `, 5, false],
  [TAKE.replace("pub(crate) ", ""), 5, false],
  ["fn take<F: Fn() -> u8>", 5, false],
  ["fn take<F: Fn() -> u8>(&mut self, ...)", 5, false],
  ["exported", 33, false],
])("%s means the item at line %i", (signature, line, asWritten) => {
  const [label] = locateLabels(SOURCE, [signature], []);
  expect([startLines(label.items), label.asWritten]).toEqual([[line], asWritten]);
});

test.each(["fn hidden(&self)", "fn quoted()", "fn tak", "fn clear(&self)", "impl", "", "{"])(
  "%j means nothing",
  (signature) => {
    expect(locateLabels(SOURCE, [signature], [14])[0].items).toEqual([]);
  },
);

test("an impl is found wherever a macro can write one", () => {
  const text =
    "macro_rules! m { ($t:ty) => (impl A for $t {}); () => { $(#[$a])* impl B {} $(impl C {})* } } fn f(x: (impl D,)) {}";
  expect(findItems(text).map((item) => headerOf(text, item))).toEqual([
    "impl A for $t",
    "impl B",
    "impl C",
    "fn f(x: (impl D,))",
  ]);
});

test("labelled lines choose among items with the same header", () => {
  const locate = (lines) => locateLabels(SOURCE, ["fn drop(&mut self)"], lines)[0];
  expect(startLines(locate([24]).items)).toEqual([24]);
  expect(startLines(locate([24]).candidates)).toEqual([21, 24]);
  expect(startLines(locate([2]).items)).toEqual([21, 24]);
});

test("a labelled line outweighs a missing pub, unless another signature accounts for it", () => {
  const meant = (signatures) => locateLabels(SOURCE, signatures, [14]).map(({ items }) => startLines(items));
  expect(meant(["fn clear(&mut self)"])).toEqual([[14]]);
  expect(meant(["fn clear(&mut self)", "pub fn clear(&mut self)"])).toEqual([[17], [14]]);
});

test("each item is found again by its own header, whatever the layout", () => {
  const gap = fc.constantFrom(" ", "\n", "\r\n  ", " /* fn x() { */ ");
  const property = fc.property(fc.infiniteStream(gap), (gaps) => {
    const text = SOURCE.replace(/\/\/.*|"fn.*"/g, "").replace(/ +/g, () => gaps.next().value);
    for (const item of findItems(text)) {
      const [label] = locateLabels(text, [headerOf(text, item)], []);
      expect(label.items).toContainEqual(item);
      expect(label.asWritten).toBe(true);
    }
    expect(findItems(text)).toHaveLength(14);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test("any run of tokens gives items whose spans are in order", () => {
  const word = fc.constantFrom(...'fn impl trait pub a $ ( ) { } [ ] < > ; , where unsafe extern " ! ->'.split(" "));
  const soup = fc.array(word, { maxLength: 30 }).map((words) => words.join(" "));
  const property = fc.property(soup, soup, (text, signature) =>
    [...findItems(text), ...locateLabels(text, [signature], [1])[0].items].every(
      ({ header, span }) => span.start === header.start && header.start < header.end && header.end <= span.end,
    ),
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
