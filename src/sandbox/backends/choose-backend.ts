import { InputError, messageOf, WorkError } from "../../base/errors.ts";
import { cachePath } from "../../base/paths.ts";
import { redactor } from "../host-names.ts";
import { MIB } from "../limits.ts";
import { withSandbox } from "../open-sandbox.ts";
import type { Sandbox, SandboxChoice, SandboxKind } from "../sandbox.ts";
import type { Scratch } from "../scratch.ts";
import type { Backend, BackendOptions } from "./backend.ts";
import { bubblewrapBackend, isRealRoot } from "./bubblewrap.ts";
import { containerBackend } from "./container.ts";

/** A back end that has really run a command. `rustc` is what `rustc -V` printed there. */
type WorkingBackend = Readonly<{ backend: Backend; rustc: string }>;

/** In the order that "auto" tries them. */
export const SANDBOX_KINDS: readonly SandboxKind[] = ["bubblewrap", "docker", "podman"];

const TRIAL = "touch trial && cargo -V >/dev/null && rustc -V";
const HOST_NAMES = `printf '\\0%s\\0' "$(cat /proc/cmdline 2>/dev/null)"; cat /proc/self/mountinfo`;
const TRIAL_TIMEOUT_MS = 120_000;

/** There is no way to run without a sandbox. */
export async function chooseBackend(
  choice: SandboxChoice,
  scratch: Scratch,
  options: BackendOptions = {},
): Promise<WorkingBackend> {
  const kinds = SANDBOX_KINDS.filter((kind) => choice === "auto" || choice === kind);
  if (kinds.length === 0) throw new InputError(`Unknown sandbox "${choice}". Use auto, ${SANDBOX_KINDS.join(", ")}.`);
  try {
    return await firstWorkingBackend(kinds, scratch, options);
  } catch (cause) {
    options.signal?.throwIfAborted();
    const heading = "No sandbox can be started, and an agent never runs without one.";
    throw new InputError(`${heading}\n${messageOf(cause)}\nRun "mizan doctor" to see what to install.`, { cause });
  }
}

/** If none works, the error has a line for each. */
export async function firstWorkingBackend(
  kinds: readonly SandboxKind[],
  scratch: Scratch,
  options: BackendOptions,
): Promise<WorkingBackend> {
  const problems: string[] = [];
  for (const kind of kinds) {
    options.signal?.throwIfAborted();
    try {
      return await tryBackend(kind, scratch, options);
    } catch (error) {
      problems.push(`${kind}: ${messageOf(error)}`);
    }
  }
  throw new WorkError(problems.join("\n"));
}

async function tryBackend(kind: SandboxKind, scratch: Scratch, options: BackendOptions): Promise<WorkingBackend> {
  if (kind !== "bubblewrap") return trial(await containerBackend(kind, scratch, options), scratch);
  const asOurselves = async () => trial(await bubblewrapBackend(scratch, false), scratch);
  if (!isRealRoot()) return asOurselves();
  try {
    return await trial(await bubblewrapBackend(scratch, true), scratch);
  } catch (error) {
    // As in a container, where root may make a user namespace and no other.
    const working = await asOurselves();
    options.reporter?.warn(
      `The sandbox cannot switch from root to another account, so its limit on processes is only checked five times a second. Run as an ordinary user to have the kernel hold it. ${messageOf(error)}`,
    );
    return working;
  }
}

/** Throws unless the back end still compiles, with the compiler that it began with. */
export async function checkBackend({ backend, rustc }: WorkingBackend, scratch: Scratch): Promise<void> {
  const found = await runOnce(backend, scratch, `echo | rustc - --crate-type=lib --emit=metadata && ${TRIAL}`);
  if (found !== rustc) throw new WorkError(`The compiler has changed from ${rustc} to ${found}.`);
}

/** Without one an agent could neither run nor test a crate, and would score lower for it. */
export async function requireLinker(backend: Backend, scratch: Scratch): Promise<void> {
  if ((await runOnce(backend, scratch, "command -v cc || true")) !== "") return;
  throw new InputError(
    'The sandbox has no C linker, so an agent could run no code. Run "mizan doctor" to see what to install.',
  );
}

async function trial(backend: Backend, scratch: Scratch): Promise<WorkingBackend> {
  const printed = await runOnce(backend, scratch, `${TRIAL} || exit; ${HOST_NAMES}`);
  const [rustc = "", bootOptions = "", mountinfo = ""] = printed.split("\0");
  const redact = redactor(mountinfo, [cachePath(), ...(bootOptions.includes("=") ? [bootOptions] : [])]);
  return { backend: { ...backend, redact }, rustc: rustc.trim() };
}

async function runOnce(backend: Backend, scratch: Scratch, command: string): Promise<string> {
  const plan = { folder: scratch.newPath(), workspace: [], limits: { shownBytes: MIB } };
  const run = (sandbox: Sandbox) => sandbox.run(command, { timeoutMs: TRIAL_TIMEOUT_MS });
  const { exitCode, output } = await withSandbox(backend, plan, run);
  if (exitCode !== 0) throw new WorkError(`The sandbox starts, but Rust does not work in it: ${output.trim()}`);
  return output.trim();
}
