import { readdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { cachePath } from "../../base/paths.ts";
import { silentReporter } from "../../base/reporter.ts";
import { kernelCounts } from "../../sandbox/health/kernel-counts.ts";
import { installedToolchain } from "../../sandbox/toolchain.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { manifestOf, sourceOf } from "../../testing/sandboxes.ts";
import { describeMounting, smallDisk } from "../../testing/small-disk.ts";
import { anonymisedTask } from "./anonymise/anonymised-task.ts";
import { openSandboxFactory } from "./sandbox-factory.ts";

// A test must not really exhaust the machine's memory or processes.
vi.mock("../../sandbox/health/kernel-counts.ts", { spy: true });
afterEach(() => void vi.unstubAllEnvs());

const PATIENTLY = { timeout: 120_000, interval: 10 };
const PLAIN = sourceOf({ "Cargo.toml": manifestOf("plain"), "src/lib.rs": "" });
const withDependency = (lib = "pub use base::ONE;") =>
  sourceOf(
    { "Cargo.toml": manifestOf("user", '[dependencies]\nbase = { path = "../../deps/base" }'), "src/lib.rs": lib },
    { "samples/deps/base/Cargo.toml": manifestOf("base"), "samples/deps/base/src/lib.rs": "pub const ONE: u8 = 1;" },
  );

async function factoryIn(cache = temporaryFolder()) {
  vi.stubEnv("XDG_CACHE_HOME", cache);
  const warnings = [];
  const unbuildable = [];
  const reporter = { ...silentReporter, warn: (text) => warnings.push(text) };
  const sandboxes = await openSandboxFactory({ sandbox: "bubblewrap", reporter });
  onTestFinished(() => sandboxes.close());
  async function open(source = PLAIN, options = {}) {
    const onUnbuildable = (cause) => unbuildable.push(cause);
    const sandbox = await sandboxes.open(anonymisedTask(source), { onUnbuildable, ...options });
    return { sandbox, run: (command) => sandbox.run(command, { timeoutMs: 300_000 }) };
  }
  return { sandboxes, open, warnings, unbuildable };
}

const inCache = (pattern) =>
  readdirSync(cachePath(), { recursive: true })
    .filter((path) => pattern.test(path))
    .map((path) => cachePath(path));

function remove(pattern) {
  const paths = inCache(pattern);
  expect(paths).not.toEqual([]);
  for (const path of paths) rmSync(path, { recursive: true, force: true });
}

/** Starts `command`, which goes on once `release` is called. */
async function held(run, command) {
  const result = run(`mkdir held; while [ -e held ]; do sleep 0.01; done; ${command}`);
  result.catch(() => {});
  const [gate] = await vi.waitUntil(
    () => inCache(/workspace\/held$/).length > 0 && inCache(/workspace\/held$/),
    PATIENTLY,
  );
  return { result, release: () => rmSync(gate, { recursive: true }) };
}

describeMounting("a full disk", import.meta.filename, () => {
  test.each([
    ["fill", "the disk is full"],
    ["fillInodes", "the disk is out of inodes"],
  ])("fails the attempt for good, and new sandboxes until there is room: %s", async (fill, cause) => {
    const disk = smallDisk({ inodes: 2000 });
    const { sandboxes, open } = await factoryIn(disk.folder);
    const { sandbox, run } = await open();
    disk[fill]();
    await expect(run("echo {} >results.json 2>/dev/null; true")).rejects.toThrow(cause);
    await expect(sandboxes.checkReady()).rejects.toThrow("the disk is");
    await expect(open()).rejects.toThrow(/^Cannot .* \[host\].*: the disk is/);
    disk.free();
    await expect(sandbox.checkHealth()).rejects.toThrow(cause);
    await sandboxes.checkReady();
    expect(await (await open()).run("echo {} >results.json")).toMatchObject({ exitCode: 0 });
  });

  test("is noticed if it comes and goes within one silent command", async () => {
    const disk = smallDisk();
    const { run } = await (await factoryIn(disk.folder)).open();
    const { result, release } = await held(run, "true");
    disk.fill();
    await sleep(500);
    disk.free();
    release();
    await expect(result).rejects.toThrow("the disk is full");
  });

  test("costs nothing if it comes and goes while the model thinks", async () => {
    const disk = smallDisk();
    const { sandbox, run } = await (await factoryIn(disk.folder)).open();
    await run("echo {} >results.json");
    disk.fill();
    await sandbox.checkHealth();
    expect(await sandbox.readFile("results.json")).toEqual({ kind: "text", text: "{}\n" });
  });

  test("is the agent's own doing if it fills the disk, or only says so", async () => {
    const { open } = await factoryIn(smallDisk().folder);
    const { sandbox, run } = await open();
    expect((await run("cat /dev/zero >/tmp/big; rm /tmp/big")).output).toContain("No space left on device");
    expect((await run("cat /dev/zero >/tmp/big")).output).toContain("No space left on device");
    await run("truncate -s -16M /tmp/big");
    const other = await open();
    expect((await other.run("echo 'No space left on device'; echo >/dev/full")).exitCode).toBe(1);
    await Promise.all([sandbox.checkHealth(), other.sandbox.checkHealth()]);
  });

  test("is never taken for a sample that does not build", async () => {
    const disk = smallDisk();
    const { open, warnings, unbuildable } = await factoryIn(disk.folder);
    const script = `fn main() {
      let file = std::env::var("OUT_DIR").unwrap() + "/table";
      let written = std::fs::write(&file, vec![1; 40 << 20]);
      std::fs::remove_file(file).unwrap();
      written.unwrap();
    }`;
    const source = sourceOf({ "Cargo.toml": manifestOf("big"), "src/lib.rs": "", "build.rs": script });
    disk.fill();
    truncateSync(join(disk.folder, "ballast/bytes"), statSync(join(disk.folder, "ballast/bytes")).size - 24 * 2 ** 20);
    await expect(open(source, { checksFirst: true })).rejects.toThrow(/the disk is full|No space left/);
    disk.free();
    await open(source, { checksFirst: true });
    expect([warnings, unbuildable]).toEqual([[], []]);
  });
});

describe("what is removed from the cache", () => {
  test.each([
    ["all of it", /^[^/]+$/, "cargo check"],
    ["the programs", /^programs$/, "ls"],
    ["one program", /^programs\/.*\/sed$/, "sed -n p src/lib.rs"],
    ["the scratch folder", /^scratch$/, "ls"],
    ["the old files of a workspace", /^scratch\/.*(witness|lib\.rs)$/, "cat src/lib.rs"],
    ["the dependencies", /^vendored$/, "cat /deps/dep1/src/lib.rs"],
    ["one file of a dependency", /^vendored\/.*dep1\/src\/lib\.rs$/, "cat /deps/dep1/src/lib.rs"],
  ])("fails the attempt, and is back for the next: %s", async (_, pattern, command) => {
    const { open, warnings, unbuildable } = await factoryIn();
    const { sandbox, run } = await open(withDependency());
    remove(pattern);
    await expect(run(command)).rejects.toThrow("Another program removed");
    const next = await open(withDependency());
    expect(await next.run(command)).toMatchObject({ exitCode: 0 });
    await next.sandbox.checkHealth();
    await expect(sandbox.checkHealth()).rejects.toThrow("Another program removed");
    expect([warnings, unbuildable]).toEqual([[], []]);
  });

  test("between attempts is mended without a fault", async () => {
    const { sandboxes, open, unbuildable } = await factoryIn();
    await (await open(withDependency(), { checksFirst: true })).sandbox.close();
    for (const pattern of [/\.rmeta$/, /^vendored\/.*dep1\/src\/lib\.rs$/, /^[^/]+$/]) {
      remove(pattern);
      const source = withDependency(`pub use base::ONE; // ${pattern}`);
      const attempts = await Promise.all([open(source, { checksFirst: true }), open(source, { checksFirst: true })]);
      const { exitCode, output } = await attempts[0].run("cargo check");
      expect([exitCode, output]).toEqual([0, expect.not.stringContaining("dep1")]);
      for (const { sandbox } of attempts) await sandbox.checkHealth().then(sandbox.close);
    }
    rmSync(cachePath(), { recursive: true });
    await sandboxes.checkReady();
    expect([inCache(/^programs\/.*\/bash$/).length, unbuildable]).toEqual([1, []]);
  });
});

describe("a kill", () => {
  test("from outside, as when an engine restarts, is a fault", async () => {
    const { sandbox, run } = await (await factoryIn()).open();
    const { result } = await held(run, "true");
    const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
    const ours = children.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(cachePath()));
    expect(ours).toHaveLength(1);
    process.kill(Number(ours[0]), "SIGKILL");
    await expect(result).rejects.toThrow("ended from outside (SIGKILL)");
    await expect(sandbox.checkHealth()).rejects.toThrow("ended from outside");
  });

  test.each([
    ["oomKills", "kill -KILL $$", "ran out of memory"],
    ["refusedForks", "echo 'bash: fork: Resource temporarily unavailable'", "limit on processes"],
  ])("is the machine's only if the kernel counted it: %s", async (count, command, cause) => {
    const { run } = await (await factoryIn()).open();
    const counts = kernelCounts();
    vi.mocked(kernelCounts).mockImplementation(() => counts);
    onTestFinished(() => void vi.mocked(kernelCounts).mockReset());
    expect((await run(command)).ending).toBe("exited");
    let struck = 0;
    vi.mocked(kernelCounts).mockImplementation(() => ({ ...counts, [count]: ++struck }));
    expect((await run("false")).exitCode).toBe(1);
    await expect(run(command)).rejects.toThrow(cause);
  });
});

