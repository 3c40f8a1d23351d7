import { randomBytes } from "node:crypto";
import { WorkError } from "../base/errors.ts";
import type { Trigger } from "../dataset/triggers/triggers.ts";
import { DEPENDENCIES, WORKSPACE } from "../sandbox/backends/backend.ts";
import { MIB } from "../sandbox/limits.ts";
import type { CommandResult } from "../sandbox/sandbox.ts";
import { type Dependencies, LINK_TARGET } from "./dependencies.ts";
import type { Outcome } from "./outcome.ts";
import { judge, lastLines, PASSED_A_LIMIT, withFunctionNames } from "./reports.ts";
import { type CheckerProfile, type CheckerSandbox, commandLine, FIND_VALGRIND, TOOLS } from "./sandbox-profile.ts";
import { SUBJECT, type SubjectCrate } from "./subject-crate.ts";

/** All that decides what a program shows on a crate. */
export interface Program extends Pick<Trigger, "text" | "checker" | "features" | "flags" | "edition"> {
  /** Given as `--cfg level="…"`. */
  readonly level?: string;
  /** An untrusted program may use neither `unsafe` nor unstable features. */
  readonly isTrusted: boolean;
  /** The crate's renamed items that the text may still call by their original names. */
  readonly renames?: readonly (readonly [now: string, original: string])[];
}

export const PROGRAM_FILE = "program.rs";

const CPU_SECONDS = 30;
const RUN_TIMEOUT_MS = 120_000;
const COMPILE_TIMEOUT_MS = 300_000;
/** AddressSanitizer reserves terabytes, so only the memory in use can be limited. */
const RUN_LIMITS = { limitsReservations: false, diskBytes: 256 * MIB, fileBytes: 64 * MIB, shownBytes: 4096 };

const ASAN_OPTIONS = "detect_leaks=0:detect_stack_use_after_return=1:symbolize=0:allocator_may_return_null=1";
const VALGRIND =
  "valgrind --xml=yes --xml-fd=8 --leak-check=no --show-leak-kinds=none --read-inline-info=no --vgdb=no --max-stackframe=1073741824";

/** A debug assertion or an overflow check would hide a fault behind a panic, which a release build does not have. */
const BASE_FLAGS = [
  "-Cdebug-assertions=off",
  "-Coverflow-checks=off",
  "-Cdebuginfo=0",
  "-Ccodegen-units=1",
  "-Zub-checks=yes",
  // Otherwise generic code that a dependency has compiled already, without any check, is linked in place of our own copy.
  "-Zshare-generics=no",
];
/** The first stable compiler with `-Zhint-mostly-unused`. */
const LAZY_CODEGEN_MINOR = 90;

/** The compiler found an error in the sample's own code. */
export class BrokenSample extends WorkError {}

/** Gives a function that builds and runs a program. The crate is built once for all that need the same flags. */
export function withBuilder<T>(
  profile: CheckerProfile,
  crate: SubjectCrate,
  dependencies: Dependencies,
  use: (run: (program: Program, cpuSeconds?: number) => Promise<Outcome>) => Promise<T>,
): Promise<T> {
  return profile.inSandbox({ workspace: crate.files, dependencies: dependencies.folder }, (box) => {
    const builder = new Builder(profile, box, dependencies);
    return use((program, cpuSeconds = CPU_SECONDS) => builder.run(program, cpuSeconds));
  });
}

/** As `withBuilder`, with a function that only type-checks. It gives the errors, and each use of a deprecated item. */
export function withDiagnoser<T>(
  profile: CheckerProfile,
  crate: SubjectCrate,
  dependencies: Dependencies,
  use: (diagnose: (program: Program) => Promise<Diagnostic[]>) => Promise<T>,
): Promise<T> {
  return profile.inSandbox({ workspace: crate.files, dependencies: dependencies.folder }, (box) => {
    const builder = new Builder(profile, box, dependencies);
    return use((program) => builder.diagnose(program));
  });
}

class Builder {
  /** The file of each build of the crate, by its flags. */
  readonly #libraries = new Map<string, Promise<string>>();

  constructor(
    private readonly profile: CheckerProfile,
    private readonly box: CheckerSandbox,
    private readonly dependencies: Dependencies,
  ) {}

