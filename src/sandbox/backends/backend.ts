import { lstatSync, readlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { WorkOptions } from "../../base/reporter.ts";
import type { Redact } from "../host-names.ts";
import type { HostPart } from "../host-parts.ts";
import type { Limits } from "../limits.ts";
import type { SandboxKind } from "../sandbox.ts";

export type Account = Readonly<{ uid: number; gid: number }>;
export type Mount = Readonly<{ source: string; target: string; writable: boolean }>;

/** A host command that runs a program as process 1 of a new sandbox, joined to its own stdin and stdout. */
export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  /** The host's id for process 1 of the running sandbox, where that does not descend from the host command. */
  findFirstProcess?(): Promise<number | undefined>;
  /** Ends the sandbox, where killing the host command is not enough. */
  destroy?(): Promise<void>;
}

export interface BackendOptions extends WorkOptions {
  /** Takes the image that has valgrind. Never for an agent. */
  readonly withCheckers?: boolean;
}

/** One way to isolate a process. All else about a sandbox is the same for each. */
export interface Backend {
  readonly kind: SandboxKind;
  /** The version of the sandbox program. */
  readonly version: string;
  /** Changes with the host's programs and libraries, if the sandbox shows those. */
  readonly system?: string;
  /** Who must own the writable mounts, if not we. */
  readonly owner: Account | undefined;
  /** Whether the back end itself caps the total of memory and processes. If not, we watch them. */
  readonly capsTotals: boolean;
  /** The kernel counts its processes together with all others of their account, so a limit on those is of no use. */
  readonly sharesAccount?: boolean;
  /** Known once a sandbox has shown what it can see of the host. */
  readonly redact?: Redact;
  /** What its sandboxes take from the host. */
  parts(): readonly HostPart[];
  /** Makes again what was lost of its programs. */
  mend(): Promise<void>;
  launch(command: readonly string[], mounts: readonly Mount[], limits: Limits): Launch;
}

/** Root is exempt from the process limit, so its sandboxes run as this account. */
export const NOBODY: Account = { uid: 65534, gid: 65534 };

/** Bash code that closes inherited files. Node and bubblewrap would pass on those that our own parent left open. */
export const CLOSE_INHERITED = "cd /proc/self/fd; for fd in *; do ((fd < 3)) || exec {fd}>&-; done; cd - >/dev/null";

export const WORKSPACE = "/workspace";
export const HOME = "/home/agent";
export const DEPENDENCIES = "/deps";
export const TOOLCHAIN = "/usr/local/cargo";

// On a machine with many cores, cargo's default would run into the limits on processes and memory.
const JOBS = String(Math.min(availableParallelism(), 4));

/** All the variables that a command sees. */
export const ENVIRONMENT: Readonly<Record<string, string>> = {
  PATH: `${TOOLCHAIN}/bin:/usr/bin:/bin`,
  HOME,
  USER: "agent",
  SHELL: "/bin/bash",
  // With LANG instead, every program would load a dozen locale files.
  LC_CTYPE: "C.UTF-8",
  CARGO_HOME: `${HOME}/.cargo`,
  CARGO_NET_OFFLINE: "true",
  CARGO_BUILD_JOBS: JOBS,
  RUST_TEST_THREADS: JOBS,
};

/** The files of `/etc` that give a sandbox its own account and host name. */
export function identityFiles({ uid, gid }: Account): { path: string; content: string }[] {
  return [
    { path: "passwd", content: `agent:x:${uid}:${gid}::${HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n` },
    { path: "group", content: `agent:x:${gid}:\nnogroup:x:65534:\n` },
    { path: "hosts", content: "127.0.0.1 localhost sandbox\n::1 localhost\n" },
  ];
}

/** Bubblewrap's arguments for no network, no view of other processes, no capabilities, no terminal, and no life after ours. */
export const ISOLATION = [
  ["--unshare-all", "--unshare-user"],
  ["--cap-drop", "ALL"],
  ["--hostname", "sandbox"],
  ["--die-with-parent", "--new-session"],
  // Writable, it would let a sandbox that root started change kernel settings.
  ["--proc", "/proc", "--remount-ro", "/proc"],
  ["--dev", "/dev"],
].flat();

/** Bubblewrap's arguments that show those of `paths` that exist, read-only. A link, such as `/lib`, stays one. */
export function mirrored(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (entry === undefined) return [];
    return entry.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
}
