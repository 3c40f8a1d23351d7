import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { bundlePrograms } from "./bundle-programs.mjs";
import { bundleSite } from "./bundle-site.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { resolve } = createRequire(import.meta.url);

rmSync("dist", { recursive: true, force: true });
// Shipping the grammar's wasm spares users the native binding of its package.
copyFileSync(resolve("tree-sitter-rust/tree-sitter-rust.wasm"), "assets/tree-sitter-rust.wasm");
execFileSync(process.execPath, [resolve("typescript/bin/tsc"), "-p", "tsconfig.build.json"], { stdio: "inherit" });
writeFileSync("dist/site/page-files.json", JSON.stringify(await bundleSite()));
await bundlePrograms();
