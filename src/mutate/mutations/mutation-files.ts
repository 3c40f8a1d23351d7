import { InputError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { importUserModule } from "../../base/user-modules.ts";
import { bareName } from "../../dataset/checkout/variant-name.ts";
import { MUTATIONS } from "./index.ts";
import type { Mutation } from "./mutation.ts";

const fileDigests = new WeakMap<Mutation, string>();

export function isMutationFile(entry: unknown): entry is string {
  return typeof entry === "string" && /\.[cm]?[jt]s$/.test(entry.trim());
}

/** Puts in place of each path the mutation that its file exports. Other entries stay. */
export async function loadMutationFiles(wanted: readonly (string | Mutation)[]): Promise<(string | Mutation)[]> {
  const loaded: (string | Mutation)[] = [];
  for (const entry of wanted) loaded.push(isMutationFile(entry) ? await loadMutationFile(entry.trim()) : entry);
  return loaded;
}

/** Of the code of a user's own mutation. It does not cover what that code imports. */
export function ownDigestOf(mutation: Mutation): string | undefined {
  return MUTATIONS.includes(mutation) ? undefined : (fileDigests.get(mutation) ?? digestOf(String(mutation.sites)));
}

async function loadMutationFile(path: string): Promise<Mutation> {
  const { value, digest } = await importUserModule(path, "mutation");
  const { name, sites } = (value ?? {}) as Partial<Mutation>;
  if (typeof name !== "string" || name.trim() === "" || typeof sites !== "function") {
    throw new InputError(
      `${path} is not a mutation: its default export must be an object with a "name" and a "sites" function.`,
    );
  }
  // The log and the variant's name would pass it off as ours.
  if (MUTATIONS.some((known) => bareName(known.name) === bareName(name))) {
    throw new InputError(`${path} calls its mutation "${name}", as a built-in one is called. Give it another name.`);
  }
  fileDigests.set(value as Mutation, digest);
  return value as Mutation;
}
