import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";
import { findProgram } from "../base/process.ts";
import { temporaryFolder } from "./folders.ts";

/** A Valkey or Redis server on loopback, with persistence on, that is killed when the test ends. */
export async function startQueueServer({ password } = {}) {
  const program = findProgram("valkey-server") ?? findProgram("redis-server");
  if (program === undefined) throw new Error("This test needs valkey-server or redis-server.");
  const [port, folder] = [await freePort(), temporaryFolder()];
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--dir", folder, "--appendonly", "yes", "--save", ""];
  if (password) args.push("--requirepass", password);
  let child;
  const server = {
    url: `redis://${password ? `:${password}@` : ""}127.0.0.1:${port}`,
    start() {
      child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
      return new Promise((resolve, reject) => {
        let log = "";
        child.stdout.on("data", (chunk) => {
          log += chunk;
          if (log.includes("Ready to accept connections")) resolve();
        });
        child.on("exit", () => reject(new Error(`The queue server ended:\n${log}`)));
      });
    },
    kill: () => killed(child),
  };
  onTestFinished(server.kill);
  await server.start();
  return server;
}

/** Sends SIGKILL to a child of ours, and waits for its end. */
export async function killed(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