  async run(program: Program, cpuSeconds: number): Promise<Outcome> {
    const { checker } = program;
    const library = await this.#library(program);
    await this.#write(program);
    let built = await this.#compile(program, library, checker === "asan" ? "sizes" : "plain");
    // A program has one allocator, and the crate may bring its own.
    if (checker === "asan" && built.output.includes("#[global_allocator]")) {
      built = await this.#compile(program, library, "asan");
    }
    if (built.exitCode !== 0) return rejection(built);
    if (checker === "compile") return { kind: "fault", checker, fault: "accepted", report: "The program compiles." };
    const outcome = await this.#execute(program, cpuSeconds);
    if (outcome.kind !== "fault" || program.isTrusted) return outcome;
    const { output: symbols } = await this.box.run("nm -Cn program");
    return { ...outcome, report: withFunctionNames(outcome.report, symbols) };
  }

  async diagnose(original: Program): Promise<Diagnostic[]> {
    const program = { ...original, checker: "compile" } as const;
    const library = await this.#library(program);
    await this.#write(program);
    const built = await this.#compile(program, library, "plain", ["--force-warn=deprecated"]);
    const outcome = built.exitCode === 0 ? undefined : rejection(built);
    if (outcome?.kind === "unchecked") throw new WorkError(outcome.cause);
    return diagnosticsIn(built);
  }

  async #write(program: Program): Promise<void> {
    // From inside, since the sandbox's own account must be able to read the file.
    const text = commandLine([program.text.replaceAll("\0", "\\0")]);
    const { exitCode, output } = await this.box.run(`printf %s ${text} >${PROGRAM_FILE}`);
    // The program before it would be run in its place.
    if (exitCode !== 0) throw new WorkError(`the program cannot be written: ${lastLines(output)}`);
  }

  #library({ checker, flags }: Program): Promise<string> {
    const kind = { asan: "asan", "ub-checks": "plain", valgrind: "plain", compile: "metadata" }[checker];
    const keyOf = (build: string): string => JSON.stringify([build, flags]);
    // Any build of the crate can tell whether a program compiles.
    const known = checker === "compile" ? [kind, "plain", "asan"] : [kind];
    const library = known.map((build) => this.#libraries.get(keyOf(build))).find(Boolean);
    if (library !== undefined) return library;
    const building = this.#buildLibrary(`${WORKSPACE}/build-${this.#libraries.size}`, checker, flags);
    this.#libraries.set(keyOf(kind), building);
    return building;
  }

  async #buildLibrary(folder: string, checker: Program["checker"], flags: readonly string[]): Promise<string> {
    const { cwd, variables, crateArguments, linkArguments } = this.dependencies;
    const isRecent = Number(/ 1\.(\d+)/.exec(this.profile.rustc)?.[1]) >= LAZY_CODEGEN_MINOR;
    const rustc = [
      ...["env", ...variables, "RUSTC_BOOTSTRAP=1", "rustc", ...crateArguments, ...linkArguments],
      ...[`--crate-name=${SUBJECT}`, "--crate-type=rlib", `--out-dir=${folder}`, "--cap-lints=allow"],
      ...["--error-format=json", ...flagsFor(checker, flags)],
      // Only the functions that a program calls are then turned into machine code.
      ...(isRecent ? ["-Zhint-mostly-unused"] : []),
    ];
    const built = await this.box.run(`${LINK_TARGET} && cd ${commandLine([cwd])} && ${commandLine(rustc)}`);
    if (built.exitCode === 0) return `${folder}/lib${SUBJECT}.${checker === "compile" ? "rmeta" : "rlib"}`;
    const message = `the sample does not build: ${errorsIn(built)[0]?.message ?? lastLines(built.output)}`;
    throw rejection(built).kind === "rejected" ? new BrokenSample(message) : new WorkError(message);
  }

  #compile(program: Program, library: string, guard: string, more: readonly string[] = []): Promise<CommandResult> {
    const { checker, flags, edition, level, isTrusted } = program;
    const rustc = [
      ...["rustc", PROGRAM_FILE, "--crate-name=program", `--edition=${edition}`, ...more],
      // As a library it needs no runtime, which a crate without `std` may lack.
      `--crate-type=${checker === "compile" ? "lib" : "bin"}`,
      ...["--error-format=json", ...flagsFor(checker, flags), "-Cstrip=debuginfo", "-Zallow-features="],
      ...[`--extern=${SUBJECT}=${library}`, ...this.dependencies.linkArguments],
      ...(level === undefined ? [] : [`--cfg=level=${JSON.stringify(level)}`]),
      ...(isTrusted ? ["-Awarnings"] : ["-Funsafe_code"]),
      ...(checker === "compile"
        ? []
        : ["-Zunstable-options", `--extern=force,noprelude:mizan_guard=${TOOLS}/${guard}/libmizan_guard.rlib`]),
    ];
    return this.box.run(`rm -f program; RUSTC_BOOTSTRAP=1 ${commandLine(rustc)}`, COMPILE_TIMEOUT_MS);
  }

  /** In a sandbox of its own, which sees the build read-only: no program can change what a later one is built from. */
  #execute({ checker, isTrusted }: Program, cpuSeconds: number): Promise<Outcome> {
    const key = randomBytes(16).toString("hex");
    const plan = { workspace: [{ path: "key", content: key }], dependencies: this.box.workspace, limits: RUN_LIMITS };
    const supervised = `${TOOLS}/supervise ${cpuSeconds} ${checker === "valgrind" ? VALGRIND : ""} ${DEPENDENCIES}/program`;
    return this.profile.inSandbox(plan, async (box) => {
      const ran = await box.run(`${FIND_VALGRIND} ASAN_OPTIONS=${ASAN_OPTIONS} ${supervised}`, RUN_TIMEOUT_MS);
      if (ran.ending !== "exited") return PASSED_A_LIMIT;
      const result = await box.readFile("result");
      const [signature, ending = "", ...channel] = result.kind === "text" ? result.text.split("\n") : [];
      if (signature !== key) {
        // The supervisor takes the key just before it starts the program, which may then spoil the result.
        const ending =
          (await box.readFile("key")).kind === "missing" && result.kind !== "missing" ? "other" : undefined;
        return { kind: "unchecked", cause: `${checker} gave no result: ${lastLines(ran.output)}`, ending };
      }
      return judge({ ending, channel: channel.join("\n"), output: ran.output }, checker, isTrusted);
    });
  }
}

