import { findProgram } from "../../base/process.ts";
import { readProc } from "../health/process-usage.ts";

const MANAGERS = {
  "apt-get": "apt-get install -y",
  dnf: "dnf install -y",
  pacman: "pacman -S --needed",
  zypper: "zypper install -y",
  apk: "apk add",
  brew: "brew install",
} as const;

type Manager = keyof typeof MANAGERS;

/** Kernel settings that keep bubblewrap from an ordinary user: the name, the value that blocks, and one that allows. */
const NAMESPACE_SETTINGS = [
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["user.max_user_namespaces", "0", "10000"],
] as const;

export const INSTALL_RUST = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh";

/** The command that installs a package here. `elsewhere` has its name where a package manager has another. */
export function installCommand(name: string, elsewhere: Partial<Record<Manager, string>> = {}): string {
  const manager = (Object.keys(MANAGERS) as Manager[]).find(findProgram);
  if (manager === undefined) return `install the package "${name}" with your package manager`;
  const command = `${MANAGERS[manager]} ${elsewhere[manager] ?? name}`;
  return manager === "brew" ? command : asRoot(command);
}

export function linkerCommand(): string {
  if (process.platform === "darwin") return "xcode-select --install";
  return installCommand("gcc", { "apt-get": "gcc libc6-dev", apk: "gcc musl-dev" });
}

export function sandboxCommand(): string {
  if (process.platform !== "linux") return `${installCommand("podman")} && podman machine init && podman machine start`;
  if (findProgram("bwrap") === undefined) return installCommand("bubblewrap");
  for (const [name, blocking, allowing] of NAMESPACE_SETTINGS) {
    if (readProc(`/proc/sys/${name.replace(".", "/")}`).trim() !== blocking) continue;
    return asRoot(`sysctl -w ${name}=${allowing}`);
  }
  return installCommand("podman");
}

function asRoot(command: string): string {
  return process.getuid?.() === 0 ? command : `sudo ${command}`;
}
