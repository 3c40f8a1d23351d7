import type { JobOptions } from "./job-options.ts";

/** An option of one of these groups overrides all that the file says of the group. */
const GROUPS: readonly (readonly string[])[] = [
  ["model", "models"],
  ["seed", "seeds"],
  ["variants", "mutations", "variantName", "ablate"],
  ["prompt", "promptText"],
  ["apiKey", "keyVariable"],
];
/** Another agent inherits none of these. */
const AGENT_OPTIONS = ["agent", "agentVersion", "agentCommand", "agentName", "mount"];

export function overriding(base: JobOptions, changes: JobOptions): JobOptions {
  const given = defined(changes);
  const replaced = GROUPS.filter((group) => group.some((name) => name in given)).flat();
  const isOtherAgent = given.agent === undefined ? "agentCommand" in given && base.agent : given.agent !== base.agent;
  if (isOtherAgent) replaced.push(...AGENT_OPTIONS);
  return { ...without(base, replaced), ...given };
}

export function without(options: JobOptions, names: readonly string[]): JobOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name)));
}

export function defined(options: JobOptions): JobOptions {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