/** Later flags outrank earlier ones. */
function flagsFor(checker: Program["checker"], flags: readonly string[]): string[] {
  const own = { asan: ["-Zsanitizer=address"], compile: ["--emit=metadata"], "ub-checks": [], valgrind: [] }[checker];
  return [...BASE_FLAGS, ...own, ...flags];
}

export type DiagnosticSpan = Readonly<{
  file_name: string;
  byte_start: number;
  byte_end: number;
  is_primary: boolean;
  /** Leads to the call of the macro that wrote this code. */
  expansion: Readonly<{ span: DiagnosticSpan }> | null;
}>;

export type Diagnostic = Readonly<{
  level?: string;
  message: string;
  rendered: string;
  code: Readonly<{ code: string }> | null;
  spans: readonly DiagnosticSpan[];
}>;

function errorsIn(built: CommandResult): Diagnostic[] {
  return diagnosticsIn(built).filter(({ level }) => level === "error");
}

function diagnosticsIn({ output }: CommandResult): Diagnostic[] {
  return output.split("\n").flatMap((line) => {
    try {
      const diagnostic = JSON.parse(line) as Diagnostic;
      return diagnostic.level === undefined ? [] : [diagnostic];
    } catch {
      return [];
    }
  });
}

const NO_MAIN = "E0601";

/** Only an error at a place in the code rejects the program. Others are the linker's or the machine's. */
function rejection(built: CommandResult): Outcome {
  if (built.ending !== "exited") return PASSED_A_LIMIT;
  const all = errorsIn(built);
  const errors = all.filter(({ spans, code }) => spans.length > 0 || code?.code === NO_MAIN);
  if (built.exitCode !== 1 || errors.length === 0) {
    const cause = lastLines(all[0]?.rendered ?? built.output) || built.ending;
    // With any other code than 1, the compiler has crashed on the program.
    const ending = built.exitCode === 1 ? undefined : "limit";
    return { kind: "unchecked", cause: `the program cannot be built: ${cause}`, ending };
  }
  const codes = [...new Set(errors.map(({ code }) => code?.code ?? ""))];
  return {
    kind: "rejected",
    codes,
    message: errors
      .map(({ rendered }) => rendered)
      .join("")
      .slice(0, 4000)
      .trim(),
  };
}
