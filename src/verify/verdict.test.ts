import { expect, test } from "vitest";
import { besideTwin, verdictOf } from "./verdict.ts";

const FAULT = { kind: "fault", checker: "asan", fault: "double-free", report: "attempting double-free" };
const CLEAN = { kind: "clean", detail: "panics" };
const MISSING = { kind: "unchecked", cause: "valgrind is not installed" };
const rejected = (...codes) => ({ kind: "rejected", codes, message: "error" });
const REFUTATION = { role: "refutation" };

/** Each result is an outcome and the program's own fields. */
function verdict(isVulnerable, ...results) {
  const programs = results.map(([, own]) => ({ file: "a.rs", role: "trigger", checker: "asan", ...own }));
  const outcomes = results.map(([outcome]) => outcome);
  return verdictOf({ id: "s", labels: { isVulnerable } }, { programs, gaps: [] }, outcomes);
}

test.each([
  ["a fault", [[FAULT]], "confirmed", "refuted"],
  ["a panic", [[CLEAN]], "refuted", "confirmed"],
  ["another fault than the one expected", [[FAULT, { report: "Invalid read" }]], "refuted", "refuted"],
  ["a missing checker", [[MISSING]], "unchecked", "unchecked"],
  ["no program", [], "unchecked", "unchecked"],
  ["a fault beside a clean run", [[CLEAN], [FAULT]], "confirmed", "refuted"],
  ["a clean run beside a missing checker", [[CLEAN], [MISSING]], "unchecked", "unchecked"],
  ["the expected error", [[rejected("E0599"), { errorCode: "E0599" }]], "refuted", "confirmed"],
  ["another error than the one expected", [[rejected("E0277"), { errorCode: "E0505" }]], "unchecked", "unchecked"],
  [
    "the expected error beside a wrong name",
    [[rejected("E0505", "E0425"), { errorCode: "E0505" }]],
    "unchecked",
    "unchecked",
  ],
  ["an error of the borrow checker", [[rejected("E0597")]], "unchecked", "confirmed"],
  ["a wrong name", [[rejected("E0425")]], "unchecked", "unchecked"],
  ["a syntax error", [[rejected("")]], "unchecked", "unchecked"],
])("%s", (_, results, onVulnerable, onFixed) => {
  expect([verdict(true, ...results).label, verdict(false, ...results).label]).toEqual([onVulnerable, onFixed]);
});

test("a refutation refutes, but never confirms", () => {
  expect(verdict(false, [CLEAN], [FAULT, REFUTATION])).toMatchObject({ label: "refuted", checker: "asan" });
  expect(verdict(false, [CLEAN, REFUTATION])).toMatchObject({ label: "unchecked", checker: null });
});

test("a program that both twins reject confirms neither", () => {
  const fixed = verdict(false, [rejected("E0277")]);
  expect(besideTwin(fixed, verdict(true, [rejected("E0277")]), []).label).toBe("unchecked");
  expect(besideTwin(fixed, verdict(true, [FAULT]), []).label).toBe("confirmed");
});

test.each([undefined, verdict(true, [MISSING])])(
  "without a twin's word, only a named error confirms: case %#",
  (twin) => {
    const labelWith = (own) =>
      besideTwin(verdict(false, [rejected("E0277"), own]), twin, [{ file: "a.rs", ...own }]).label;
    expect([labelWith({}), labelWith({ errorCode: "E0277" })]).toEqual(["unchecked", "confirmed"]);
  },
);
