import { spawnSync } from "node:child_process";

/** Each need is met by any one of its `programs`. `packages` overrides `name` for a package manager. */
export const RUN_NEEDS = [
  { name: "bubblewrap", programs: ["bwrap"] },
  { name: "gcc", programs: ["cc"], packages: { "apt-get": "gcc libc6-dev" } },
];
/** A run goes on without these, and leaves the labels that need them unchecked. */
export const CHECKER_NEEDS = [{ name: "valgrind", programs: ["valgrind"] }];
export const TEST_NEEDS = [
  { name: "git", programs: ["git"] },
  ...CHECKER_NEEDS,
  { name: "chromium", programs: ["chromium", "chromium-browser", "google-chrome"] },
  { name: "valkey", programs: ["valkey-server", "redis-server"], packages: { "apt-get": "redis-server" } },
];

const INSTALL_COMMANDS = {
  "apt-get": "apt-get update && apt-get install -y --no-install-recommends",
  dnf: "dnf install -y",
  pacman: "pacman -S --needed --noconfirm",
  zypper: "zypper install -y",
};

const succeeds = (command) => spawnSync("sh", ["-c", command], { stdio: "ignore" }).status === 0;
const hasProgram = (program) => succeeds(`command -v ${program}`);

/** Installs what is missing when we are root. Otherwise throws, with the one command that installs it. */
export function installPrograms(needs) {
  if (!succeeds("cargo --version")) throw new Error("Rust is missing. Install stable Rust from https://rustup.rs.");
  const missing = needs.filter(({ programs }) => !programs.some(hasProgram));
  const rustup = [];
  if (!succeeds("rustfmt --version")) {
    if (hasProgram("rustup")) rustup.push("rustup component add rustfmt");
    else missing.push({ name: "rustfmt" });
  }
  const system = missing.length > 0 ? [systemCommand(missing)] : [];
  if (system.length + rustup.length === 0) return;

  if (process.getuid?.() !== 0) {
    const command = [...system.map((install) => `sudo sh -c '${install}'`), ...rustup].join(" && ");
    throw new Error(`Some programs are missing. Install them, then try again:\n\n  ${command}`);
  }
  const command = [...system, ...rustup].join(" && ");
  console.error(`Installing what is missing: ${command}`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  if (spawnSync("sh", ["-c", command], { env, stdio: ["ignore", 2, 2] }).status !== 0) {
    throw new Error(`This failed: ${command}`);
  }
}

/** As `installPrograms`, but what stays missing is only a warning. */
export function installIfPossible(needs) {
  try {
    installPrograms(needs);
  } catch (error) {
    console.error(`warning: labels that need a missing checker will stay unchecked. ${error.message}\n`);
  }
}

function systemCommand(missing) {
  const manager = Object.keys(INSTALL_COMMANDS).find(hasProgram);
  const names = missing.map(({ name, packages }) => packages?.[manager] ?? name).join(" ");
  if (manager === undefined) throw new Error(`Install these with your package manager, then try again: ${names}`);
  return `${INSTALL_COMMANDS[manager]} ${names}`;
}

/** Where bubblewrap cannot run, a container engine is the sandbox, and `mizan doctor` explains how to get one. */
export function needsOfThisSystem(needs) {
  return process.platform === "linux"
    ? needs
    : needs.filter(({ name }) => name !== "bubblewrap" && name !== "valgrind");
}
