import { register } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "./errors.ts";
import { digestOf } from "./hash.ts";
import { readUserText } from "./user-files.ts";

const OUR_INDEX = new URL(import.meta.url.replace(/base\/user-modules(\.[jt]s).*$/, "index$1")).href;
const AS_MODULE = "mizan-module";

/**
 * After a global install no `node_modules` beside a user's file holds this package, so "rustmizan" is resolved to the
 * running copy. A file that imports it is an ES module wherever it lies, and so are the TypeScript files beside it.
 */
const HOOKS = `
export async function resolve(specifier, context, next) {
  // Through a module of its own, as tsx would load the whole package anew for each file that imports it directly.
  const stub = "data:text/javascript," + encodeURIComponent('export * from ${JSON.stringify(OUR_INDEX).replaceAll("'", "%27")};//');
  if (specifier === "rustmizan") return { url: stub, format: "module", shortCircuit: true };
  if (context.parentURL?.startsWith(stub)) return next(specifier, context);
  const resolved = await next(specifier, context);
  const url = new URL(resolved.url);
  const isMarked = url.searchParams.has("${AS_MODULE}");
  const isBeside = context.parentURL?.includes("${AS_MODULE}") && specifier.startsWith(".") && url.pathname.endsWith(".ts");
  if (!isMarked && !isBeside) return resolved;
  url.searchParams.set("${AS_MODULE}", "1");
  return { ...resolved, url: url.href, format: "module" };
}`;

let isRegistered = false;

/** The default export of a user's .ts or .js file, and a digest of its text. `what` it is goes into messages. */
export async function importUserModule(path: string, what: string): Promise<{ value: unknown; digest: string }> {
  const digest = digestOf((await readUserText(path)).replaceAll("\r\n", "\n"));
  if (!isRegistered) register(`data:text/javascript,${encodeURIComponent(HOOKS)}`);
  isRegistered = true;
  const url = pathToFileURL(resolve(path)).href;
  try {
    const module = await importFile(url).catch((error: unknown) => {
      // Outside a package of type "module" the file was taken for CommonJS, which can import no ES module.
      if (!/rustmizan|ES Module|import statement|token 'export'|top-level await/i.test(messageOf(error))) throw error;
      return importFile(`${url}?${AS_MODULE}=1`);
    });
    return { value: defaultExportOf(module), digest };
  } catch (cause) {
    throw new InputError(`Cannot load the ${what} ${path}: ${messageOf(cause)}`, { cause });
  }
}

async function importFile(url: string): Promise<unknown> {
  if (/\.[cm]?js$/.test(new URL(url).pathname)) return import(url);
  const { tsImport } = await import("tsx/esm/api");
  return tsImport(url, import.meta.url);
}

/** Where TypeScript compiles to CommonJS, the export lies one level deeper. */
function defaultExportOf(module: unknown): unknown {
  const inner = (value: unknown) =>
    typeof value === "object" && value !== null && "default" in value ? value.default : undefined;
  return inner(inner(module)) ?? inner(module);
}
