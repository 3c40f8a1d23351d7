import fc from "fast-check";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { manifestOf, sourceOf } from "../../../testing/sandboxes.ts";
import { anonymisedTask } from "./anonymised-task.ts";

const textsOf = (entries) =>
  Object.fromEntries(entries.map(({ path, content }) => [path, Buffer.from(content).toString()]));
const shown = (...source) => textsOf(anonymisedTask(sourceOf(...source)).files);
const REGISTRY = 'source = "registry+https://github.com/rust-lang/crates.io-index"';

function twin(id, version, dependency, extraFiles) {
  const [name, library] = [`sample-${id}-file`, dependency.replaceAll("-", "_")];
  const files = {
    "Cargo.toml": manifestOf(
      name,
      `description = "${id}" # in ${version}
      [features]\nfast = ["${dependency}/fast"]
      [dependencies]\nitoa = "1"\n${dependency} = { path = "../../deps/${dependency}", version = "${version}" }`,
      version,
    ),
    "src/lib.rs": `#![doc(html_root_url = "https://docs.rs/${name}/${version}")]
      /// \`\`\`\n/// sample_${id}_file::f();\n/// \`\`\`\npub fn f() { ${library}::g() } // see ${name}`,
    "tests/a.rs": `use sample_${id}_file::f;`,
    ...extraFiles,
  };
  const support = {
    "Cargo.toml": `[workspace]\nresolver = "2"\nmembers = ["samples/*/*"]\n[profile.dev.package.other-${id}]\nopt-level = 1`,
    "Cargo.lock": `version = 4
      [[package]]\nname = "itoa"\nversion = "1.0.1"\n${REGISTRY}
      [[package]]\nname = "other-${id}"\nversion = "1.0.0"
      [[package]]\nname = "${dependency}"\nversion = "${version}"
      [[package]]\nname = "${name}"\nversion = "${version}"\ndependencies = ["${dependency}", "itoa"]`,
    [`samples/deps/${dependency}/Cargo.toml`]: manifestOf(
      dependency,
      `links = "${dependency}"\n[features]\nfast = []`,
      version,
    ),
    [`samples/deps/${dependency}/src/lib.rs`]: "pub fn g() {}",
    [`samples/deps/${dependency}/README.md`]: version,
  };
  return anonymisedTask(sourceOf(files, support, `samples/vuln-0007/${name}`));
}

test("twins with the same code look the same", () => {
  const vulnerable = twin("00007", "0.6.9", "a-sys-17", { "README.md": "CVE-2020-1234", "src/lib.rs.orig": "old" });
  const fixed = twin("10007", "0.6.10", "z-sys-18", { "CHANGELOG.md": "Fixed.", ".cargo_vcs_info.json": "{}" });
  expect(vulnerable).toEqual(fixed);
  expect(Object.keys(textsOf(fixed.files))).toEqual(["Cargo.lock", "Cargo.toml", "src/lib.rs", "tests/a.rs"]);
  expect(Object.keys(textsOf(fixed.dependencyFiles))).toEqual(["dep1/Cargo.toml", "dep1/src/lib.rs"]);
  expect(parse(textsOf(fixed.files)["Cargo.lock"]).package).toMatchObject([
    { name: "dep1" },
    { name: "itoa", version: "1.0.1" },
    { name: "subject", dependencies: ["dep1", "itoa"] },
  ]);
});

