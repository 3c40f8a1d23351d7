import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../testing/folders.ts";
import { describeBackends, loopbackListener } from "../testing/sandboxes.ts";
import { chooseBackend } from "./backends/choose-backend.ts";
import { MIB } from "./limits.ts";
import { openSandbox, workspaceOf } from "./open-sandbox.ts";
import { openScratch } from "./scratch.ts";

const LONG = { timeoutMs: 300_000 };
const PATIENTLY = { timeout: 120_000, interval: 50 };
/** Counts the `sleep` processes in the sandbox. */
const SLEEPERS = "grep -l '^sleep$' /proc/[0-9]*/comm | wc -l";

describeBackends((kind) => {
  let scratch;
  let backend;
  const warnings = [];

  beforeAll(async () => {
    vi.stubEnv("MIZAN_TEST_KEY", "host-secret");
    scratch = await openScratch();
    ({ backend } = await chooseBackend(kind, scratch, {
      reporter: { info() {}, warn: (text) => warnings.push(text) },
    }));
  });
  afterAll(() => scratch.close());

  async function open(plan = {}) {
    const folder = scratch.newPath();
    const sandbox = await openSandbox(backend, { folder, workspace: [], ...plan });
    onTestFinished(() => sandbox.close());
    const run = (command, options) => sandbox.run(command, { ...LONG, ...options });
    return { sandbox, folder, run, output: async (command) => (await run(command)).output.trim() };
  }

  test("a workspace that another program removed is a fault of the machine, not a missing answer", async () => {
    const { sandbox, folder, run } = await open();
    await run("rm -rf /workspace");
    expect(await sandbox.readFile("results.json")).toEqual({ kind: "missing" });
    rmSync(folder, { recursive: true });
    await expect(sandbox.readFile("results.json")).rejects.toThrow("Another program removed the workspace");
  });

  describe("commands", () => {
    test("give their exit code, and both streams in order", async () => {
      const { run } = await open();
      const result = await run("echo é; echo two >/dev/stderr; cat; printf three; exit 7");
      expect(result).toEqual({ ending: "exited", exitCode: 7, output: "é\ntwo\nthree" });
    });

    test("start afresh in the workspace, and share only files", async () => {
      const { output } = await open({ workspace: [{ path: "src/a.txt", content: "given" }] });
      await output("echo 1 >>src/a.txt; echo 2 >/tmp/b; echo 3 >~/c; export LEFT=over; cd /tmp");
      expect(await output('cat src/a.txt /tmp/b ~/c; pwd; echo "[$LEFT]"')).toBe("given1\n2\n3\n/workspace\n[]");
    });

    test("may hold any text, of any length", async () => {
      const { run, output } = await open();
      expect(await output("\n  echo '\\n é $x'\n\n")).toBe("\\n é $x");
      expect(await output(`wc -c <<'END'\n${"é".repeat(150_000)}\nEND`)).toBe("300001");
      expect(await run("")).toMatchObject({ exitCode: 0, output: "" });
      expect(await run("--version")).toMatchObject({ exitCode: 127 });
      expect(await run("echo 'open")).toMatchObject({ exitCode: 2 });
      expect(await run("echo \0")).toMatchObject({ exitCode: 2, output: expect.stringContaining("NUL") });
    });

    test("that are given together run in turn", async () => {
      const { output } = await open();
      expect(await Promise.all([output("sleep 0.1; echo a | tee f"), output("cat f; echo b")])).toEqual(["a", "a\nb"]);
    });

    test("can compile, link and run tests and doctests", async () => {
      const { run } = await open();
      const library = "/// ```\n/// assert_eq!(c::two(), 2);\n/// ```\npub fn two() -> u8 { 2 }";
      const result = await run(
        `cargo new -q --lib --vcs none c && cd c && echo '${library}' >src/lib.rs && cargo test`,
      );
      expect(result).toMatchObject({ exitCode: 0, output: expect.stringContaining("1 passed") });
    });
  });

  describe("surroundings", () => {
    test("have no analyser and no rustup", async () => {
      const { run, output } = await open();
      const analysers =
        "cargo-clippy clippy-driver cargo-miri miri rustup rust-analyzer valgrind gdb lldb clang cppcheck";
      expect(await output(`command -v ${analysers} rustc`)).toBe("/usr/local/cargo/bin/rustc");
      expect(await output("find /usr/lib /usr/libexec -maxdepth 3 -name 'memcheck*' 2>/dev/null")).toBe("");
      expect((await run("cargo clippy")).output).toContain("no such command");
    });

    test("have no host file, variable, process or network", async () => {
      const { run, output } = await open();
      const canary = join(temporaryFolder({ canary: "host-secret" }), "canary");
      const listener = await loopbackListener();
      expect(await output(`cat ${canary} ${import.meta.filename}`)).toMatch(/No such file.*\n.*No such file/);
      expect(await output("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline")).not.toMatch(/host-secret|vitest/);
      expect((await run(`echo >/dev/tcp/127.0.0.1/${listener.port}`)).output).toContain("Connection refused");
      expect(listener.connections).toBe(0);
    });

    test("have their own account and host name, and none of the host's", async () => {
      const { output } = await open();
      expect(
        await output("id -un; id -gn; hostname; cut -d: -f1 /etc/passwd; cat /etc/hosts /etc/resolv.conf 2>&-"),
      ).toBe("agent\nagent\nsandbox\nagent\nnobody\n127.0.0.1 localhost sandbox\n::1 localhost");
    });

    test("have no privilege, and are writable only where meant", async () => {
      const { output, folder } = await open({ dependencies: temporaryFolder() });
      expect(await output("id -u")).not.toBe("0");
      expect(await output("grep -E 'CapEff|NoNewPrivs' /proc/self/status")).toMatch(/CapEff:\s0+\nNoNewPrivs:\s1/);
      const places = "/ /etc /usr/bin /usr/lib /usr/local/cargo/bin /deps /proc/sys/kernel /workspace /tmp /dev/shm";
      expect(await output(`for at in ${places}; do touch $at/new 2>/dev/null && echo $at; done`)).toBe(
        "/workspace\n/tmp\n/dev/shm",
      );
      expect(statSync(join(workspaceOf(folder), "new")).uid).not.toBe(0);
      expect(warnings).toEqual([]);
    });

    test("show a folder read-only at any path, and leave nothing of it behind", async () => {
      const targets = ['/opt/a,b "c"', "/tmp/deep/down/tool"];
      const source = temporaryFolder({ file: "seen" });
      const { sandbox, output, folder } = await open({ shown: targets.map((target) => ({ source, target })) });
      for (const target of targets) {
        expect(await output(`cd '${target}' && cat file && ! (echo >file) 2>/dev/null && echo +`)).toBe("seen+");
      }
      await sandbox.close();
      expect(existsSync(folder)).toBe(false);
    });

    test("hold nothing of another sandbox", async () => {
      const [first, second] = await Promise.all([open(), open()]);
      await first.run("touch mine /tmp/mine ~/mine /dev/shm/mine");
      expect(await second.output("find /workspace /tmp ~ /dev/shm -name mine")).toBe("");
    });
  });

  describe("containment", () => {
    test("a timeout does not spare the children", async () => {
      const [short, long] = await Promise.all([open(), open()]);
      const timedOut = await short.run("(sleep 3; touch late) & sleep 20", { timeoutMs: 1000 });
      expect(timedOut).toMatchObject({ ending: "timed-out", exitCode: null });
      await long.run("(sleep 3; touch late) & sleep 20 & wait -n");
      expect([await short.output("ls"), await long.output("ls")]).toEqual(["", "late"]);
    });

    test("background children end with their command, however they detach", async () => {
      const { output } = await open();
      const detach = "sleep 600 & setsid sleep 600 & (trap '' TERM HUP; nohup sleep 600 &>/dev/null &)";
      expect(await output(`${detach}; until [ $(${SLEEPERS}) = 3 ]; do :; done; echo started`)).toBe("started");
      expect(await output(SLEEPERS)).toBe("0");
    });

    test("a signal ends the command, and rejects with its reason", async () => {
      const { run, output, folder } = await open();
      const controller = new AbortController();
      const running = run("touch started; sleep 600", { signal: controller.signal });
      await vi.waitUntil(() => existsSync(join(workspaceOf(folder), "started")), PATIENTLY);
      controller.abort(new Error("enough"));
      await expect(running).rejects.toThrow("enough");
      expect(await output(SLEEPERS)).toBe("0");
    });

    test("endless output is ended, and the cut is shown", async () => {
      const { run, output } = await open();
      const result = await run("yes 🦀é");
      expect(result).toMatchObject({
        ending: "output-limit",
        output: expect.stringContaining("bytes of output left out"),
      });
      expect(Buffer.byteLength(result.output)).toBeLessThan(17_000);
      expect(result.output.slice(0, -4)).not.toContain("\ufffd");
      expect(await output("echo next")).toBe("next");
    });

    test("a loop that forks stops at the limit", async () => {
      const loop = [
        "use std::process::Command;",
        'fn main() { print!("{}", (0..60).filter(|_| Command::new("sleep").arg("600").spawn().is_ok()).count()); }',
      ].join("\n");
      const builder = await open({ workspace: [{ path: "loop.rs", content: loop }] });
      await builder.run("rustc loop.rs");
      const content = readFileSync(join(workspaceOf(builder.folder), "loop"));
      const limited = await open({
        workspace: [{ path: "loop", content, executable: true }],
        limits: { processes: 20 },
      });
      expect(await builder.output("./loop")).toBe("60");
      expect(Number(await limited.output("./loop"))).toSatisfy((started) => started > 5 && started < 20);
      expect(await limited.output(SLEEPERS)).toBe("0");
    });

    test("a memory hog is ended, in one process or spread over several", async () => {
      const { run, output } = await open({ limits: { memoryBytes: 64 * MIB } });
      expect(await run("dd if=/dev/zero of=/dev/null bs=30M count=1")).toMatchObject({ exitCode: 0 });
      expect(await run("dd if=/dev/zero of=/dev/null bs=100M count=1")).toMatchObject({ exitCode: 1 });
      // A container engine kills one process; we end the whole command.
      const spread = "for n in 1 2 3 4; do { dd if=/dev/zero bs=30M count=1 || kill 0; } | sleep 600 & done; wait";
      const result = await run(spread);
      expect(result.ending === "killed" ? result.output : `exit ${result.exitCode}`).toMatch(
        /64 MiB of memory|exit 1\d\d/,
      );
      expect(await output("echo next")).toBe("next");
    });

    test("a long-running program outlives the command of its that takes too much memory", async () => {
      const { run } = await open({ limits: { memoryBytes: 64 * MIB } });
      const hogs = "for n in 1 2 3; do { dd if=/dev/zero bs=30M count=1 || touch ended; } | sleep 600 & done";
      const result = await run(`${hogs}; until [ -e ended ]; do sleep 0.1; done`, { innerOutput: () => "" });
      expect(result).toMatchObject({ ending: "exited", exitCode: 0 });
    });

    test("a huge file stops at the limit", async () => {
      const { run, output } = await open({ limits: { fileBytes: MIB } });
      expect((await run("ulimit -f unlimited; head -c 3M /dev/zero >big")).exitCode).not.toBe(0);
      expect(await output("stat -c %s big")).toBe(String(MIB));
    });

    test("many files end the command that writes them, and can then be removed", async () => {
      const { run } = await open({ limits: { diskBytes: 2 * MIB } });
      const result = await run("for n in $(seq 200); do head -c 1M /dev/zero >part$n; sleep 0.1; done");
      expect(result).toMatchObject({ ending: "killed", output: expect.stringContaining("more than 2 MiB") });
      expect(await run("rm part*; sleep 0.5")).toMatchObject({ exitCode: 0 });
    });

    test.each([
      ["its parent", "kill -KILL $PPID", "killed"],
      ["every process", "kill -KILL -1 1", "killed"],
      ["its process group", "kill 0", "exited"],
      ["the runner's work", "kill -STOP $PPID; sleep 600", "timed-out"],
    ])("a command that stops %s ends only itself", async (_, command, ending) => {
      const { run, output } = await open();
      await run("echo kept >file");
      expect((await run(command, ending === "timed-out" ? { timeoutMs: 500 } : {})).ending).toBe(ending);
      expect(await output(`cat file; ${SLEEPERS}`)).toBe("kept\n0");
    });

    test("the sandbox ends when we are killed, and has none of our open files", async () => {
      const folder = scratch.newPath();
      const script = `
        const at = (file) => import(new URL(file, ${JSON.stringify(import.meta.url)}));
        const scratch = await (await at("./scratch.ts")).openScratch();
        const { backend } = await (await at("./backends/choose-backend.ts")).chooseBackend("${kind}", scratch);
        await scratch.close();
        const sandbox = await (await at("./open-sandbox.ts")).openSandbox(backend, { folder: "${folder}", workspace: [] });
        await sandbox.run("ls -l /proc/[0-9]*/fd >open; setsid --wait sh -c 'for n in $(seq 2000); do echo >>beats; sleep .05; done'", { timeoutMs: 1e6 });`;
      const canary = openSync(join(temporaryFolder({ canary: "" }), "canary"));
      const stdio = ["ignore", "ignore", "inherit", ...Array(40).fill("ignore"), canary];
      const harness = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], { stdio });
      onTestFinished(() => void harness.kill("SIGKILL"));
      closeSync(canary);
      const beats = () => statSync(join(workspaceOf(folder), "beats"), { throwIfNoEntry: false })?.size;
      await vi.waitUntil(beats, PATIENTLY);
      harness.kill("SIGKILL");
      await once(harness, "exit");
      await vi.waitUntil(async () => beats() === (await sleep(1000).then(beats)), PATIENTLY);
      expect(beats()).toBeLessThan(2000);
      expect(readFileSync(join(workspaceOf(folder), "open"), "utf8")).not.toContain("canary");
    });

    test("closing ends a running command, and removes even what was locked away", async () => {
      const { sandbox, run, folder } = await open();
      await run(
        "mkdir -p a/b; touch a/b/c; chmod 0 a/b a; for n in $(seq 30); do mkdir $(printf %0200d 0); cd 0*; done",
      );
      const running = run("touch /workspace/started; sleep 600");
      await vi.waitUntil(() => existsSync(join(workspaceOf(folder), "started")), PATIENTLY);
      await sandbox.close();
      expect((await running).exitCode).not.toBe(0);
      expect(existsSync(folder)).toBe(false);
      await expect(run("true")).rejects.toThrow("closed");
    });
  });

  test("an answer is read only if it is an ordinary, small text file", async () => {
    const { sandbox, run } = await open();
    const canary = join(temporaryFolder({ canary: "host-secret" }), "canary");
    await run(`printf '\\357\\273\\277{é}' >text; ln -s ${canary} link; mkfifo pipe; mkdir folder
      truncate -s 500M huge; printf '\\377' >binary; ln -s /tmp away`);
    const read = (name) => sandbox.readFile(name);
    expect(await read("text")).toEqual({ kind: "text", text: "\ufeff{é}" });
    expect(await read("absent")).toEqual({ kind: "missing" });
    const reasons = { link: "link", pipe: "ordinary", folder: "ordinary", huge: "limit", binary: "UTF-8" };
    for (const [name, reason] of Object.entries(reasons)) {
      expect(await read(name)).toEqual({ kind: "refused", reason: expect.stringContaining(reason) });
    }
    await expect(read("away/file")).rejects.toThrow("directly in the workspace");
  });
});
