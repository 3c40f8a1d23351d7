import { entryOf } from "../base/collections.ts";
import type { Checker } from "../dataset/triggers/triggers.ts";
import type { Outcome } from "./outcome.ts";

/** What assets/checkers/supervise.rs saw. The program can choose its ending, but cannot write to the channel. */
export interface Observation {
  /** "exit 101" or "signal 6". */
  readonly ending: string;
  readonly channel: string;
  /** What the program printed. It never counts as a fault. */
  readonly output: string;
}

type Fault = Extract<Outcome, { kind: "fault" }>;
type Unchecked = Extract<Outcome, { kind: "unchecked" }>;

export const STACK_OVERFLOW = { kind: "clean", detail: "overflows its stack" } as const;
export const PASSED_A_LIMIT: Unchecked = {
  kind: "unchecked",
  cause: "the program passed a limit on time, memory or output",
  ending: "limit",
};

const MAX_REPORT_LENGTH = 8000;

/** The reports of AddressSanitizer that count. Leaks, stack overflows and huge allocations are safe Rust. */
const ASAN_FAULTS = [
  /^(heap-use-after-free|stack-use-after-(?:return|scope)|negative-size-param|unknown-crash|SEGV)\b/,
  /^((?:heap|stack|global|dynamic-stack)-buffer-(?:over|under)flow|\w+-param-overlap)\b/,
  /^attempting (double-free|free)\b/,
];
const ASAN_NAMES: Readonly<Record<string, string>> = { SEGV: "wild-access", free: "invalid-free" };

const VALGRIND_FAULTS: Readonly<Record<string, string>> = {
  InvalidRead: "invalid-read",
  InvalidWrite: "invalid-write",
  InvalidFree: "invalid-free",
  InvalidJump: "invalid-jump",
  Overlap: "overlapping-copy",
  UninitCondition: "uninitialised-value",
  UninitValue: "uninitialised-value",
  SyscallParam: "invalid-system-call",
};

/** What the compiler calls when a check that it inserted fails. */
const INSERTED_CHECKS: Readonly<Record<string, string>> = {
  "core::panicking::panic_misaligned_pointer_dereference": "misaligned-dereference",
  "core::panicking::panic_null_pointer_dereference": "null-dereference",
  "core::panicking::panic_invalid_enum_construction": "invalid-enum",
};
const NO_UNWIND = /^core::panicking::panic_nounwind(_fmt)?(::runtime)?$/;

const STANDARD_CHECK = /::precondition_check$|^core::mem::/;
/** Safe code gets there too, as by a panic while unwinding. Any other caller has a check inlined into it. */
const RUNTIME = /^<*(core|alloc|std|__rustc)::|^__r|^(<unknown>)?$/;

const CRASHES: Readonly<Record<string, string>> = { 4: "SIGILL", 5: "SIGTRAP", 7: "SIGBUS", 11: "SIGSEGV" };
/** SIGKILL, SIGTERM and SIGXFSZ. */
const STOPPED = /^signal (9|15|25)$/;
const OUT_OF_CPU_TIME = "signal 24";
/** No machine grants more, so such a refusal says nothing of this one. guard.rs has the same bound. */
const PLAUSIBLE_BYTES = 2 ** 38;

/** An untrusted program is held to the reports that no safe program can cause. */
export function judge(seen: Observation, checker: Checker, isTrusted: boolean): Outcome {
  const { ending, channel, output } = seen;
  const sent = (topic: string): string | undefined => channel.split(`\0${topic}\n`)[1]?.split("\0", 1)[0]?.trim();
  const unchecked = (cause: string, how?: Unchecked["ending"]): Unchecked => ({
    kind: "unchecked",
    cause,
    ending: how,
  });
  if (sent("started") === undefined) return unchecked(`${checker} does not start: ${lastLines(output) || ending}`);

  const [asan, size] = [sent("asan"), sent("size")];
  if (asan !== undefined && overflowsStack(asan, isTrusted ? undefined : (sent("stack") ?? ""))) return STACK_OVERFLOW;
  const fault =
    (checker === "valgrind" ? valgrindFault(channel, isTrusted) : undefined) ??
    asanFault(asan ?? "") ??
    (size === undefined ? undefined : faultOf("asan", "wrong-size-free", size)) ??
    preconditionFault(sent("aborted") ?? "");
  if (fault !== undefined) return fault;

  if (STOPPED.test(ending)) return PASSED_A_LIMIT;
  if (ending === OUT_OF_CPU_TIME) return { ...PASSED_A_LIMIT, repeats: true };
  if (sent("no-memory") !== undefined || lacksResources(seen))
    return unchecked("the machine refused the program memory or a thread", "limit");
  if (isTrusted && sent("no-process") !== undefined)
    return unchecked("the program starts another process, which no checker allows", "other");
  if (asan !== undefined)
    return unchecked(`asan stopped the program for no listed fault: ${asanHeading(asan)}`, "other");
  // The standard library's words. A program gains nothing by printing them.
  if (ending.startsWith("signal") && output.includes("has overflowed its stack")) return STACK_OVERFLOW;
  const crash = CRASHES[ending.replace("signal ", "")];
  if (crash !== undefined)
    return {
      ...unchecked(`the program ended with ${crash}, but ${checker} reported no fault`, "crash"),
      repeats: true,
    };
  if (checker === "valgrind" && !channel.includes("<state>FINISHED</state>")) {
    return unchecked(`valgrind did not finish: ${lastLines(output) || ending}`, "other");
  }
  const words: Readonly<Record<string, string>> = {
    "exit 0": "runs clean",
    "exit 101": "panics",
    "signal 6": "aborts",
  };
  return { kind: "clean", detail: words[ending] ?? `ends with ${ending}` };
}

