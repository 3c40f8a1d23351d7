import { register } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "./errors.ts";
import { digestOf } from "./hash.ts";
import { readUserText } from "./user-files.ts";

const OUR_INDEX = new URL(import.meta.url.replace(/base\/user-modules(\.[jt]s).*$/, "index$1")).href;
const AS_MODULE = "?mizan-module";

/**
 * After a global install no `node_modules` beside a user's file holds this package, so "rustmizan" is resolved to the
 * running copy. A file whose URL ends in `AS_MODULE` is an ES module wherever it lies, and so are the TypeScript files
 * that it imports. These are compiled here, since tsx goes by the nearest `package.json` alone.
 */
const HOOKS = `
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
const [index, mark] = ${JSON.stringify([OUR_INDEX, AS_MODULE])};

export function resolve(specifier, context, next) {
  const found = (url) => ({ url, format: "module", shortCircuit: true });
  if (specifier === "rustmizan") return found(index);
  if (specifier.endsWith(mark)) return found(specifier);
  if (!context.parentURL?.endsWith(mark) || !specifier.startsWith(".")) return next(specifier, context);
  const file = [specifier.replace(/(\\.m?)js$/, "$1ts"), specifier + ".ts", specifier + "/index.ts"]
    .map((name) => new URL(name, context.parentURL))
    .find((url) => /\\.m?ts$/.test(url.pathname) && existsSync(url));
  return file ? found(file.href + mark) : next(specifier, context);
}

export async function load(url, context, next) {
  if (!url.endsWith(mark)) return next(url, context);
  const options = { loader: "ts", target: "node20", sourcefile: decodeURIComponent(new URL(url).pathname) };
  const { code } = await createRequire(index)("esbuild").transform(readFileSync(new URL(url), "utf8"), options);
  return { format: "module", source: code, shortCircuit: true };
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
      return import(url + AS_MODULE);
    });
    return { value: defaultExportOf(module), digest };
  } catch (cause) {
    throw new InputError(`Cannot load the ${what} ${path}: ${messageOf(cause)}`, { cause });
  }
}

async function importFile(url: string): Promise<unknown> {
  if (/\.[cm]?js$/.test(url)) return import(url);
  const { tsImport } = await import("tsx/esm/api");
  return tsImport(url, import.meta.url);
}

/** Where TypeScript compiles to CommonJS, the export lies one level deeper. */
function defaultExportOf(module: unknown): unknown {
  const inner = (value: unknown) =>
    typeof value === "object" && value !== null && "default" in value ? value.default : undefined;
  return inner(inner(module)) ?? inner(module);
}
