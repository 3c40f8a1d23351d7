import { posix } from "node:path";

/** "blank" keeps the path and hides the text. */
type Showing = "show" | "blank" | "drop";

const NOTES =
  /^(read_?me|change_?log|changes|history|news|release[-_]?notes|releases?|security|advisor(y|ies)|notes?|todo|bugs?|authors|contribut\w+|licen[cs]e|copying|copyright|notice)([-_][\w-]+)?(\.(md|markdown|rst|adoc|org|txt|tpl|html))?$/i;
export const PROSE = /\.(md|markdown|rst|adoc|org)$/i;
const BACKUP = /(\.(orig|bak|backup|old|rej|patch|diff|swp)|~)$/i;
const NEVER_NEEDED =
  /(^|\/)(\.(git|hg|svn|mizan)\b|Cargo\.(toml|lock)|rust-toolchain(\.toml)?$|mizan\w*\.json$)|^target\//;
const COMPUTED_INCLUDE = /\binclude(_str|_bytes)?!\s*[([{]\s*[^\s"r]/;

export const BLANK_TEXT = "No documentation is included.\n";

/**
 * Judges the files of one package, by their path inside it. What is written about a crate is where its history is told,
 * so only what the build may read is shown. `code` is the text of its Rust files.
 */
export function fileJudge(code: readonly string[], hasBuildScript: boolean): (path: string) => Showing {
  const isNamed = (name: string): boolean =>
    code.some((text) => text.includes(`"${name}"`) || text.includes(`/${name}"`));
  const readsUnnamedFiles = hasBuildScript || code.some((text) => COMPUTED_INCLUDE.test(text));
  return (path) => {
    const name = posix.basename(path);
    const isHidden = path.split("/").some((part) => part.startsWith("."));
    if (NEVER_NEEDED.test(path)) return "drop";
    if (name.endsWith(".rs") && !isHidden) return "show";
    if (isNamed(name)) return NOTES.test(name) ? "blank" : "show";
    if (isHidden || NOTES.test(name) || BACKUP.test(name)) return "drop";
    // As in `include_str!(concat!("../docs/", $name, ".md"))`.
    if (PROSE.test(name)) return readsUnnamedFiles && isNamed(posix.extname(name)) ? "blank" : "drop";
    // Tests read whole folders of data without naming each file.
    return readsUnnamedFiles || path !== name ? "show" : "drop";
  };
}
