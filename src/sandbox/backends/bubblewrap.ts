import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { WorkError } from "../../base/errors.ts";
import { findProgram, runProgram } from "../../base/process.ts";
import { readProc } from "../health/process-usage.ts";
import { type HostPart, hostPart } from "../host-parts.ts";
import type { Scratch } from "../scratch.ts";
import { installedToolchain, type Toolchain } from "../toolchain.ts";
import { type Backend, ENVIRONMENT, ISOLATION, type Mount, mirrored, NOBODY, TOOLCHAIN } from "./backend.ts";
import { systemPrograms } from "./system-programs.ts";

const LIBRARIES = ["/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/include", "/usr/share", "/lib", "/lib64"];
/** Folders among the libraries that hold analysers, or a global install of this package with its labels. */
const HIDDEN = /^(valgrind|gdb|lldb|llvm-?\d*|clang-?\d*|cppcheck|cbmc|rr|node_modules)$/;

/** `asNobody` is for root: its sandboxes then run under an account to which the process limit applies. */
export async function bubblewrapBackend(scratch: Scratch, asNobody: boolean): Promise<Backend> {
  const bwrap = findProgram("bwrap");
  if (bwrap === undefined) throw new WorkError("bwrap is not on the PATH");
  const [toolchain, programs, version, help] = await Promise.all([
    installedToolchain(),
    systemPrograms(scratch),
    runProgram(bwrap, ["--version"]),
    runProgram(bwrap, ["--help"]),
  ]);
  const tools = [
    { source: join(programs.folder, "bin"), target: "/usr/bin", writable: false },
    { source: join(programs.folder, "etc"), target: "/etc", writable: false },
    ...toolchainMounts(toolchain),
  ];
  const system = [
    ...ISOLATION,
    ...(help.stdout.includes("--disable-userns") ? ["--disable-userns"] : []),
    ...["--as-pid-1", "--uid", "1000", "--gid", "1000", "--symlink", "usr/bin", "/bin"],
    ...mirrored(LIBRARIES),
  ];
  const sealing = [
    ...hiddenFolders(tools).flatMap((folder) => ["--tmpfs", folder, "--remount-ro", folder]),
    // Writable, these two would let an agent fill memory without a limit.
    ...["--remount-ro", "/dev", "--remount-ro", "/"],
  ];
  const standardLibrary = [join(toolchain.sysroot, "lib/rustlib", toolchain.host, "lib")].filter(existsSync);
  const currentParts = (): HostPart[] => [
    ...tools.map(({ source, target }) => hostPart(`files from the sandbox's ${target}`, source)),
    ...standardLibrary.map((path) => hostPart("files from Rust's standard library", path)),
  ];
  let parts = currentParts();
  return {
    kind: "bubblewrap",
    version: version.stdout.trim(),
    system: basename(programs.folder),
    owner: asNobody ? NOBODY : undefined,
    capsTotals: false,
    parts: () => parts,
    async mend() {
      await programs.restore();
      parts = currentParts();
    },
    launch(command, own) {
      const sandboxed = (mounts: readonly Mount[]) => [
        ...system,
        ...mounts.flatMap(bind),
        ...sealing,
        "--",
        ...command,
      ];
      const mounts = [...tools, ...own];
      const args = asNobody ? handedToNobody(bwrap, mounts, sandboxed) : sandboxed(mounts);
      return { program: bwrap, args, env: ENVIRONMENT };
    },
  };
}

/** Whether we are root to the kernel, and not only inside a user namespace. */
export function isRealRoot(): boolean {
  return process.getuid?.() === 0 && /^\s*0\s+0\s/.test(readProc("/proc/self/uid_map"));
}

function bind({ source, target, writable }: Mount): string[] {
  return [writable ? "--bind" : "--ro-bind", source, target];
}

/** Only the compiler and cargo: no clippy, no miri, no rustup. */
function toolchainMounts({ sysroot, cargo, rustc, rustdoc }: Toolchain): Mount[] {
  const programs = [cargo, rustc, rustdoc].filter((program) => program !== undefined);
  const libraries = sysroot === "/usr" ? [] : [{ source: join(sysroot, "lib"), target: `${TOOLCHAIN}/lib` }];
  return [
    ...libraries,
    ...programs.map((program) => ({ source: realpathSync(program), target: `${TOOLCHAIN}/bin/${basename(program)}` })),
  ].map((mount) => ({ ...mount, writable: false }));
}

function hiddenFolders(tools: readonly Mount[]): string[] {
  return [...LIBRARIES.map((path) => ({ source: path, target: path })), ...tools]
    .filter(
      ({ source, target }) => target.includes("/lib") && lstatSync(source, { throwIfNoEntry: false })?.isDirectory(),
    )
    .flatMap(({ source, target }) =>
      readdirSync(source, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && HIDDEN.test(entry.name))
        .map(({ name }) => join(target, name)),
    );
}

/**
 * The account `nobody` cannot reach root's toolchain or cache. So an outer bubblewrap, still root, mounts them within
 * its reach and starts the usual sandbox under that account. Its own process namespace makes the two end together.
 */
function handedToNobody(
  bwrap: string,
  mounts: readonly Mount[],
  sandboxed: (mounts: readonly Mount[]) => string[],
): string[] {
  const staging = (index: number): string => `/tmp/${index}`;
  return [
    ...["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent", "--tmpfs", "/tmp"],
    // An unprivileged account may mount a new /proc only where a whole one is in sight.
    ...["--bind", "/proc", "/tmp/proc"],
    ...mounts.flatMap((mount, index) => bind({ ...mount, target: staging(index) })),
    ...["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--"],
    ...["setpriv", `--reuid=${NOBODY.uid}`, `--regid=${NOBODY.gid}`, "--clear-groups", "--inh-caps=-all", "--", bwrap],
    ...sandboxed(mounts.map((mount, index) => ({ ...mount, source: staging(index) }))),
  ];
}
