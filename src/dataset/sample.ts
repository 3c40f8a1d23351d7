import type { Checker, LabelStatus } from "./triggers/triggers.ts";

/** The right answer for a sample. File names come from outside: look them up with `Object.hasOwn`. */
export interface Labels {
  readonly isVulnerable: boolean;
  readonly cweTypes: readonly string[];
  /** Signatures by file. */
  readonly functions: Readonly<Record<string, readonly string[]>>;
  /** Lines by file, counted from 1. */
  readonly lines: Readonly<Record<string, readonly number[]>>;
}

/** What is known about a sample. An agent sees none of it. */
export interface Sample {
  /** The `path_to_crate`. */
  readonly id: string;
  readonly vulnId: string;
  /** The real crate that the sample was taken from. */
  readonly crateName: string;
  /** "function", "file" or "crate" in the public dataset. */
  readonly level: string;
  /** 0 if the dataset does not say. */
  readonly year: number;
  readonly labels: Labels;
  /** CVE, RUSTSEC and GHSA ids of its bug, where known. */
  readonly advisoryIds: readonly string[];
  /** The entry's `label_origin`. "draft" labels were made by a program and read by nobody. */
  readonly labelOrigin?: "draft" | "model-labelled";
  /** The entry's `cwe_unknown`: the sample stays out of the CWE metric. */
  readonly cweUnknown?: boolean;
  /** The earliest day on which its bug is known to have been public. */
  readonly published?: string;
  /** The entry of the public dataset that has the same bug. */
  readonly alsoPublicAs?: string;
  /** In a pack or a run. Absent if nothing was run on this very text, whatever was shown before a mutation. */
  readonly evidence?: Evidence;
}

/** What running a sample's triggers showed of its label. `checker` is the one that decided. */
export type Evidence = Readonly<{ label: LabelStatus; checker: Checker | null; detail: string }>;

export interface SourceEntry {
  /** Relative, with `/` between the parts, and never leaving its root. */
  readonly path: string;
  readonly content: Uint8Array;
  readonly executable?: boolean;
}

/** All that a sample needs to build, laid out as in its checkout. */
export interface SampleSource {
  /** The crate's folder below the checkout's root: `samples/<id>`. */
  readonly crateFolder: string;
  /** The crate's own files, relative to `crateFolder`. */
  readonly files: readonly SourceEntry[];
  /** Relative to the checkout's root: path dependencies, and the workspace's `Cargo.toml` and `Cargo.lock`. */
  readonly support: readonly SourceEntry[];
}

/** How a mutated sample relates to the one that was checked out. */
export interface Provenance {
  readonly originalLabels: Labels;
  /** For each changed file and each of its lines (index 0 is line 1), the original lines whose tokens it holds. */
  readonly lineOrigins: Readonly<Record<string, readonly (readonly number[])[]>>;
  /** Each renamed function's new name, and its original one. */
  readonly originalNames: Readonly<Record<string, string>>;
  /** The distinct comment texts and names that cue mutations inserted, by mutation. */
  readonly cues: Readonly<Record<string, readonly string[]>>;
}

/** What a parquet file says of itself. */
export interface PackInfo {
  readonly benchmarkName: string;
  readonly datasetVersion: string;
  readonly rustVersion: string;
  readonly tag: string;
  /**
   * The tag if there is one; else the variant's name, "vanilla", or a name made of the mutations' names.
   * "unknown" if the file does not say, or joins rows of several variants.
   */
  readonly variant: string;
  readonly mutations: readonly string[];
  readonly seed?: number;
  readonly placement?: "blind" | "targeted";
  /** The samples that the log lists as skipped by one mutation or more. Absent if there is none. */
  readonly unmutated?: readonly string[];
  /** If the file is known to hold only a part of its dataset, the number of samples in the whole. */
  readonly wholeSize?: number;
  /** Changes whenever a source file or a label does. */
  readonly digest: string;
}

/** An open parquet file. Sources are read one sample at a time, so that memory stays flat. */
export interface Pack {
  readonly file: string;
  readonly info: PackInfo;
  readonly samples: readonly Sample[];
  readSource(sampleId: string): Promise<SampleSource>;
  /** Undefined if the sample was not mutated, or was mutated by another tool. */
  readProvenance(sampleId: string): Promise<Provenance | undefined>;
  /** The files that mutations touched, as they were before. They are for readers of results, and never for an agent. */
  readOriginals(sampleId: string): Promise<readonly SourceEntry[]>;
}
