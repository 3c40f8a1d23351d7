import { closeSync, fdatasync, openSync, writeSync } from "node:fs";
import { promisify } from "node:util";

/** A file that grows by one JSON line at a time. What a full disk refuses is kept, and written by a later call. */
export class AppendLog {
  private readonly descriptor: number;
  private unwritten = Buffer.alloc(0);

  /** "ax" refuses a file that exists. After "a" the first line starts afresh, as a kill may have cut the last. */
  constructor(path: string, flags: "a" | "ax") {
    this.descriptor = openSync(path, flags);
    if (flags === "a") this.unwritten = Buffer.from("\n");
  }

  /** Writes at once if it can, so that a kill loses nothing. `flush` tells of a failure. */
  append(value: unknown): void {
    this.unwritten = Buffer.concat([this.unwritten, Buffer.from(`${JSON.stringify(value)}\n`)]);
    try {
      this.flush();
    } catch {}
  }

  flush(): void {
    while (this.unwritten.length > 0) {
      this.unwritten = this.unwritten.subarray(writeSync(this.descriptor, this.unwritten));
    }
  }

  sync(): Promise<void> {
    this.flush();
    return promisify(fdatasync)(this.descriptor);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
