import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Option } from "commander";
import { packagePath } from "../src/base/paths.ts";
import { example, wholeNumber } from "../src/cli/arguments.ts";
import { newProgram, runCommandLine } from "../src/cli/program.ts";
import { installedToolchain } from "../src/sandbox/toolchain.ts";
import { benchGateway } from "./gateway.ts";
import { benchHarness } from "./harness.ts";
import {
  againstPeer,
  atTenTimes,
  mutatingTenfold,
  onDataset,
  onTinyCrates,
  packing,
  type Setting,
  startUp,
} from "./mutate.ts";
import { type StudySetting, scoringStudy } from "./study.ts";
import { verifying } from "./verify.ts";

type Options = Readonly<{ peer?: string; inspect?: string; rounds: number; only?: readonly string[] }> &
  Pick<StudySetting, "runs" | "keepStudy">;

const PARTS: Readonly<Record<string, (setting: Setting & Options) => Promise<string>>> = {
  "start-up": startUp,
  tiny: onTinyCrates,
  dataset: onDataset,
  peer: againstPeer,
  scaling: atTenTimes,
  packing,
  verify: verifying,
  study: scoringStudy,
  harness: ({ dataset, inspect }) => benchHarness({ dataset, inspect }),
  gateway: ({ scratch, rounds }) => benchGateway(scratch, rounds),
  tenfold: mutatingTenfold,
};

/** `tenfold` takes ten times as long as `dataset`. */
const USUAL_PARTS = Object.keys(PARTS).filter((name) => name !== "tenfold");

async function bench(dataset: string, options: Options): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "mizan-bench-"));
  const setting = { ...options, scratch, dataset: resolve(dataset), peer: options.peer && resolve(options.peer) };
  // Each would let cargo reuse what another run compiled.
  for (const name of ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "RUSTC_WRAPPER"]) delete process.env[name];
  const { description } = await installedToolchain();
  console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.versions.node}, ${description}`);
  try {
    for (const name of options.only ?? USUAL_PARTS) {
      console.log(`\n${name} (load average ${loadavg()[0]?.toFixed(1)} at the start)\n`);
      console.log(await PARTS[name]?.(setting));
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

await runCommandLine(
  newProgram("npm run bench --", "Measure time and memory, each side by side with what it is compared to.")
    .argument("[dataset]", "a dataset folder", packagePath("starter"))
    .option("--peer <path>", "the reference's mizan")
    .option("--inspect <python>", "a Python that has inspect-ai")
    .option("--rounds <n>", "runs of each command, of which the median counts", wholeNumber(1), 1)
    .option("--runs <n>", "the runs of the made-up study (default: 200)", wholeNumber(1))
    .option("--keep-study <folder>", "leave the made-up study in this folder")
    .addOption(new Option("--only <part...>", "the parts to run").choices(Object.keys(PARTS)))
    .addHelpText("after", example("npm run bench -- ../rust-mizan --only tiny dataset"))
    .action(bench),
);
