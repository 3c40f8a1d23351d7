import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { silentReporter } from "../../base/reporter.ts";
import { openScratch } from "../../sandbox/scratch.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { manifestOf, sourceOf } from "../../testing/sandboxes.ts";
import { anonymisedTask } from "./anonymise/anonymised-task.ts";
import { Preparations } from "./preparations.ts";

afterEach(() => vi.unstubAllEnvs());

async function fetcher(warn) {
  vi.stubEnv("XDG_CACHE_HOME", temporaryFolder());
  const scratch = await openScratch();
  onTestFinished(() => scratch.close());
  const preparations = new Preparations({ scratch }, { ...silentReporter, warn });
  return (version) => {
    const manifest = manifestOf("sample", `[dependencies]\nitoa = "${version}"`);
    return preparations.dependencies(anonymisedTask(sourceOf({ "Cargo.toml": manifest, "src/lib.rs": "" })));
  };
}

async function breakRegistry() {
  const seen = { requests: 0 };
  const registry = createServer((_, response) => ++seen.requests && response.writeHead(503).end());
  await new Promise((resolve) => registry.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void registry.close());
  const config = `[net]\nretry = 0\n[source.crates-io]\nreplace-with = "down"
    [source.down]\nregistry = "sparse+http://127.0.0.1:${registry.address().port}/"`;
  vi.stubEnv("CARGO_HOME", temporaryFolder({ "config.toml": config }));
  return seen;
}

test("a registry that fails from the start is no fault of the sample, and is asked again", async () => {
  const [fetch, seen] = [await fetcher(vi.fn()), await breakRegistry()];
  await expect(fetch("0.4")).rejects.toMatchObject({ exitCode: 1, message: expect.stringContaining("503") });
  const before = seen.requests;
  await expect(fetch("0.4")).rejects.toThrow("Is the registry reachable?");
  expect(seen.requests).toBeGreaterThan(before);
});

test("an outage of the registry within a run is waited out", async () => {
  const { CARGO_HOME } = process.env;
  const warn = vi.fn(() => vi.stubEnv("CARGO_HOME", CARGO_HOME));
  const fetch = await fetcher(warn);
  await fetch("1");
  await breakRegistry();
  expect((await fetch("1.0.1")).lock).toContain('name = "itoa"');
  expect(warn.mock.calls).toEqual([[expect.stringContaining("Waiting for cargo's registry")]]);
});
