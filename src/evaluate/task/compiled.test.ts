import { expect, test } from "vitest";
import { stageWantedBy } from "./compiled.ts";

test.each([
  ["cat Cargo.toml; grep -rn test src", undefined],
  ["cargo --version && cat tests/build", undefined],
  ["cd /workspace && cargo check 2>&1 | grep test", "check"],
  ["timeout 60 cargo -q run", "build"],
  ["cargo check --all-targets", "test"],
  ["cargo build\nbash -c 'cargo test'", "test"],
])("%j needs the dependencies compiled for %s", (command, stage) => {
  expect(stageWantedBy(command)).toBe(stage);
});
