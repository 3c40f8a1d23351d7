import { entryOf, reachable } from "../base/collections.ts";
import type { Package } from "./metadata.ts";
import type { Texts } from "./package-files.ts";

const FEATURE_TEST = /\bfeature\s*=\s*"([^"]+)"/g;
const UNSTABLE_SWITCH = /#!\[cfg_attr\(\s*feature\s*=\s*"([^"]+)"\s*,[^\]]*\bfeature\s*\(/g;

/** The features that are off by default and that the sources ask about, less those that need a nightly compiler. */
export function optionalFeatures(member: Package, texts: Texts): string[] {
  const namedBy = (pattern: RegExp): Set<string | undefined> =>
    new Set([...texts.values()].flatMap((text) => [...text.matchAll(pattern)].map(([, name]) => name)));
  const [tested, unstable] = [namedBy(FEATURE_TEST), namedBy(UNSTABLE_SWITCH)];
  const defaults = implied(member, "default");
  return Object.keys(member.features)
    .filter((name) => tested.has(name) && !defaults.has(name))
    .filter((name) => ![...implied(member, name)].some((other) => unstable.has(other)))
    .sort();
}

/** As many of `features` as work together, found by halving: all of them in one try, if they do. */
export async function workingFeatures(
  features: readonly string[],
  works: (features: readonly string[]) => Promise<boolean>,
  kept: readonly string[] = [],
): Promise<readonly string[]> {
  if (features.length === 0 || (await works([...kept, ...features]))) return [...kept, ...features];
  if (features.length === 1) return kept;
  const half = features.length >> 1;
  return workingFeatures(features.slice(half), works, await workingFeatures(features.slice(0, half), works, kept));
}

function implied({ features }: Package, feature: string): Set<string> {
  return reachable([feature], (name) => (entryOf(features, name) ?? []).map((next) => next.replace(/\/.*/, "")));
}
