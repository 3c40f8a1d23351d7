import { WorkError } from "../../base/errors.ts";
import type { Unit } from "../../cargo/check/unit.ts";
import type { Texts } from "../../cargo/package-files.ts";
import type { Crate } from "../../rust/crate.ts";
import type { Span } from "../../text/edit.ts";
import type { Site } from "../mutations/mutation.ts";
import type { CompiledCode } from "./compiled-code.ts";

/** All that a chain of mutations knows of cargo and rustc. A unit is one target in one configuration. */
export interface PackageCompiler {
  /** What the manifest says of the package. */
  readonly crate: Omit<Crate, "files">;
  readonly targets: TargetList;
  readonly compiledCode: CompiledCode;
  /** The units that only get a plain check, because a dump of their MIR passed a time or memory limit. */
  readonly unitsWithoutMir: readonly Unit[];
  check(request: CheckRequest): Promise<CheckResult>;
  hasMir(unit: Unit): boolean;
  /** Why the MIR cannot show that `site` is harmless, if it cannot. */
  missingMirFor(site: Site): string | undefined;
  /** Whether `site` edits a file of `unit`, or of a unit that it imports. */
  isAffectedBy(unit: Unit, site: Site): boolean;
}

export interface TargetList {
  /** A time or memory limit that keeps some of the package's code from being checked. */
  readonly overLimit: string | undefined;
  /** Why no site at all may be applied, if that is so. */
  readonly refusal: string | undefined;
  /** The units that must go on compiling, in an order that does not depend on cargo's schedule. */
  units(): Unit[];
  /** The units that often do not build even unmutated: those with more features, and tests that use other crates. */
  doubtful(): Unit[];
  /** Tells "was broken" from "we broke it": gives up those of `failing` that fail unmutated too. True if any did. */
  dropBroken(failing: readonly Unit[]): Promise<boolean>;
}

/** A span of a file of the crate, in the text that was checked. */
export type Place = Readonly<{ file: string; span: Span; isPrimary: boolean; fromMacro: boolean }>;

export interface UnitMessage {
  readonly unit: Unit;
  readonly level: string;
  readonly code: string | undefined;
  readonly message: string;
  readonly places: readonly Place[];
  /** The new name that a difference in MIR points to. */
  readonly blamed?: string;
}

/** The files that hold the MIR of some units. */
export type MirFiles = ReadonlyMap<Unit, string>;

export interface CheckRequest {
  readonly texts: Texts;
  /** By default, all that must compile. */
  readonly units?: readonly Unit[];
  readonly forceWarn?: readonly string[];
  readonly withMir?: boolean;
  /** A much cheaper check, which may miss all faults but those of macros and names. */
  readonly namesOnly?: boolean;
  /** The source of one more integration test. Its errors are not faults. */
  readonly program?: string;
}

/** `faults` are the errors among the `messages`. */
export type CheckResult = Readonly<{ messages: UnitMessage[]; faults: UnitMessage[]; mir: MirFiles }>;

export const MIR_DIFFERS = "mir-differs";

/** The MIR of a unit turned out to be beyond the limits, so the sites that were chosen before that must be chosen again. */
export class MirLost extends WorkError {}
