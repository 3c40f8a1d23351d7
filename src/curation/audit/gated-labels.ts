import { distinct } from "../../base/collections.ts";
import { dependenciesOf, stringsOf, tableOf } from "../../cargo/manifest.ts";
import { type CrateCode, productCrate } from "../../dataset/labels/crate-code.ts";
import type { Sample } from "../../dataset/sample.ts";
import type { Crate, SourceFile } from "../../rust/crate.ts";
import { inclusionsOf } from "../../rust/modules.ts";
import { ALWAYS, assignmentsOf, type Condition, conditionOf, holds, optionsOf } from "../../rust/symbols/conditions.ts";
import { type Attribute, attributesOf, innerAttributesOf } from "../../rust/syntax/attributes.ts";
import { splitAtCommas } from "../../rust/syntax/brackets.ts";
import { ancestorsOf } from "../../rust/syntax/nodes.ts";
import { loadParser } from "../../rust/syntax/parse.ts";
import { indexFrom } from "../../rust/syntax/tokens.ts";
import { linesOf } from "../../text/lines.ts";
import type { AuditFinding } from "./finding.ts";

/** Options that the compiler sets for some target or profile. */
const BUILT_IN = /^(target_\w+=?|panic=|(unix|windows|debug_assertions|overflow_checks|proc_macro|true)$)/;

/** Labelled lines that `cfg` keeps out of every build of the library, or out of the default one. */
export async function gatedLabelFindings({ id, labels }: Sample, code: CrateCode): Promise<AuditFinding[]> {
  const labelled = code.files.filter(({ path }) => Object.hasOwn(labels.lines, path));
  if (labelled.length === 0) return [];
  await loadParser();
  const crate = productCrate(code);
  const { declared, defaults } = featureOptions(code);
  const build = tableOf(code.manifest.package).build;
  const hasBuildScript = build === undefined ? code.files.some(({ path }) => path === "build.rs") : build !== false;
  const isFree = (option: string): boolean =>
    BUILT_IN.test(option) || (hasBuildScript && option !== "test" && !option.startsWith("feature="));

  return labelled.flatMap((file) => {
    const gated = (labels.lines[file.path] ?? []).map((line) => ({ line, gate: gateOf(crate, file, line) }));
    const never = gated.filter(({ gate }) => !canHold(gate, (option) => isFree(option) || declared.has(option)));
    const off = gated.filter((entry) => !never.includes(entry) && !canHold(entry.gate, isFree, defaults));
    const finding = (
      rule: AuditFinding["rule"],
      severity: AuditFinding["severity"],
      some: typeof gated,
      why: string,
    ) => {
      const options = distinct(some.flatMap(({ gate }) => optionsOf(gate))).join(", ");
      const message = `${file.path}:${some.map(({ line }) => line).join(",")} depends on cfg(${options}), ${why}.`;
      return some.length > 0 ? [{ rule, severity, samples: [id], message }] : [];
    };
    return [
      ...finding("label-not-compiled", "warning", never, "and no build of the sample compiles it"),
      ...finding("label-behind-feature", "info", off, "and a default build leaves it out"),
    ];
  });
}

/** Whether some choice among the free options satisfies `gate`, with those of `fixed` set and all others unset. */
function canHold(gate: Condition, isFree: (option: string) => boolean, fixed = new Set<string>()): boolean {
  const choices = assignmentsOf([gate]);
  return choices?.some((set) => holds(gate, new Set([...fixed, ...[...set].filter(isFree)]))) ?? true;
}

function gateOf(crate: Crate, file: SourceFile, line: number): Condition {
  const token = file.code[indexFrom(file.code, linesOf(file.text).spanOf(line).start)];
  return token === undefined ? ALWAYS : gateAt(crate, file, token.start, []);
}

/** The `cfg`s around a place, and around the `mod`s that lead to its file. */
function gateAt(crate: Crate, file: SourceFile, offset: number, below: readonly SourceFile[]): Condition {
  if (below.includes(file)) return ALWAYS;
  const node = /\bcfg\b/.test(file.text) ? file.root.descendantForIndex(offset, offset + 1) : null;
  const around = node ? [node, ...ancestorsOf(node)] : [];
  const attributes = around.flatMap((outer) => [...attributesOf(file, outer), ...innerAttributesOf(file, outer)]);
  const ways = inclusionsOf(crate, file).map((way) => gateAt(crate, way.file, way.token.start, [...below, file]));
  return {
    kind: "all",
    parts: [...attributes.flatMap(conditionsOf), ways.length > 0 ? { kind: "any", parts: ways } : ALWAYS],
  };
}

function conditionsOf({ name, input, conditional }: Attribute): Condition[] {
  return name === "cfg" && !conditional ? [conditionOf(splitAtCommas(input)[0] ?? [])] : [];
}

/** The crate's features, spelled as options of `cfg`. */
function featureOptions({ manifest }: CrateCode) {
  const features = new Map(Object.entries(tableOf(manifest.features)));
  const optional = dependenciesOf(manifest).flatMap(([name, { optional }]) => (optional ? name : []));
  const defaults = new Set(["default"]);
  for (const name of defaults) for (const next of stringsOf(features.get(name))) defaults.add(next.replace(/\/.*/, ""));
  const spelled = (names: Iterable<string>) => new Set([...names].map((name) => `feature="${name}"`));
  return { declared: spelled([...features.keys(), ...optional]), defaults: spelled(defaults) };
}
