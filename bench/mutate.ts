import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { InputError } from "../src/base/errors.ts";
import { packagePath } from "../src/base/paths.ts";
import { runProgram } from "../src/base/process.ts";
import { formatTable } from "../src/base/terminal.ts";
import { checkout } from "../src/dataset/checkout/checkout.ts";
import { SYNTAX_MUTATIONS } from "../src/mutate/mutations/index.ts";
import { variantMutations } from "../src/mutate/mutations/lookup.ts";
import { installedToolchain } from "../src/sandbox/toolchain.ts";
import { changedSamples, dropSamplesWithDownloads, generateCheckout } from "./inputs.ts";
import { type Measurement, measure, medians } from "./measure.ts";
import { multiply } from "./multiply.ts";

export interface Setting {
  /** An empty folder, for checkouts and caches. */
  readonly scratch: string;
  readonly dataset: string;
  readonly rounds: number;
  /** The reference's `mizan`. Its `mizan-mut` must lie beside it. */
  readonly peer?: string;
}

/** `changed` counts the samples whose sources differ afterwards, which shows that both sides did the work. */
type Result = Measurement & Readonly<{ changed?: number }>;
type Run = readonly [name: string, run: () => Promise<Result>];

export const MIZAN = packagePath("dist/cli/mizan.js");
const TINY_CRATES = 50;
const BENIGN = ["mutate", "--variant", "benign"];

export function startUp(): Promise<string> {
  // With extra certificates Node starts several times more slowly, which would hide our share.
  const env = { NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };
  const node =
    (...args: string[]) =>
    () =>
      measure(process.execPath, args, { env });
  return sideBySide(15, ["node -e 0", node("-e", "0")], ["mizan --help", node(MIZAN, "--help")]);
}

export async function onDataset(setting: Setting): Promise<string> {
  return againstFloor(setting, await checkoutOf(setting));
}

export async function onTinyCrates(setting: Setting): Promise<string> {
  return againstFloor(setting, await generateCheckout(newFolder(setting), TINY_CRATES, 1));
}

export async function againstPeer(setting: Setting): Promise<string> {
  const { peer, rounds } = setting;
  if (peer === undefined) return "Not measured: give --peer.";
  // Without it the reference skips most mutations, and still ends with 0.
  if (!existsSync(join(dirname(peer), "mizan-mut"))) throw new InputError(`${peer} has no mizan-mut beside it.`);
  const folder = await dropSamplesWithDownloads(await checkoutOf(setting));
  // The reference wants the prefix on every mutation that its `mizan-mut` makes.
  const names = variantMutations("neutral").map((mutation) =>
    SYNTAX_MUTATIONS.includes(mutation) ? mutation.name.replace(/^(mizan-mut-)?/, "mizan-mut-") : mutation.name,
  );
  const args = ["mutate", ...names.flatMap((name) => ["-m", name])];
  const env = { PATH: `${dirname(peer)}${delimiter}${process.env.PATH}` };
  const theirs = () => onCopy(setting, folder, (cwd) => measure(peer, args, { cwd, env }));
  return sideBySide(rounds, ["mizan, neutral", ours(setting, folder, args)], ["reference, neutral", theirs]);
}

export async function atTenTimes(setting: Setting): Promise<string> {
  const generated = async (name: string, crates: number, parts: number): Promise<Run> => [
    name,
    ours(setting, await generateCheckout(newFolder(setting), crates, parts), BENIGN),
  ];
  const { rounds } = setting;
  const samples = [await generated("50 crates", TINY_CRATES, 1), await generated("500 crates", 10 * TINY_CRATES, 1)];
  const sizes = [await generated("a file of 1,800 lines", 1, 60), await generated("a file of 18,000 lines", 1, 600)];
  return `${await sideBySide(rounds, ...samples)}\n\n${await sideBySide(rounds, ...sizes)}`;
}

export function packing(setting: Setting): Promise<string> {
  return tenfold(setting, ["evaluate", "prepare-dataset"]);
}

export function mutatingTenfold(setting: Setting): Promise<string> {
  return tenfold(setting, BENIGN);
}

async function tenfold(setting: Setting, args: readonly string[]): Promise<string> {
  const [once, tenTimes] = [await checkoutOf(setting), await checkoutOf(setting)];
  await multiply(tenTimes, 10);
  return sideBySide(1, ["the dataset", ours(setting, once, args)], ["ten copies", ours(setting, tenTimes, args)]);
}

async function againstFloor(setting: Setting, folder: string): Promise<string> {
  const { cargo, rustc } = await installedToolchain();
  const env = { RUSTC: rustc };
  // Downloads are the network's time, and neither side's.
  await runProgram(cargo, ["fetch"], { cwd: folder, env: { ...process.env, ...env } });
  const args = ["check", "--workspace", "--all-targets", "--keep-going"];
  // Cargo ends with 101 if some target never built.
  const floor = () => onCopy(setting, folder, (cwd) => measure(cargo, args, { cwd, env, exitCodes: [0, 101] }));
  return sideBySide(setting.rounds, ["cargo check", floor], ["mizan, benign", ours(setting, folder, BENIGN)]);
}

/** Always with an empty cache. */
function ours(setting: Setting, folder: string, args: readonly string[]): Run[1] {
  return () =>
    onCopy(setting, folder, (cwd) =>
      measure(process.execPath, [MIZAN, ...args], { cwd, env: { XDG_CACHE_HOME: join(cwd, "..", "cache") } }),
    );
}

async function onCopy(setting: Setting, folder: string, run: (copy: string) => Promise<Measurement>): Promise<Result> {
  const place = newFolder(setting);
  const copy = join(place, "checkout");
  cpSync(folder, copy, { recursive: true });
  try {
    return { ...(await run(copy)), changed: await changedSamples(folder, copy) };
  } finally {
    rmSync(place, { recursive: true });
  }
}

export async function checkoutOf(setting: Setting): Promise<string> {
  const { folder } = await checkout({ dataset: setting.dataset, output: newFolder(setting), includeFixed: true });
  // Every side uses the default toolchain.
  rmSync(join(folder, "rust-toolchain.toml"), { force: true });
  return folder;
}

export function newFolder({ scratch }: Setting): string {
  return mkdtempSync(join(scratch, "run-"));
}

/** A table in which each ratio is to the first row. */
export async function sideBySide(rounds: number, ...runs: readonly Run[]): Promise<string> {
  const results = await medians(rounds, ...runs.map(([, run]) => run));
  const [first] = results;
  const rows = results.map(({ wallSeconds, cpuSeconds, peakMegabytes, changed }, index) => [
    runs[index]?.[0] ?? "",
    wallSeconds.toFixed(2),
    (wallSeconds / (first?.wallSeconds ?? 0)).toFixed(2),
    cpuSeconds.toFixed(2),
    (cpuSeconds / (first?.cpuSeconds ?? 0)).toFixed(2),
    peakMegabytes > 0 ? peakMegabytes.toFixed(0) : "-",
    String(changed ?? "-"),
  ]);
  return formatTable(["", "Wall s", "Ratio", "CPU s", "Ratio", "Peak MB", "Samples changed"], rows);
}
