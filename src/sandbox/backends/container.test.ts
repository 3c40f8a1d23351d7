import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../limits.ts";
import { ignoresLimits, runArguments } from "./container.ts";

// What an engine makes of these arguments is tested by the suite for all back ends, where an engine runs.
function argumentsFor(changes) {
  const plan = { engine: "docker", name: "n", image: "image", account: { uid: 501, gid: 20 }, mounts: [] };
  return runArguments({ ...plan, limits: DEFAULT_LIMITS, ...changes }, ["bash"]);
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

test("a comma or a quote in a host path cannot add a mount option", () => {
  const mounts = [{ source: '/a,target=/"b', target: "/deps", writable: false }];
  expect(argumentsFor({ mounts })).toContain('--mount=type=bind,"source=/a,target=/""b",target=/deps,readonly');
});

test("an engine that would ignore the limits is noticed", () => {
  const podman = (cgroups, rootless) => `host:\n  cgroupVersion: ${cgroups}\n  security:\n    rootless: ${rootless}\n`;
  const infos = [podman("v1", true), podman("v1", false), podman("v2", true), "WARNING: No memory limit support\n"];
  expect(infos.map(ignoresLimits)).toEqual([true, false, false, true]);
});
