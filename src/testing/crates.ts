import { loadParser, parseSource } from "../rust/syntax/parse.ts";

await loadParser();

const TARGET_KINDS = [
  [/^src\/lib\.rs$/, "lib"],
  [/^src\/(main|bin\/[^/]+)\.rs$/, "bin"],
  [/^tests\/[^/]+\.rs$/, "test"],
  [/^examples\/[^/]+\.rs$/, "example"],
  [/^build\.rs$/, "custom-build"],
];

/** A `Crate` in memory, from the text of `src/lib.rs` or from texts by path. Targets follow cargo's layout. */
export function crateOf(sources, overrides = {}) {
  const texts = typeof sources === "string" ? { "src/lib.rs": sources } : sources;
  const paths = Object.keys(texts).sort();
  const targets = paths.flatMap((root) =>
    TARGET_KINDS.filter(([pattern]) => pattern.test(root)).map(([, kind]) => ({ kind, root })),
  );
  const files = paths.map((path) => parseSource(path, texts[path]));
  return { edition: 2021, lints: {}, libraryName: "example", targets, files, ...overrides };
}
