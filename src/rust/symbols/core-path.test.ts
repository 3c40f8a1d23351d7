import { expect, test } from "vitest";
import { crateOf } from "../../testing/crates.ts";
import { corePath } from "./core-path.ts";

test.each([
  [2021, "", "::core"],
  [2018, "extern crate std as core;", "::core"],
  [2021, "extern crate self as core;", "::std"],
  [2015, "", "::std"],
  [2015, "#![no_std]", "::core"],
  [2015, '#![cfg_attr(not(feature = "std"), no_std)]', "core"],
])("in edition %i with %j the core library is %s", (edition, root, path) => {
  const crate = crateOf({ "src/lib.rs": `${root} mod part;`, "src/part.rs": "" }, { edition });
  expect(corePath(crate, crate.files[1])).toBe(path);
});

test("in 2015 each target has its own path", () => {
  const crate = crateOf({ "src/lib.rs": "#![no_std]", "tests/t.rs": "" }, { edition: 2015 });
  expect(crate.files.map((file) => corePath(crate, file))).toEqual(["::core", "::std"]);
});
