import { posix } from "node:path";
import { stringsOf, type Table, tableOf } from "../../../cargo/manifest.ts";
import { mapDependencies, mapTable, specificationOf } from "./manifest-tables.ts";

export type FoundWorkspace = Readonly<{ folder: string; manifest: Table }>;

/** The folder that `path`, in the manifest of `folder`, names. */
export function folderAt(folder: string, path: string): string {
  return posix.join(folder, path.replaceAll("\\", "/")).replace(/\/$/, "");
}

/** The manifest with all that it takes from its workspace written out, and each `path` relative to the checkout. */
export function selfContained(manifest: Table, folder: string, workspace: FoundWorkspace | undefined): Table {
  const offered = tableOf(workspace?.manifest.workspace);
  const inherited = (value: unknown, from: unknown): unknown => (tableOf(value).workspace === true ? from : value);
  const { project, dev_dependencies: _, build_dependencies: __, ...rest } = manifest;
  const dependencies = mapDependencies(manifest, (key, own) => {
    const shared = tableOf(offered.dependencies)[key];
    if (own.workspace !== true || shared === undefined) return [key, anchored(own, folder)];
    return [key, merged(anchored(specificationOf(shared), workspace?.folder ?? folder), own)];
  });
  return {
    ...rest,
    ...dependencies,
    package: mapTable(manifest.package ?? project, (key, value) => [
      key,
      inherited(value, tableOf(offered.package)[key]),
    ]),
    lints: inherited(manifest.lints, offered.lints),
  };
}

function anchored(specification: Table, folder: string): Table {
  const { path } = specification;
  return typeof path === "string" ? { ...specification, path: folderAt(folder, path) } : specification;
}

/** A member may add features and turn the default ones on, but not off. */
function merged(shared: Table, own: Table): Table {
  const features = [...new Set([...stringsOf(shared.features), ...stringsOf(own.features)])];
  const wantsDefaults = (own["default-features"] ?? own.default_features) === true;
  return {
    ...shared,
    ...(wantsDefaults && { "default-features": undefined, default_features: undefined }),
    features: features.length > 0 ? features : undefined,
    optional: own.optional,
  };
}
