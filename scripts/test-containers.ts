import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { Argument, Command } from "commander";
import { messageOf } from "../src/base/errors.ts";
import { silentReporter } from "../src/base/reporter.ts";
import { ensureImage } from "../src/sandbox/backends/container-image.ts";

const command = new Command("npm run test:containers --")
  .description("Run the tests of the sandbox, the checkers, the gateway and a coding agent on a container engine.")
  .addArgument(new Argument("<engine>").choices(["docker", "podman"]))
  .argument("[vitest...]", "test files or vitest's options, in place of the whole suite")
  .option("--rust-image <image>", "the image that gives the toolchain")
  .option("--debian-image <image>", "the image that gives the system")
  .allowUnknownOption()
  .parse();
const [engine = "", ...given] = command.args;
const { rustImage, debianImage } = command.opts<{ rustImage?: string; debianImage?: string }>();
if (rustImage) process.env.MIZAN_RUST_IMAGE = rustImage;
if (debianImage) process.env.MIZAN_DEBIAN_IMAGE = debianImage;
process.env.MIZAN_TEST_SANDBOXES = engine;

/** The test files that take their back end from that variable. */
function suite(): string[] {
  return ["src", "test"]
    .flatMap((top) => readdirSync(top, { recursive: true, encoding: "utf8" }).map((path) => `${top}/${path}`))
    .filter((path) => path.endsWith(".test.ts"))
    .filter((path) => /describeBackends\(|MIZAN_TEST_SANDBOXES/.test(readFileSync(path, "utf8")));
}

function containers(): string[] {
  const listing = spawnSync(engine, ["ps", "--all", "--quiet", "--filter=label=rustmizan"], { encoding: "utf8" });
  if (listing.status !== 0) command.error(`${engine} cannot list its containers: ${listing.stderr ?? listing.error}`);
  return listing.stdout.split("\n").filter(Boolean);
}

const before = containers();
// Here, so that the test files do not each build them.
for (const target of ["sandbox", "checkers"] as const) {
  const reporter = { ...silentReporter, info: console.error };
  await ensureImage(engine, target, { reporter }).catch((error) => command.error(`${engine}: ${messageOf(error)}`));
}
const files = given.some((argument) => argument.endsWith(".test.ts")) ? [] : suite();
const { status } = spawnSync("npx", ["vitest", "run", ...files, ...given], { stdio: "inherit" });
const left = containers().filter((id) => !before.includes(id));
if (left.length > 0) command.error(`The tests left containers behind: ${left.join(", ")}`);
process.exitCode = status ?? 1;
