import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { packagePath } from "../base/paths.ts";

type PageFiles = Readonly<Record<string, string>>;

/** The page, its script and its styles, by file name. The build bundles them; the sources do it as they run. */
export async function pageFiles(): Promise<PageFiles> {
  if (import.meta.url.endsWith(".js")) {
    return JSON.parse(await readFile(packagePath("dist/site/page-files.json"), "utf8"));
  }
  const bundler: { bundleSite(): Promise<PageFiles> } = await import(
    pathToFileURL(packagePath("scripts/bundle-site.mjs")).href
  );
  return bundler.bundleSite();
}
