import { posix } from "node:path";
import { tableOf } from "../../../cargo/manifest.ts";
import { identifierOf } from "./manifest-tables.ts";
import { type AnonymisedNames, type NamedPackage, renamedFeatures } from "./names.ts";

/** No rule matches or makes a line break. */
type Rule = readonly [pattern: RegExp, replacement: string];

/** Comments may be changed freely. A string is behaviour, so only what surely names a package is changed there. */
interface TextRules {
  readonly comment: readonly Rule[];
  readonly string: readonly Rule[];
  /** For files that are not Rust. */
  readonly data: readonly Rule[];
}

/** The names that datasets give their samples, as in `sample-10007-file` and `vuln-0007`. */
const SAMPLE_ID =
  /(?<![A-Za-z\d])(?:sample[-_]\d{5}(?:[-_](?:function|file|crate))?|vuln[-_]\d{4})(?![A-Za-z\d]|\.rs)/g;

/** Such a name can hardly mean anything but its package: `case-007` or `lib-sys-17`, and not `utf-8`. */
const ID_LIKE = /^[a-z].*([-_].+[-_]\d|[-_]0\d)/i;

export function applyRules(text: string, rules: readonly Rule[]): string {
  return rules.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}

/** For text in a file of `owner`, whose code knows local crates by the keys of `crates`. */
export function textRules(
  names: AnonymisedNames,
  owner: NamedPackage,
  crates: ReadonlyMap<string, string>,
  isModule: (name: string) => boolean,
): TextRules {
  const renamed = [...names.packages.values()].filter(({ isOverride }) => !isOverride);
  const [crate = owner] = renamed;
  const spellings = [
    ...renamed.flatMap(({ oldName, oldLibraryName, name }) => [oldName, oldLibraryName].map((old) => ({ old, name }))),
    ...crate.folder.split("/").flatMap((old) => (ID_LIKE.test(old) ? [{ old, name: crate.name }] : [])),
  ].sort((a, b) => b.old.length - a.old.length);
  // Not before an extension: files are not renamed, so a text that names one must stay.
  const ids = spellings
    .filter(({ old }) => ID_LIKE.test(old))
    .map(({ old, name }): Rule => [wordPattern(old, String.raw`(?!\.\w)`), name]);
  // In a doctest, a method, macro or module may be spelled the same.
  const mentions = spellings
    .filter(({ old }) => /[-_]/.test(old) && !isModule(identifierOf(old)))
    .map(({ old, name }): Rule => [wordPattern(old, "(?![(!])", String.raw`(?<!\.|\w::)`), name]);
  const paths = (olds: readonly (readonly [string, string])[]) => olds.flatMap(([old, name]) => pathRules(old, name));
  const exact = [...folderRules(names), ...renamed.flatMap(releaseRules)];
  const data: Rule[] = [...ids, [SAMPLE_ID, crate.name]];
  return {
    comment: [...exact, ...paths([...crates]), ...mentions, ...data],
    string: [
      ...exact,
      ...variableRules(names, owner),
      ...paths([...crates].filter(([old]) => !isModule(old))),
      ...data,
    ],
    data,
  };
}

/** Either separator matches either. */
function spelling(name: string): string {
  return name.replace(/[^\w-]/g, "\\$&").replace(/[-_]/g, "[-_]");
}

function wordPattern(name: string, after = "", before = ""): RegExp {
  return new RegExp(String.raw`${before}(?<![\w-])${spelling(name)}(?![\w]|-\w)${after}`, "g");
}

/** Code inside text, as in a doctest. */
function pathRules(old: string, name: string): Rule[] {
  return [
    [new RegExp(String.raw`(?<![\w.$]|[\w>]::)${spelling(old)}(?=::(?!<))`, "g"), name],
    [
      new RegExp(
        String.raw`\b(extern[ \t]+crate|use)([ \t]+)${spelling(old)}(?=[ \t]*;|[ \t]+as[ \t]+\w+[ \t]*;)`,
        "g",
      ),
      `$1$2${name}`,
    ],
  ];
}

/** A name with its version, as in `docs.rs/name/1.2.3` or `name = "1.2.3"`. */
function releaseRules({ oldName, oldVersion, name, version }: NamedPackage): Rule[] {
  const pattern = String.raw`(?<![\w-])${spelling(oldName)}([-/@ ]v?| ?= ?\\?")${spelling(oldVersion)}(?!\.?\d)`;
  return [[new RegExp(pattern, "g"), `${name}$1${version}`]];
}

/** Relative paths into a folder that has moved. Above `/` is `/`, so `../../deps/` still leads to `/deps`. */
function folderRules({ trees }: AnonymisedNames): Rule[] {
  return [...trees].slice(1).map(([old, place]) => {
    const pattern = String.raw`(?<=\.\./(?:deps/)?)${spelling(posix.basename(old))}(?=[/"])`;
    return [new RegExp(pattern, "g"), posix.basename(place)];
  });
}

/** The variables that cargo names after packages. */
function variableRules(names: AnonymisedNames, owner: NamedPackage): Rule[] {
  const upper = (name: string): string => identifierOf(name).toUpperCase();
  const links = [...names.packages.values()].flatMap(({ manifest, name, isOverride }): Rule[] => {
    const old = tableOf(manifest.package).links;
    if (typeof old !== "string" || isOverride) return [];
    return [[new RegExp(String.raw`\bDEP_${spelling(upper(old))}_`, "g"), `DEP_${upper(name)}_`]];
  });
  const features = [...renamedFeatures(names, owner)].map(
    ([old, name]): Rule => [wordPattern(`CARGO_FEATURE_${upper(old)}`), `CARGO_FEATURE_${upper(name)}`],
  );
  return [...links, ...features, [wordPattern(`CARGO_BIN_EXE_${owner.oldName}`), `CARGO_BIN_EXE_${owner.name}`]];
}
