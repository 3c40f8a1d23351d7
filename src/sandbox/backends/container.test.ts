import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../limits.ts";
import { runArguments, showsCaps } from "./container.ts";

// What an engine makes of these arguments is tested by the suite for all back ends, where an engine runs.
function argumentsFor(changes) {
  const plan = { engine: "docker", name: "n", image: "image", account: { uid: 501, gid: 20 }, mounts: [] };
  return runArguments({ ...plan, caps: DEFAULT_LIMITS, ...changes }, ["bash"]);
}

test("a container runs as the user who owns its files, and never as root", () => {
  expect(argumentsFor({})).toContain("--user=501:20");
  expect(argumentsFor({ account: { uid: 0, gid: 0 } })).toContain("--user=65534:65534");
});

test("only rootless Podman is asked to keep the user's id", () => {
  expect(argumentsFor({ engine: "podman" })).toContain("--userns=keep-id");
  expect(argumentsFor({ engine: "podman", account: { uid: 0, gid: 0 } })).not.toContain("--userns=keep-id");
  expect(argumentsFor({})).not.toContain("--userns=keep-id");
});

test("a comma or a quote in a path cannot add a mount option", () => {
  const mounts = [{ source: '/a,target=/"b', target: "/c,d", writable: false }];
  expect(argumentsFor({ mounts })).toContain('--mount=type=bind,"source=/a,target=/""b","target=/c,d",readonly');
});

test("an engine is trusted with the totals only if a container shows both caps", () => {
  const printed = ["4294967296\n512\n", "max\n512\n", "4294967296\nmax\n", "9223372036854771712\n5120\n", ""];
  expect(printed.map((text) => showsCaps(text, DEFAULT_LIMITS))).toEqual([true, false, false, false, false]);
});