describe("source", () => {
  const rewritten = (name, text, path = "src/lib.rs") => shown({ "Cargo.toml": manifestOf(name), [path]: text })[path];

  test("a crate that is named after a plain word keeps the word", () => {
    const text = (name) => `//! Counts bytes. See [${name}::Buf].\nfn f(bytes: &str) { bytes.bytes(); g("bytes") }`;
    expect(rewritten("bytes", text("bytes"))).toBe(text("subject"));
  });

  test("a name that is also a term stays in strings, and in what a doctest calls", () => {
    const text = (name) =>
      `/// Use ${name}: \`${name}::decode(s.utf_8(), std::utf_8::X)\`\nconst CHARSET: &str = "utf-8";`;
    expect(rewritten("utf-8", text("utf_8"))).toBe(text("subject"));
  });

  test("a folder with a plain name is not taken for an id", () => {
    const files = { "Cargo.toml": manifestOf("own"), "src/lib.rs": "/// `let v1 = 42;` from case-007" };
    expect(shown(files, {}, "samples/42/v1/case-007")["src/lib.rs"]).toBe("/// `let v1 = 42;` from subject");
  });

  test("a module with the crate's name keeps it", () => {
    const files = { "src/lib.rs": "mod ring; mod a;", "src/a.rs": "use ring::R;", "tests/t.rs": "use ring::ring::R;" };
    expect(shown({ "Cargo.toml": manifestOf("ring"), ...files })).toMatchObject({
      ...files,
      "tests/t.rs": "use subject::ring::R;",
    });
  });

  test("the neutral name gives way to a module that has it", () => {
    expect(rewritten("own", "mod subject {}\nuse own::f;", "src/main.rs")).toBe(
      "mod subject {}\nuse subject_crate::f;",
    );
  });

  test("the alias stays that a registry's macro crate of the same family writes paths into", () => {
    const library = (dependency) =>
      shown({
        "Cargo.toml": manifestOf("ring", `[dependencies]\n${dependency} = "1"`),
        "src/lib.rs": "extern crate self as ring;\nuse ring::R as S;",
      })["src/lib.rs"];
    const alias = "#[allow(unused_extern_crates)] extern crate self as";
    expect(library("ring-derive")).toBe(`${alias} subject; ${alias} ring;\nuse subject::R as S;`);
    expect(library("itoa")).toBe("extern crate self as subject;\nuse subject::R as S;");
  });

  test("advisory ids and the ids of other samples go", () => {
    const text = "// Fixes cve-2021-25900 (RUSTSEC-2021-0003), as in vuln-0042/sample-10042-crate\nfn f() {}";
    expect(rewritten("own", text)).toBe("// Fixes  (), as in subject/subject\nfn f() {}");
  });

  test("every line stays where it was, and lines without a name stay as they were", () => {
    const pieces = [
      "own_1",
      "own-1",
      "::",
      "use ",
      "extern crate",
      " ",
      "\n",
      "\r\n",
      "//",
      "/*",
      "*/",
      '"',
      ";",
      "é🦀",
    ];
    const text = fc.array(fc.constantFrom(...pieces, "CVE-2020-1234", "0.3.1"), { maxLength: 40, size: "max" });
    const property = fc.property(text, (parts) => {
      const before = `\ufeff${parts.join("")}`.split("\n");
      const after = rewritten("own-1", before.join("\n"), "tests/t.rs").split("\n");
      expect(after).toHaveLength(before.length);
      for (const [index, line] of before.entries()) if (!/own|CVE/.test(line)) expect(after[index]).toBe(line);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

test("a file is shown only if the build may read it", () => {
  const code = '#![doc = include_str!("../README.md")]\nconst T: &[u8] = include_bytes!("../table.bin");';
  const kept = { "src/lib.rs": code, "src/history.rs": "", "table.bin": "1", "tests/data/a.txt": "2" };
  const dropped = ["answer.json", "docs/bug.md", "src/NOTES", "fix.patch", ".github/ci.rs", "rust-toolchain.toml"];
  const files = { ...kept, ...Object.fromEntries([...dropped, "README.md"].map((path) => [path, "the answer"])) };
  expect(shown({ "Cargo.toml": manifestOf("own"), ...files })).toEqual({
    ...kept,
    "Cargo.toml": expect.any(String),
    "README.md": "No documentation is included.\n",
  });
});

test("included prose is treated as a comment, and no text file keeps an advisory id", () => {
  const files = {
    "Cargo.toml": manifestOf("own"),
    "src/lib.rs": '#![doc = include_str!("lib.md")]',
    "src/lib.md": "Open to RUSTSEC-2020-0007.\n```\nown::f();\n```",
    "native/glue.c": "/* CVE-2020-1234 */ int own;",
  };
  expect(shown(files)).toMatchObject({
    "src/lib.md": "Open to .\n```\nsubject::f();\n```",
    "native/glue.c": "/*  */ int own;",
  });
});

test("prose whose name the code computes is there, and blank", () => {
  const code = '#[doc = include_str!(concat!("../docs/", stringify!(f), ".md"))]\npub fn f() {}';
  const files = { "src/lib.rs": code, "docs/f.md": "the answer", "CHANGELOG.md": "the answer" };
  expect(shown({ "Cargo.toml": manifestOf("own"), ...files })).toEqual({
    "Cargo.toml": expect.any(String),
    "src/lib.rs": code,
    "docs/f.md": "No documentation is included.\n",
  });
});

test("a library that cargo found by its name is still found", () => {
  const files = shown({ "Cargo.toml": manifestOf("own", '[lib]\nname = "old"'), "src/old.rs": "" });
  expect(parse(files["Cargo.toml"]).lib).toEqual({ path: "src/old.rs" });
});

test("a path dependency that the parquet lacks is reported, and still gets a neutral name", () => {
  const manifest = manifestOf("own", '[dependencies]\nlib-17 = { path = "../../deps/lib-17" }');
  const task = anonymisedTask(sourceOf({ "Cargo.toml": manifest, "src/lib.rs": "pub use lib_17 as ffi;" }));
  expect(task.faults).toEqual(["samples/deps/lib-17/Cargo.toml: it is not in the parquet file"]);
  expect(JSON.stringify(textsOf(task.files))).not.toMatch(/lib.17/);
});

test("a manifest that cannot be parsed is reported, and not shown", () => {
  const task = anonymisedTask(sourceOf({ "Cargo.toml": '[package\nname = "sample-00007-file"', "src/lib.rs": "" }));
  expect(task.faults).toEqual([expect.stringContaining("not valid TOML")]);
  expect(parse(textsOf(task.files)["Cargo.toml"]).package).toEqual({ name: "subject", version: "0.1.0" });
});
