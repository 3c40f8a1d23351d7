import { existsSync } from "node:fs";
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
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["user.max_user_namespaces", "0", "10000"],
] as const;

/** Ubuntu's own profile. It lets bubblewrap make namespaces, and gives what runs in them no capabilities. */
const APPARMOR_PROFILE = "bwrap-userns-restrict";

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

export function sandboxCommand(setting = kernelSetting, exists: (path: string) => boolean = existsSync): string {
  if (process.platform !== "linux") return `${installCommand("podman")} && podman machine init && podman machine start`;
  const profile = `/etc/apparmor.d/${APPARMOR_PROFILE}`;
  // Ubuntu 24.04 restricts namespaces and leaves the profile out. Later releases come with it.
  if (setting("kernel.apparmor_restrict_unprivileged_userns") === "1" && !exists(profile)) {
    return [
      installCommand("bubblewrap apparmor-profiles"),
      asRoot(`install -m 644 /usr/share/apparmor/extra-profiles/${APPARMOR_PROFILE} ${profile}`),
      asRoot(`apparmor_parser -r ${profile}`),
    ].join(" && ");
  }
  if (findProgram("bwrap") === undefined) return installCommand("bubblewrap");
  for (const [name, blocking, allowing] of NAMESPACE_SETTINGS) {
    if (setting(name) === blocking) return asRoot(`sysctl -w ${name}=${allowing}`);
  }
  return installCommand("podman");
}

function kernelSetting(name: string): string {
  return readProc(`/proc/sys/${name.replace(".", "/")}`).trim();
}

function asRoot(command: string): string {
  return process.getuid?.() === 0 ? command : `sudo ${command}`;
}