test("nothing that an agent does to its own sandbox is a fault", async () => {
  const { sandbox, run } = await (await factoryIn()).open(withDependency());
  for (const command of [
    "echo 'error: No space left on device (os error 28)'; echo Killed; exit 137",
    "kill -KILL $PPID",
    "kill -KILL -1 1; kill 1; kill -HUP 1",
    "cat /deps/none",
    "rm -rf /workspace /tmp ~ /deps /usr/bin; mv /workspace /tmp/gone",
    "chmod 0 /workspace /tmp ~; kill -KILL $PPID",
    "true",
  ]) {
    await run(command);
    await sandbox.checkHealth();
  }
  expect((await sandbox.readFile("results.json")).kind).not.toBe("text");
});

test("a sample that does not build is told to the caller by the time of the health check", async () => {
  const { open, unbuildable } = await factoryIn();
  const good = await open(withDependency());
  await good.run("echo broken >src/lib.rs; cargo check");
  await good.sandbox.checkHealth();
  expect(unbuildable).toEqual([]);
  const bad = await open(withDependency("pub const TWO: u8 = true;"));
  await bad.run("cargo check");
  await bad.sandbox.checkHealth();
  expect(unbuildable).toEqual([expect.stringContaining("mismatched types")]);
});

test("nothing that an agent prints names the user's machine or account", async () => {
  const home = join(temporaryFolder(), "home", "ada of löw");
  const { sysroot } = await installedToolchain();
  vi.stubEnv("HOME", home);
  const { sandbox, run } = await (await factoryIn(join(home, ".cache"))).open(withDependency());
  const commands = [
    "cat /proc/self/mountinfo",
    "cat /proc/self/mountinfo | cut -c 1-70",
    "awk '{ print $4 }' /proc/1/mountinfo",
    "cd /proc; cat 1/{cmdline,environ,maps,cgroup,mounts,mountstats} cmdline version sys/kernel/hostname",
    "df -a; mount; hostname; uname -a; id; env; cat /etc/passwd /etc/hosts; ls -l /proc/1/fd/ /proc/1/root/",
    "cp /proc/self/mountinfo results.json; grep workspace results.json | cut -d ' ' -f 4",
    ...[0, 9, 18, 27, 36].map(
      (shift) => `yes "$(grep workspace results.json | cut -d ' ' -f 4)" | head -c ${30_000 + shift}`,
    ),
  ];
  const printed = [];
  for (const command of commands) printed.push((await run(command)).output.replace(/\n[^\n]*$/, ""));
  printed.push((await sandbox.readFile("results.json")).text);
  expect(printed[0]).toContain("[host] /workspace");
  const ownHost = ["localhost", "sandbox"].includes(hostname()) ? [] : [` ${hostname()} `];
  const ownToolchain = sysroot.startsWith("/usr") ? [] : [sysroot];
  for (const name of ["ada\\040", "löw", "mizan-test", ".cache/", ...ownHost, ...ownToolchain]) {
    expect(printed.join("\n")).not.toContain(name);
  }
});
