import { dirname, normalize } from "node:path";
import { z } from "zod";
import { reachable } from "../base/collections.ts";
import { parseUserJson } from "../base/user-files.ts";

const packageSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    manifest_path: z.string(),
    features: z.record(z.string(), z.array(z.string())),
    targets: z.array(
      z.object({
        kind: z.array(z.string()),
        name: z.string(),
        src_path: z.string().transform((path) => normalize(path)),
        edition: z.string(),
        test: z.boolean(),
      }),
    ),
    dependencies: z.array(z.looseObject({ name: z.string(), path: z.string().optional() })),
  })
  .transform((member) => ({ ...member, folder: dirname(member.manifest_path) }));

const metadataSchema = z.object({ workspace_root: z.string(), packages: z.array(packageSchema) });

/** A workspace member, as cargo describes it. */
export type Package = z.output<typeof packageSchema>;
export type Metadata = z.output<typeof metadataSchema>;

/** Resolves nothing, so it needs no network and writes no lock file. */
export const METADATA_ARGUMENTS = ["metadata", "--no-deps", "--format-version", "1", "--offline"];

export function parseMetadata(stdout: string): Metadata {
  return parseUserJson(stdout, metadataSchema, "The output of cargo metadata");
}

export function buildScriptOf({ targets }: Package): Package["targets"][number] | undefined {
  return targets.find(({ kind }) => kind.includes("custom-build"));
}

/** Whether cargo runs code of the package itself: a build script or a macro. */
export function runsWhileBuilding({ targets }: Package): boolean {
  return targets.some(({ kind }) => kind.includes("custom-build") || kind.includes("proc-macro"));
}

export function libraryOf({ targets }: Package): Package["targets"][number] | undefined {
  return targets.find(({ kind }) => kind.some((name) => name.endsWith("lib") || name === "proc-macro"));
}

/** The members that import `member`, directly or through others. */
export function dependentsOf(member: Package, members: readonly Package[]): Package[] {
  const importersOf = ({ folder }: Package) =>
    members.filter((other) => other.dependencies.some(({ path }) => path === folder));
  return [...reachable([member], importersOf)].slice(1);
}
