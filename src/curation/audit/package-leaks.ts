import semver from "semver";
import { distinct, groupBy } from "../../base/collections.ts";
import { dependenciesOf, tableOf } from "../../cargo/manifest.ts";
import type { Sample } from "../../dataset/sample.ts";
import { counted } from "../../results/format/wording.ts";
import { type AuditFinding, leakFinding, quoted } from "./finding.ts";
import type { View, Views } from "./view.ts";

// Leaks that hold within one crate or a few. They are too local for the test across crates, but plain to a reader.

interface PackageFacts {
  readonly version: string | undefined;
  /** The folder name and the local name of each path dependency. The dataset's authors chose these. */
  readonly dependencyNames: readonly string[];
}

export type Packaged = Readonly<{ sample: Sample; facts: Views<PackageFacts> }>;

export function packageFactsOf({ code: { manifest } }: View): PackageFacts {
  const { version } = tableOf(manifest.package);
  const names = dependenciesOf(manifest).flatMap(([name, { path }]) =>
    typeof path === "string" ? [name, path.split(/[/\\]/).findLast(Boolean) ?? name] : [],
  );
  return { version: semver.valid(String(version)) ?? undefined, dependencyNames: distinct(names) };
}

export function twinVersionFindings(all: readonly Packaged[]): AuditFinding[] {
  const entries = groupBy(all, ({ sample }) => JSON.stringify([sample.vulnId, sample.level]));
  const pairs = [...entries.values()].flatMap((entry) => {
    const [vulnerable, fixed] = [true, false].map((label) =>
      entry.filter(({ sample }) => sample.labels.isVulnerable === label),
    );
    return (vulnerable ?? []).flatMap((before) => (fixed ?? []).map((after) => ({ before, after })));
  });
  const orderIn = (view: keyof Views, { before, after }: (typeof pairs)[number]): number => {
    const [old, current] = [before.facts[view].version, after.facts[view].version];
    return old && current ? semver.compare(current, old) : 0;
  };
  return [1, -1].flatMap((order) => {
    const telling = pairs.filter((pair) => orderIn("stored", pair) === order);
    if (telling.length === 0) return [];
    const samples = distinct(telling.flatMap(({ before, after }) => [before.sample.id, after.sample.id]));
    const message = `In ${counted(telling.length, "pair")} the fixed twin has a ${order > 0 ? "higher" : "lower"} package version.`;
    const isHidden = telling.every((pair) => orderIn("agent", pair) === 0);
    return leakFinding({ rule: "twin-version", severity: "warning", samples, message }, isHidden);
  });
}

export function oneSidedDependencyFindings(all: readonly Packaged[]): AuditFinding[] {
  const uses = all.flatMap((user) => user.facts.stored.dependencyNames.map((name) => ({ name, user })));
  return [...groupBy(uses, ({ name }) => name)].flatMap(([name, group]) => {
    const users = group.map(({ user }) => user);
    const [label, otherLabel] = distinct(users.map(({ sample }) => sample.labels.isVulnerable));
    const crates = new Set(users.map(({ sample }) => sample.crateName));
    // Without a counterpart that lacks it, the name marks the crate and not the label.
    const hasCounterpart = all.some(
      ({ sample }) => crates.has(sample.crateName) && sample.labels.isVulnerable !== label,
    );
    if (otherLabel !== undefined || !hasCounterpart) return [];
    const samples = users.map(({ sample }) => sample.id);
    const message = `The path dependency ${quoted(name)} is seen only in ${counted(samples.length, `${label ? "vulnerable" : "fixed"} sample`)}.`;
    const isHidden = users.every(({ facts }) => !facts.agent.dependencyNames.includes(name));
    return leakFinding({ rule: "one-sided-dependency", severity: "warning", samples, message }, isHidden);
  });
}
