import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Crate, LintLevel, SourceFile } from "../crate.ts";
import { inclusionsOf, nodeOf, rootsOf } from "../modules.ts";
import { type Attribute, attributesOf, innerAttributesOf } from "./attributes.ts";
import { splitAtCommas } from "./brackets.ts";
import { ancestorsOf } from "./nodes.ts";

const LEVELS: readonly LintLevel[] = ["allow", "warn", "deny", "forbid"];

const GROUPS: Readonly<Record<string, readonly string[]>> = {
  unused: `dead_code path_statements unreachable_code unreachable_patterns unused_assignments unused_attributes
    unused_braces unused_doc_comments unused_imports unused_labels unused_macros unused_must_use unused_mut
    unused_parens unused_unsafe unused_variables`.split(/\s+/),
  nonstandard_style: ["non_camel_case_types", "non_snake_case", "non_upper_case_globals"],
  bad_style: ["non_camel_case_types", "non_snake_case", "non_upper_case_globals"],
  rust_2018_idioms: ["elided_lifetimes_in_paths", "explicit_outlives_requirements", "unused_extern_crates"],
  let_underscore: ["let_underscore_drop"],
};

const ALLOWED_BY_DEFAULT = new Set(
  `elided_lifetimes_in_paths explicit_outlives_requirements let_underscore_drop missing_docs redundant_lifetimes
  single_use_lifetimes trivial_casts trivial_numeric_casts unreachable_pub unsafe_code unused_extern_crates
  unused_lifetimes unused_qualifications unused_results`.split(/\s+/),
);

/** Whether `lint` may be an error at `node` in some configuration, by itself or through `deny(warnings)`. */
export function deniesLint(crate: Crate, file: SourceFile, node: Node, lint: string): boolean {
  const isError = (level: LintLevel) => level === "deny" || level === "forbid";
  const level = lintLevelAt(crate, file, node, lint);
  return isError(level) || (level === "warn" && isError(lintLevelAt(crate, file, node, "warnings")));
}

/** The strictest level that `lint` has at `node` in any configuration or target. */
function lintLevelAt(crate: Crate, file: SourceFile, node: Node, lint: string): LintLevel {
  return scopeOf(crate, lint).levelAt(file, node);
}

const scopesByCrate = memoByObject((_: Crate) => new Map<string, LintScope>());

function scopeOf(crate: Crate, lint: string): LintScope {
  const scopes = scopesByCrate(crate);
  const scope = scopes.get(lint) ?? new LintScope(crate, lint);
  scopes.set(lint, scope);
  return scope;
}

/** The levels of one lint throughout one crate. */
class LintScope {
  readonly #crate: Crate;
  /** The groups that hold the lint, and then the lint. */
  readonly #names: readonly string[];
  readonly #manifestLevel: LintLevel;
  readonly #fileLevels = new Map<SourceFile, LintLevel>();
  readonly #mentioned = new Map<SourceFile, boolean>();

  constructor(crate: Crate, lint: string) {
    this.#crate = crate;
    this.#names = [...Object.keys(GROUPS).filter((group) => GROUPS[group]?.includes(lint)), lint];
    const given = Object.entries(crate.lints).filter(([name]) => this.#names.includes(name.replaceAll("-", "_")));
    const byDefault = ALLOWED_BY_DEFAULT.has(lint) ? "allow" : "warn";
    this.#manifestLevel = given.length > 0 ? strictest(given.map(([, level]) => level)) : byDefault;
  }

  levelAt(file: SourceFile, node: Node): LintLevel {
    const level = this.#levelOf(file);
    if (!this.#isMentionedIn(file)) return level;
    const scopes = [node, ...ancestorsOf(node)].reverse().slice(1);
    return this.#apply(
      level,
      scopes.flatMap((scope) => [...attributesOf(file, scope), ...innerAttributesOf(file, scope)]),
    );
  }

  #levelOf(file: SourceFile): LintLevel {
    const known = this.#fileLevels.get(file);
    if (known !== undefined) return known;
    // Files that include each other must not send this round in circles.
    this.#fileLevels.set(file, this.#manifestLevel);
    const level = this.#apply(strictest(this.#inheritedBy(file)), innerAttributesOf(file));
    this.#fileLevels.set(file, level);
    return level;
  }

  #inheritedBy(file: SourceFile): LintLevel[] {
    const roots = rootsOf(this.#crate, file);
    const levels = inclusionsOf(this.#crate, file).map((inclusion) =>
      this.#isMentionedIn(inclusion.file)
        ? this.#apply(this.levelAt(inclusion.file, nodeOf(inclusion)), inclusion.attributes)
        : this.#levelOf(inclusion.file),
    );
    if (roots.length === 0 || roots.includes(file)) return [...levels, this.#manifestLevel];
    return levels.length > 0 ? levels : roots.map((root) => this.#levelOf(root));
  }

  #isMentionedIn(file: SourceFile): boolean {
    const mentioned = this.#mentioned.get(file) ?? file.code.some(({ text }) => this.#names.includes(text));
    this.#mentioned.set(file, mentioned);
    return mentioned;
  }

  #apply(outer: LintLevel, attributes: readonly Attribute[]): LintLevel {
    let level = outer;
    for (const { name, input, conditional } of attributes) {
      const set = name === "expect" ? "allow" : LEVELS.find((known) => known === name);
      if (set === undefined || level === "forbid") continue;
      const named = splitAtCommas(input).some(([only, more]) => !more && this.#names.includes(only?.text ?? ""));
      if (named) level = conditional ? strictest([level, set]) : set;
    }
    return level;
  }
}

function strictest(levels: readonly LintLevel[]): LintLevel {
  return LEVELS.findLast((level) => levels.includes(level)) ?? "allow";
}
