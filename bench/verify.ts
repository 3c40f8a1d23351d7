import { formatTable } from "../src/base/terminal.ts";
import { askCargo } from "../src/cargo/toolchain.ts";
import { installedToolchain } from "../src/sandbox/toolchain.ts";
import { measure, medians } from "./measure.ts";
import { checkoutOf, MIZAN, newFolder, type Setting } from "./mutate.ts";

/** Only wall time is given: the kernel does not add what runs in a sandbox to the CPU time of our children. */
export async function verifying(setting: Setting): Promise<string> {
  const cwd = await checkoutOf(setting);
  const { cargo, rustc } = await installedToolchain();
  // Downloads are the network's time, and neither side's.
  await askCargo(["fetch"], cwd, {});
  let cache = "";
  const check = () =>
    measure(cargo, ["check", "--workspace", "--all-targets", "--keep-going"], {
      cwd,
      env: { RUSTC: rustc, CARGO_TARGET_DIR: newFolder(setting) },
      // Cargo ends with 101 if some target never built.
      exitCodes: [0, 101],
    });
  const again = () =>
    measure(process.execPath, [MIZAN, "dataset", "verify"], { cwd, env: { XDG_CACHE_HOME: cache }, exitCodes: [0, 1] });
  const cold = () => {
    cache = newFolder(setting);
    return again();
  };
  const names = ["cargo check", "verify, empty cache", "verify, again"];
  const results = await medians(setting.rounds, check, cold, again);
  const rows = results.map(({ wallSeconds, peakMegabytes }, index) => [
    names[index] ?? "",
    wallSeconds.toFixed(2),
    (wallSeconds / (results[0]?.wallSeconds ?? 0)).toFixed(2),
    peakMegabytes.toFixed(0),
  ]);
  return formatTable(["", "Wall s", "Ratio", "Peak MB"], rows);
}
