import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const sources = join(root, "src/site/browser");

/** The files of the site that are the same for every report, as text by name. */
export async function bundleSite() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [join(sources, "app.ts"), join(sources, "styles/app.css")],
    entryNames: "[name]",
    outdir: "page",
    bundle: true,
    minify: true,
    // Browsers refuse to load a module from file://.
    format: "iife",
    target: "es2022",
    banner: { js: "/* Holds third-party code: see licenses.txt. */" },
    metafile: true,
    write: false,
  });
  const textOf = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
  return {
    "index.html": readFileSync(join(sources, "index.html"), "utf8"),
    "app.js": textOf(".js"),
    "app.css": textOf(".css"),
    "licenses.txt": noticesOf(metafile.outputs["page/app.js"].inputs),
  };
}

function noticesOf(inputs) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const read = (name) => readFileSync(join(root, folder, name), "utf8");
      const { name, version } = JSON.parse(read("package.json"));
      const notice = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
      if (notice === undefined) throw new Error(`${name} is bundled into the site, and has no licence file.`);
      return `${name} ${version}\n\n${read(notice).trim()}\n`;
    })
    .join(`\n${"-".repeat(80)}\n`);
}
