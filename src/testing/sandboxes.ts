import { existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { findProgram } from "../base/process.ts";
import { SANDBOX_KINDS } from "../sandbox/backends/choose-backend.ts";
import { temporaryFolder } from "./folders.ts";

const TESTED = (process.env.MIZAN_TEST_SANDBOXES ?? "bubblewrap").split(",");

/** Runs `suite(kind)` for each back end that MIZAN_TEST_SANDBOXES names. One that does not start then fails. */
export function describeBackends(suite) {
  const unknown = TESTED.filter((kind) => !SANDBOX_KINDS.includes(kind));
  if (unknown.length > 0) throw new Error(`MIZAN_TEST_SANDBOXES names no back end: ${unknown}`);
  for (const kind of SANDBOX_KINDS) {
    const skipped = !TESTED.includes(kind);
    if (skipped)
      process.stderr.write(`NOT TESTED: the ${kind} sandbox. Set MIZAN_TEST_SANDBOXES=${kind} to test it.\n`);
    describe.skipIf(skipped)(kind, () => suite(kind));
  }
}

/** A folder for the PATH that has only these programs. */
export function pathWith(...programs) {
  const folder = temporaryFolder();
  for (const name of programs)
    symlinkSync(existsSync(name) ? name : findProgram(name), join(folder, name.replace(/.*\//, "")));
  return folder;
}

/** A port on the host's loopback that counts who reaches it. */
export async function loopbackListener() {
  const listener = { port: 0, connections: 0 };
  const server = createServer((socket) => {
    listener.connections++;
    socket.destroy();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  listener.port = server.address().port;
  return listener;
}

/** A `SampleSource` from texts by path. */
export function sourceOf(files, support = {}, crateFolder = "samples/vuln-0007/sample-00007-file") {
  const entries = (texts) => Object.entries(texts).map(([path, text]) => ({ path, content: Buffer.from(text) }));
  return { crateFolder, files: entries(files), support: entries(support) };
}

export function manifestOf(name, rest = "", version = "0.3.1") {
  return `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n${rest}\n`;
}
