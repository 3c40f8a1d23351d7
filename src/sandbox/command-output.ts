/** Keeps the start and the end of a command's output in fixed memory. */
export class CommandOutput {
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);
  #bytes = 0;
  readonly #half: number;

  constructor(shownBytes: number) {
    this.#half = Math.floor(shownBytes / 2);
  }

  get bytes(): number {
    return this.#bytes;
  }

  add(chunk: Buffer): void {
    const room = this.#half - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-this.#half)]).subarray(-this.#half);
    this.#bytes += chunk.length;
  }

  toString(): string {
    if (this.#bytes <= 2 * this.#half) return Buffer.concat([this.#head, this.#tail]).toString();
    const head = withoutSplitEnd(this.#head);
    const tail = withoutSplitStart(this.#tail);
    return `${head}\n[... ${this.#bytes - head.length - tail.length} bytes of output left out ...]\n${tail}`;
  }
}

const MAX_CHARACTER_BYTES = 4;

function continuesCharacter(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}

function withoutSplitStart(bytes: Buffer): Buffer {
  let start = 0;
  while (start < MAX_CHARACTER_BYTES - 1 && continuesCharacter(bytes[start])) start++;
  return bytes.subarray(start);
}

function withoutSplitEnd(bytes: Buffer): Buffer {
  let last = bytes.length - 1;
  while (bytes.length - last < MAX_CHARACTER_BYTES && continuesCharacter(bytes[last])) last--;
  // The leading ones of a character's first byte give its length.
  const length = Math.clz32(~((bytes[last] ?? 0) << 24));
  return last + length > bytes.length ? bytes.subarray(0, last) : bytes;
}
