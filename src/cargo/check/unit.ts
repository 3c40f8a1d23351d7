import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";

/** One rustc call that cargo would make for a workspace member: one target, in one configuration. */
export interface Unit {
  /** Cargo's hash, which ends the name of each of its outputs. */
  readonly id: string;
  readonly packageFolder: string;
  readonly crateName: string;
  /** The absolute path of its root file. */
  readonly root: string;
  /** Without the root file, the outputs and the `externs`. */
  readonly args: readonly string[];
  readonly externs: readonly Extern[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly kind: "library" | "proc-macro" | "program" | "test" | "build-script";
}

/** `--extern name=path`. `id` is that of the unit that makes `path`. */
type Extern = Readonly<{ name: string; path: string; id: string }>;

/** Dash drops a variable whose name it could not use itself, such as `CARGO_BIN_EXE_my-tool`. */
const SHELL = existsSync("/bin/bash") ? "/bin/bash --posix" : "/bin/sh";

/**
 * Cargo runs this in place of rustc for workspace members. It notes each call and skips those that only check, which
 * we then make ourselves as often as we need: no timestamps, no lock on the build folder, and any flags.
 */
export const RECORDER = `#!${SHELL}
[ -n "$CARGO_CRATE_NAME" ] || exec "$@"
{ printf '%s\\0' "$#" "$@"; env -0; } > "$MIZAN_CALLS/$$"
case " $* " in *" --emit=dep-info,metadata "*) exit 0 ;; esac
exec "$@"
`;

/** Variables that mean something only while the cargo process that set them runs. */
const PASSING_VARIABLES = /^(MIZAN_CALLS|CARGO_MAKEFLAGS|RUSTC_WORKSPACE_WRAPPER|SHLVL|OLDPWD|_)$/;
const OUTPUT_OPTION = /^--(emit|json|error-format|diagnostic-width)=/;

/** Reads one file that `RECORDER` wrote. Undefined if the call was a build script's own, not cargo's. */
export function parseCall(record: string): Unit | undefined {
  const [count, _rustc, ...fields] = record.split("\0");
  const given = fields.splice(0, Number(count) - 1);
  const variables = fields.map((field) => [field.split("=", 1).join(""), field.slice(field.indexOf("=") + 1)] as const);
  const env = Object.fromEntries(variables.filter(([name]) => name !== "" && !PASSING_VARIABLES.test(name)));
  const { PWD: cwd, CARGO_MANIFEST_DIR: packageFolder, CARGO_CRATE_NAME: crateName } = env;
  const id = valuesOf(given, "-C")
    .find((value) => value.startsWith("extra-filename="))
    ?.replace(/^.*-/, "");
  const metadata = valuesOf(given, "-C")
    .find((value) => value.startsWith("metadata="))
    ?.replace(/^.*=/, "");
  if (cwd === undefined || packageFolder === undefined || crateName === undefined || metadata === undefined) return;

  // Cargo puts the root file straight after the crate's name and edition.
  const rootIndex = given.findIndex((arg, index) => index >= 2 && !arg.startsWith("--edition"));
  const args: string[] = [];
  const externs: Extern[] = [];
  for (let at = 0; at < given.length; at++) {
    const [arg = "", value = ""] = given.slice(at, at + 2);
    const extern = arg === "--extern" ? externOf(value) : undefined;
    if (extern) externs.push(extern);
    if (extern || arg === "--out-dir" || (arg === "-C" && /^(incremental|extra-filename)=/.test(value))) at++;
    else if (at !== rootIndex && !OUTPUT_OPTION.test(arg)) args.push(arg);
  }
  const root = resolve(cwd, given[rootIndex] ?? "");
  return { id: id ?? metadata, packageFolder, crateName, root, args, externs, cwd, env, kind: kindOf(args, crateName) };
}

/** What a build script decides of how a unit compiles. The value of a variable may be a time, and is left out. */
export function settingsOf({ args, env }: Unit): string {
  const variables = Object.keys(env).filter((name) => !name.startsWith("CARGO_"));
  return JSON.stringify([valuesOf(args, "--cfg"), variables.sort()]);
}

/** Each value given to `option`, as in `--cfg value`. */
export function valuesOf(args: readonly string[], option: string): string[] {
  return args.filter((_, index) => args[index - 1] === option);
}

function externOf(value: string): Extern | undefined {
  const [, name, path] = /^([^=]+)=(.*)$/s.exec(value) ?? [];
  if (name === undefined || path === undefined) return undefined;
  return { name, path, id: /-([0-9a-f]+)\.\w+$/.exec(path)?.[1] ?? path };
}

function kindOf(args: readonly string[], crateName: string): Unit["kind"] {
  const types = valuesOf(args, "--crate-type");
  if (types.length === 0 || valuesOf(args, "--cfg").includes("test")) return "test";
  if (types.includes("proc-macro")) return "proc-macro";
  if (!types.includes("bin")) return "library";
  return crateName.startsWith("build_script_") ? "build-script" : "program";
}

/** An integration test at `root` of `library`, which may also import what that library's own test build among `units` does. */
export function programUnit(root: string, library: Unit, units: readonly Unit[]): Unit {
  const features = ({ args }: Unit): string => `${valuesOf(args, "--cfg")}`;
  const tested = units.find(
    (unit) => unit.root === library.root && unit.kind === "test" && features(unit) === features(library),
  );
  const given = (option: string, { args }: Unit) => valuesOf(args, option).flatMap((value) => [option, value]);
  // Each dependency may lie in a folder of its own, and the test build has more of them.
  const kept = [...given("--cfg", library), ...given("-L", library), ...(tested ? given("-L", tested) : [])];
  const edition = library.args.filter((arg) => arg.startsWith("--edition"));
  return {
    ...library,
    id: basename(root, ".rs"),
    crateName: "doctests",
    root,
    kind: "test",
    args: ["--crate-name", "doctests", "--test", ...edition, ...kept],
    externs: [...(tested ?? library).externs, { name: library.crateName, path: "", id: library.id }],
  };
}