/** By the standard library's words. A program that prints them only forgoes its verdict. */
function lacksResources({ ending, output }: Observation): boolean {
  const bytes = Number(/^memory allocation of (\d+) bytes failed/m.exec(output)?.[1]);
  return ending !== "exit 0" && (bytes < PLAUSIBLE_BYTES || /^failed to spawn thread: /m.test(output));
}

function faultOf(checker: Checker, fault: string, report: string): Fault {
  return { kind: "fault", checker, fault, report: report.slice(0, MAX_REPORT_LENGTH) };
}

/** Later lines hold the names of threads, which the program chose. */
function asanHeading(report: string): string {
  return /ERROR: AddressSanitizer: (.*)/.exec(report)?.[1] ?? "";
}

/**
 * Under AddressSanitizer rustc leaves out stack probes, so a large frame of safe code can leap past the end of its
 * stack and cause any report. `bounds` are those of the thread's stack. A trusted program may run on one of its own.
 */
function overflowsStack(report: string, bounds: string | undefined): boolean {
  const heading = asanHeading(report);
  if (heading.startsWith("stack-overflow")) return true;
  const pointer = / sp (0x[0-9a-f]+)/.exec(heading)?.[1];
  if (pointer === undefined || bounds === undefined) return false;
  const [start = 0, end = 0] = bounds.split(" ").map(Number);
  return !(start <= Number(pointer) && Number(pointer) <= end);
}

function asanFault(report: string): Fault | undefined {
  const heading = asanHeading(report);
  const kind = ASAN_FAULTS.map((pattern) => pattern.exec(heading)?.[1]).find(Boolean);
  if (kind === undefined) return undefined;
  const text = report.slice(report.indexOf("ERROR: ")).replace(/\nShadow bytes around[\s\S]*/, "");
  return faultOf("asan", ASAN_NAMES[kind] ?? kind, text.replace(/ \(BuildId: \w+\)/g, ""));
}

/** Safe code cannot call the functions that panic without unwinding, so their caller shows why they were called. */
function preconditionFault(stack: string): Fault | undefined {
  const frames = [...stack.matchAll(/^ *\d+: (.*)$/gm)].map(([, name = ""]) => name);
  const start = frames.findIndex((name) => NO_UNWIND.test(name));
  const callers = start < 0 ? [] : frames.slice(start).filter((name) => !NO_UNWIND.test(name));
  const [caller = ""] = callers;
  const isCheck = STANDARD_CHECK.test(caller) || !RUNTIME.test(caller);
  const fault = entryOf(INSERTED_CHECKS, caller) ?? (isCheck ? "violated-precondition" : undefined);
  if (fault === undefined) return undefined;
  const lines = callers.map((name) => `    in ${name}`);
  return faultOf("ub-checks", fault, ["An unsafe precondition is violated", ...lines].join("\n"));
}

function valgrindFault(xml: string, isTrusted: boolean): Fault | undefined {
  const found = [...xml.matchAll(/<error>[\s\S]*?<\/error>/g)].flatMap(([error]) => {
    const kind = /<kind>(\w+)<\/kind>/.exec(error)?.[1] ?? "";
    const text = [...error.matchAll(/<(what|auxwhat|fn)>(.*?)<\/\1>/g)]
      .map(([, tag, words = ""]) => (tag === "fn" ? "    in " : "") + unescaped(words))
      .join("\n");
    const fault = VALGRIND_FAULTS[kind];
    return fault !== undefined && isRealError(kind, text, isTrusted) ? [{ fault, text }] : [];
  });
  return found[0] && faultOf("valgrind", found[0].fault, found.map(({ text }) => text).join("\n\n"));
}

function isRealError(kind: string, text: string, isTrusted: boolean): boolean {
  const isNearBlock = /^Address \w+ is .* block of size/m.test(text);
  // The standard library probes the kernel with null pointers, and passes structures with padding.
  if (kind === "SyscallParam") return text.includes("unaddressable") ? isNearBlock : text.includes(" write(buf) ");
  // A stack that overflows also touches memory that is not there.
  if (kind === "InvalidRead" || kind === "InvalidWrite") return isNearBlock || isTrusted;
  return true;
}

function unescaped(xml: string): string {
  return xml.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

export function lastLines(output: string): string {
  return output.trim().split("\n").slice(-3).join(" ").replace(/\s+/g, " ").slice(0, 500);
}

/** Puts function names on the frames of an AddressSanitizer report. `symbols` is what `nm -Cn` printed. */
export function withFunctionNames(report: string, symbols: string): string {
  const functions = [...symbols.matchAll(/^([0-9a-f]+) [tTwW] (.*?)(?:::h[0-9a-f]{16})?$/gm)];
  return report.replace(/\(\/\S*\/program\+(0x[0-9a-f]+)\)/g, (frame, offset: string) => {
    const name = functions.findLast(([, start]) => Number(`0x${start}`) <= Number(offset))?.[2];
    return name === undefined ? frame : `in ${name}`;
  });
}
