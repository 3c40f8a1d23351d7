import { expect, test } from "vitest";
import { crateCodeOf } from "../../dataset/labels/crate-code.ts";
import { manifestOf, sourceOf } from "../../testing/sandboxes.ts";
import { gatedLabelFindings } from "./gated-labels.ts";

const MANIFEST = manifestOf("a", '[features]\ndefault = ["usual"]\nusual = ["implied"]\nimplied = []\nrare = []');
const [NEVER, OFF] = ["label-not-compiled", "label-behind-feature"];

test.each([
  ["", "", {}, []],
  ["", "#[cfg(threadsafe)]", {}, [NEVER]],
  ["", "#[cfg(threadsafe)]", { "build.rs": "fn main() {}" }, []],
  ["", "#[cfg(not(threadsafe))]", {}, []],
  ["#[cfg(test)]", "", { "build.rs": "fn main() {}" }, [NEVER]],
  ["", '#![cfg(feature = "undeclared")]', {}, [NEVER]],
  ['#[cfg(feature = "rare")]', "", {}, [OFF]],
  ['#[cfg(feature = "rare")]', '#[cfg(not(feature = "rare"))]', {}, [NEVER]],
  ['#[cfg(feature = "implied")]', "#[cfg(windows)]", {}, []],
  ["", '#[cfg(any(test, target_os = "redox"))]', {}, []],
  ["", "#[cfg(test)] fn before() {}", {}, []],
])("%s on the module and %s in it", async (onModule, inModule, others, rules) => {
  const { files } = sourceOf({
    "Cargo.toml": MANIFEST,
    "src/lib.rs": `${onModule} pub mod inner;`,
    "src/inner.rs": `${inModule}\npub fn f() {\n    labelled();\n}\n`,
    ...others,
  });
  const findings = await gatedLabelFindings(
    { id: "s", labels: { lines: { "src/inner.rs": [3] } } },
    crateCodeOf(files),
  );
  expect(findings.map(({ rule }) => rule)).toEqual(rules);
});
