import { chmodSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const [sources, output] = [join(root, "src/cli"), join(root, "dist/cli")];
const PROGRAMS = ["mizan", "mizan-mut"];

/** The other layers stay modules of their own: each must be loaded once, and only by a command that needs it. */
const keepOtherLayers = {
  name: "keep-other-layers",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\.\// }, ({ path, resolveDir }) => {
      const route = relative(sources, resolve(resolveDir, path));
      return route.startsWith("../") ? { path: route.replace(/\.ts$/, ".js"), external: true } : undefined;
    });
  },
};

/** Makes each program one file. Loading its thirty modules one by one takes as long as starting Node. */
export async function bundlePrograms() {
  rmSync(output, { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: PROGRAMS.map((name) => join(sources, `${name}.ts`)),
    outdir: output,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    packages: "external",
    plugins: [keepOtherLayers],
  });
  for (const name of PROGRAMS) chmodSync(join(output, `${name}.js`), 0o755);
}
