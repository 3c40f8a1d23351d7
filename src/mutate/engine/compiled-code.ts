import { join } from "node:path";
import { type Configuration, configurationOf, configuredOut, keeps } from "../../cargo/cfg.ts";
import type { Unit } from "../../cargo/check/unit.ts";
import type { Crate, SourceFile } from "../../rust/crate.ts";
import { inclusionsOf } from "../../rust/modules.ts";
import type { Span } from "../../text/edit.ts";
import { firstIndex } from "../../text/search.ts";

/** Which code of a crate the checks compile. It starts as a guess, and each passing check says what it really read. */
export class CompiledCode {
  readonly #folder: string;
  readonly #host: readonly string[];
  readonly #filesRead = new Map<Unit, ReadonlySet<string>>();
  /** Units of the same configuration share one object. */
  readonly #configurations = new Map<string, Configuration>();
  /** For each file, the configurations in which it is compiled. */
  #readers: ReadonlyMap<string, ReadonlySet<Configuration>> = new Map();

  constructor(folder: string, host: readonly string[]) {
    this.#folder = folder;
    this.#host = host;
  }

  /** Guesses from the `mod` items which files a unit reads, until a check has said. */
  #guess(crate: Crate, units: readonly Unit[]): void {
    for (const unit of units.filter((unit) => !this.#filesRead.has(unit))) {
      const configuration = this.#configurationOf(unit);
      const reads = (file: SourceFile, inner: readonly SourceFile[]): boolean =>
        join(this.#folder, file.path) === unit.root ||
        (!inner.includes(file) &&
          inclusionsOf(crate, file).some(
            (at) => at.attributes.every((gate) => keeps(configuration, gate)) && reads(at.file, [...inner, file]),
          ));
      const files = crate.files.filter((file) => reads(file, [])).map(({ path }) => join(this.#folder, path));
      this.learn(unit, files);
    }
  }

  learn(unit: Unit, files: readonly string[]): void {
    this.#filesRead.set(unit, new Set(files));
  }

  reads(unit: Unit, path: string): boolean {
    return this.#filesRead.get(unit)?.has(join(this.#folder, path)) ?? true;
  }

  /** Lets what was learned about `units` take effect. True if that changes which code of `crate` counts as checked. */
  update(crate: Crate, units: readonly Unit[]): boolean {
    this.#guess(crate, units);
    const readers = new Map(crate.files.map(({ path }) => [path, new Set<Configuration>()]));
    for (const unit of units) {
      const configuration = this.#configurationOf(unit);
      for (const file of this.#filesRead.get(unit) ?? []) {
        if (file.startsWith(`${this.#folder}/`)) readers.get(file.slice(this.#folder.length + 1))?.add(configuration);
      }
    }
    const changed = [...readers].some(([path, now]) => {
      const before = this.#readers.get(path);
      return before?.size !== now.size || [...now].some((configuration) => !before.has(configuration));
    });
    this.#readers = readers;
    return changed;
  }

  /** A test of whether a span of `file` lies wholly in code that no check compiles. */
  uncheckedIn(file: SourceFile): (span: Span) => boolean {
    const spans = configuredOut(file, [...(this.#readers.get(file.path) ?? [])]);
    return ({ start, end }) => {
      const around = spans[firstIndex(spans.length, (index) => (spans[index]?.end ?? 0) > start)];
      return around !== undefined && around.start <= start && around.start < end && end <= around.end;
    };
  }

  #configurationOf(unit: Unit): Configuration {
    const fresh = configurationOf(unit, this.#host);
    const key = [...fresh].sort().join("\n");
    const configuration = this.#configurations.get(key) ?? fresh;
    this.#configurations.set(key, configuration);
    return configuration;
  }
}
