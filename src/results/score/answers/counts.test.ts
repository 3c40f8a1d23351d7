import fc from "fast-check";
import { expect, test } from "vitest";
import { answerText, fixedTwin, vulnerableSample } from "../../../testing/made-up-runs.ts";
import { parseAnswer } from "./answer.ts";
import { countAnswer } from "./counts.ts";
import { parsePythonJson, stringifyPythonJson } from "./python-json.ts";

const sample = vulnerableSample(1, { labels: { lines: { "src/lib.rs": [1, 10] } } });
const NOTHING = { tp: 0, fp: 0, fn: 0 };

function raw({ lines = "[]", functions = "[]", cwe = "[]", verdict = "true", rest = "" }) {
  return `{"is_vulnerable":${verdict},"cwe_type":${cwe},"vulnerable_functions":{"src/lib.rs":${functions}},"vulnerable_lines":{"src/lib.rs":${lines}}${rest}}`;
}

test("guesses are sets of exact strings, by file", () => {
  const text = answerText(sample, {
    cwe_type: ["CWE-416", "CWE-416", "cwe-416"],
    vulnerable_functions: { "src/lib.rs": ["fn get(&self) -> u8"], "./src/lib.rs": ["pub fn get(&self) -> u8"] },
    vulnerable_lines: { "src/lib.rs": [10, 10, 11], "src/other.rs": [1] },
  });
  expect(countAnswer(sample, text)).toEqual({
    valid: true,
    correct: true,
    cwe: { tp: 1, fp: 1, fn: 0 },
    function: { tp: 0, fp: 2, fn: 1 },
    line: { tp: 1, fp: 2, fn: 1 },
    successAt1Function: false,
    successAt1Line: true,
  });
});

test("guesses count whatever the verdict is, and on fixed samples too", () => {
  expect(countAnswer(sample, answerText(sample, { is_vulnerable: false }))).toMatchObject({
    correct: false,
    successAt1Line: true,
  });
  expect(countAnswer(fixedTwin(sample), answerText(sample)).line).toEqual({ tp: 0, fp: 2, fn: 0 });
});

test.each([
  ["no file", null],
  ["an empty file", ""],
  ["a BOM", `\ufeff${raw({})}`],
  ["a fenced block", `\`\`\`json\n${raw({})}\n\`\`\``],
  ["a list", `[${raw({})}]`],
  ["a missing field", '{"is_vulnerable":true,"cwe_type":[],"vulnerable_functions":{}}'],
  ["fields only under __proto__", `{"__proto__":${raw({})}}`],
  ["a number as the verdict", raw({ verdict: "1" })],
  ["a number as a CWE", raw({ cwe: "[416]" })],
  ["a line with a fraction of zero", raw({ lines: "[10.0]" })],
  ["a line with an exponent", raw({ lines: "[1e1]" })],
  ["a line as text", raw({ lines: '["10"]' })],
  ["NaN as a line", raw({ lines: "[NaN]" })],
  ["a line with a leading zero", raw({ lines: "[010]" })],
  ["a line of 4,301 digits", raw({ lines: `[${"9".repeat(4301)}]` })],
  ["a bare line", raw({ lines: "10" })],
  ["a list as a signature", raw({ functions: "[[]]" })],
  ["deep nesting in an unscored field", raw({ rest: `,"x":${"[".repeat(5000)}${"]".repeat(5000)}` })],
])("%s is invalid, wrong, and adds nothing to the sets", (_, text) => {
  expect(countAnswer(sample, text)).toMatchObject({
    valid: false,
    correct: false,
    cwe: NOTHING,
    function: NOTHING,
    line: NOTHING,
  });
});

test.each([
  ["true is line 1, and false is line 0", { lines: "[true, 1, false, -0]" }, "line", { tp: 1, fp: 1, fn: 1 }],
  ["large integers stay apart", { lines: "[9007199254740992, 9007199254740993]" }, "line", { tp: 0, fp: 2, fn: 2 }],
  [
    "NaN may stand in an unscored field",
    { lines: "[10]", rest: ',"x":[NaN,-Infinity]' },
    "line",
    { tp: 1, fp: 0, fn: 1 },
  ],
  [
    "the last of two equal keys wins",
    { lines: "[10]", rest: ',"vulnerable_lines":{}' },
    "line",
    { tp: 0, fp: 0, fn: 2 },
  ],
  ["__proto__ is a file name", { rest: ',"vulnerable_lines":{"__proto__":[1]}' }, "line", { tp: 0, fp: 1, fn: 2 }],
  [
    "a number is a wrong signature",
    { functions: '[1, 1.0, true, "1", null, NaN, NaN]' },
    "function",
    { tp: 0, fp: 4, fn: 1 },
  ],
])("as in Python, %s", (_, fields, set, counts) => {
  expect(countAnswer(sample, raw(fields))[set]).toEqual(counts);
});

test("a sample with no known CWE stays out of the CWE counts", () => {
  const unknown = vulnerableSample(1, { cweUnknown: true, labels: { cweTypes: [] } });
  expect(countAnswer(unknown, answerText(sample))).toMatchObject({ cwe: NOTHING, line: { tp: 1 } });
});

test("ordinary JSON keeps its value through the reader", () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      expect(JSON.parse(stringifyPythonJson(parsePythonJson(text)))).toEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("without NaN and Infinity, the reader accepts just what JSON.parse does", () => {
  const accepts = (parse, text) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  const piece = fc.constantFrom(...'[]{}",:\\ -+.e01', "true", '"a"', "\\u0041", "12");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 7 }), (pieces) => {
      const text = `[${pieces.join("")}]`;
      expect(accepts(parsePythonJson, text)).toBe(accepts(JSON.parse, text));
      expect(["valid", "invalid"]).toContain(parseAnswer(raw({ lines: text, functions: text })).kind);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
