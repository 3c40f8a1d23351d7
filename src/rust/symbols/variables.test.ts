import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { crateOf } from "../../testing/crates.ts";
import { applyEdits } from "../../text/apply-edits.ts";
import { renamingEdits } from "./symbol.ts";
import { variableFinder } from "./variables.ts";

function variablesOf(text, edition = 2021) {
  const crate = crateOf(text, { edition });
  return variableFinder(crate)(crate.files[0]).flat();
}

/** Adds its number to each variable that can be renamed. */
function numbered(text, edition) {
  const edits = variablesOf(text, edition).flatMap((variable, index) =>
    variable.obstacle ? [] : renamingEdits(variable, `${variable.name}${index + 1}`),
  );
  return applyEdits(text, edits).text;
}

/** Each case is the right result. Its input is the same without the numbers. */
function resolves(cases) {
  test.each(Object.entries(cases))("%s", (_, expected) => {
    expect(numbered(expected.replace(/(?<=\b[a-z])\d\b/g, ""))).toBe(expected);
  });
}

describe("scopes", () => {
  resolves({
    "an initialiser reads the earlier variable": "fn f(x1: T) { let x2 = x1; { let x3 = x2; } x2 }",
    "the else of a let does not see its bindings": "fn f(x1: T) { let Some(x2) = x1 else { return x1 }; x2 }",
    "an if let binds for its first branch": "fn f(x1: T) { if let A(x2) = x1 { x2 } else { x1 }; x1 }",
    "a let chain binds from left to right": "fn f(x1: T) { while let A(x2) = x1 && x2 && let B(x3) = x2 { x3 } x1 }",
    "a for loop's head is outside it": "fn f(x1: T) { for x2 in x1 { x2 } x1 }",
    "a guard sees its arm": "fn f(x1: T) { match x1 { A(x2) if x2 => x2, B => x1 } }",
    "the sides of an or-pattern are one variable": "fn f(e1: T) { let (A(x2, y3) | B(y3, x2)) = e1; x2 + y3 }",
    "every kind of pattern binds": "fn f(&(a1, [b2, c3 @ ..], ref mut d4, S(e5 @ 1..=9)): T) { (a1, b2, c3, d4, e5) }",
    "a closure binds and captures": "fn f(x1: T, y2: T) { |x3, (z4, _): P| x3 + y2 + z4; x1 }",
    "a nested function has its own variables": "fn f(x1: T) { fn g(x2: T) { x2 } x1 }",
    "a constant's closure is walked": "const F: T = |x1| x1;",
    "a trait's signature has parameters": "trait T { fn f(&self, x1: T); }",
    "fields, paths, labels and types stay": "fn f(x1: T) { 'x: loop { x1.x(x::x, S { x: x1 } as x); break 'x x1 } }",
    "a configured let shares the name that it may hide":
      "fn f(x1: T) { #[cfg(a)] let x1 = 1; #[cfg(a)] let y2 = 2; #[cfg(b)] let y2 = 3; x1 + y2 }",
    "an inner item of the same name is a doubt": "fn f(x: T) { { x(); fn x() {} } }",
    "a lowercase constant may be matched": "const k: T = 1; fn f(n1: T) { match n1 { k => 1, m3 => m3 } }",
  });

  test("shorthand is expanded", () => {
    expect(numbered("fn f(S { a, ref mut b, r#type }: S) { S { a, #[cfg(c)] b, r#type } }")).toBe(
      "fn f(S { a: a1, b: ref mut b2, r#type: type3 }: S) { S { a: a1, #[cfg(c)] b: b2, r#type: type3 } }",
    );
  });

  test("a capitalised name is reported, and an enum variant is not", () => {
    const variables = variablesOf("fn f() { let Token = g(); match g() { None => 1 } }");
    expect(variables).toMatchObject([{ name: "Token", obstacle: expect.stringContaining("unit struct") }]);
  });

  test("a function under an attribute macro keeps its variables", () => {
    expect(variablesOf("#[instrument] fn f(x: T) {}")[0].obstacle).toContain("attribute macro");
  });

  test("code too deep to walk pins what it could use", () => {
    const [x] = variablesOf(`fn f(x: T) { ${"|| ".repeat(1900)} x }`);
    expect(x.obstacle).toContain("too deeply");
  });

  test("each use in nested blocks goes to the innermost earlier let", () => {
    const name = fc.constantFrom("a", "b");
    const { block } = fc.letrec((tie) => ({
      block: fc.array(fc.oneof({ depthSize: "medium" }, fc.tuple(name, name), fc.record({ inner: tie("block") })), {
        maxLength: 4,
      }),
    }));
    fc.assert(
      fc.property(block, (statements) => {
        let count = 2;
        const print = (list, outer) => {
          const scope = { ...outer };
          const lines = list.map((statement) => {
            if (statement.inner) return print(statement.inner, scope);
            const value = scope[statement[1]];
            scope[statement[0]] = `${statement[0]}${++count}`;
            return `let ${scope[statement[0]]} = vec![${value}];`;
          });
          return `{ ${lines.join(" ")} }`;
        };
        const expected = `fn f(a1: T, b2: T) ${print(statements, { a: "a1", b: "b2" })}`;
        expect(numbered(expected.replace(/\d/g, ""))).toBe(expected);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe("format strings", () => {
  resolves({
    "captures, widths and precisions are uses": 'fn f(w1: T, t2: T) { format!("{t2:>w1$.w1$}|{{t}}{{{t2}}}") }',
    "a fill may be a brace": 'fn f(w1: T, x2: T) { write!(w1, r#"{x2:}>w1$} {0:x}"#, 1) }',
    "a named argument hides the variable": 'fn f(x1: T) { println!("{x} {}", x1, x = x1) }',
    "other strings are text": 'fn f(x1: T) { assert_eq!("{x}", x1, "{x1}"); println!("{}", "{x}") }',
  });

  test("an escape counts as what it spells", () => {
    expect(numbered(String.raw`fn f(ab: T) { format!("\x7ba\u{62}} \\{ab} \u{ab}") }`)).toBe(
      String.raw`fn f(ab1: T) { format!("\x7bab1} \\{ab1} \u{ab}") }`,
    );
  });

  test("a lone panic message is a format string only from edition 2021", () => {
    const text = 'fn f(x: T) { panic!("{x}"); assert!(x, "{x}"); panic!("{x} {}", 1) }';
    expect(numbered(text, 2018)).toBe('fn f(x1: T) { panic!("{x}"); assert!(x1, "{x}"); panic!("{x1} {}", 1) }');
    expect(numbered(text, 2021)).not.toContain("{x}");
  });
});

describe("macros", () => {
  resolves({
    "the input of a standard macro is code":
      "fn f(x1: T) { assert!(try!(g::<A, B>(x1)).all(|x2| vec![x2; 2] == x2.x)) }",
    "matches! has an arm": "fn f(x1: T) { matches!(x1, A(x2) | B(x2) if x2 > 1,); x1 }",
    "an unknown macro pins what it is given": 'fn f(x: T, y: T, z3: T) { other!(x, "{y}"); z3 }',
    "so do stringify! and dbg!": "fn f(x: T, y: T) { assert!(g(stringify!(x), dbg!(y + 1))) }",
    "a logger's fields are not values": 'fn f(x: T, y2: T) { info!(x, "a"); info!("{y2} {}", y2) }',
    "an own macro that keeps expressions is code":
      "macro_rules! m { ($a:expr => $b:expr) => { assert!($a < $b) } } fn f(x1: T) { m!(x1 + 1 => |y2| y2 + x1) }",
    "tokens that are only passed on are code":
      'macro_rules! m { ($($t:tt)*) => { println!($($t)*) } } fn f(x1: T, y: T) { m!("{y} {}", x1) }',
    "a name that a macro binds keeps step with the variable":
      "macro_rules! m { ($n:ident, $e:expr) => { let $n = $e; } } fn f(x1: T) { m!(x1, x1 + 1); x1 }",
    "a name that may become a field is pinned":
      "macro_rules! m { ($e:expr, $n:ident) => { $e.$n } } fn f(x1: T, y: T) { m!(x1, y) }",
    "so is one that may become shorthand": "macro_rules! m { ($n:ident) => { S { $n } } } fn f(x: T) { m!(x) }",
    "a macro's keyword is pinned":
      "macro_rules! m { (x) => { 1 }; ($e:expr) => { 2 } } fn f(x: T, e2: T) { m!(x); m!(e2) }",
    "text is traced through other macros":
      "macro_rules! m { ($e:expr) => { n!($e) } } macro_rules! n { ($e:expr) => { stringify!($e) } } fn f(x: T) { m!(x + 1) }",
    "an own macro wins over a standard one":
      "macro_rules! vec { ($e:expr) => { stringify!($e) } } fn f(x: T) { vec![x] }",
    "a macro in a pattern may bind": "fn f(x: T) { let m!(x) = 1; x }",
    "a local macro sees the variables at its definition":
      "fn f(x1: T) { macro_rules! m { ($x:expr) => { x1 + $x } } let x2 = 1; m!(x2) }",
    "a local macro's doubtful names are pinned":
      'fn f(x: T, y: T) { macro_rules! m { () => { S { x }; println!("{y}") } } m!() }',
    "an assertion whose text a test expects is pinned":
      'fn f(x: T, y2: T) { assert!(x > 0); assert!(y2 > 0) } #[should_panic(expected = "failed: x > 0")] fn t() {}',
    "also through an own macro":
      'macro_rules! m { ($e:expr) => { assert!($e) } } fn f(x: T, y2: T) { m!(x); m!(y2) } #[should_panic = "failed: x"] fn t() {}',
    "an included file may use anything in scope": 'fn f(x: T) { include!("a.in"); let y2 = 1; }',
  });
});
