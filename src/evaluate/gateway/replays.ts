import { deflateSync, inflateSync } from "node:zlib";
import { digestOf } from "../../base/hash.ts";
import type { Reply } from "../agents/agent.ts";
import type { Session } from "../attempt/session.ts";
import { MOST_COPIED, type ResponseCopy } from "./outlet.ts";
import type { Placed, Thread } from "./threads.ts";

/** Times, dates and ids, which differ whenever a program runs. */
const VOLATILE =
  /\d|^[a-f]{6,}$|^((Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?|(Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6})$/;
const WORD = /\w+/g;
const SHORTEST_ID = 4;

export type Replayed = Readonly<{ reply: Reply; usageUnknown: boolean; usedMs: number; response: ResponseCopy }>;

/**
 * Lets a program that a cost limit paused go on without paying again. It starts anew, and gets its earlier replies for
 * as long as its conversation is the same, apart from numbers, dates and the order of lines. Then the model takes over.
 */
export class Replays {
  /** A digest of each thread so far. */
  private readonly digests = new Map<Thread, string>();
  /** The ids that the program's tools have printed, such as that of a command which still runs. */
  private readonly printed = new Set<string>();

  constructor(private readonly session: Session) {}

  /** Takes note of a request, and gives the key of its reply. `form` tells apart the ways to ask. */
  keyOf({ thread, owner, messages }: Placed, form: string): string {
    for (const { role, text } of messages) {
      const steady = text.replace(WORD, (word) => {
        if (!VOLATILE.test(word)) return word;
        if (role === "tool" && word.length >= SHORTEST_ID) this.printed.add(word);
        return "#";
      });
      const lines = steady
        .replace(/#[#.:+ -]*/g, "#")
        .replace(/ +/g, " ")
        .split("\n");
      this.digests.set(thread, digestOf(this.digests.get(thread) ?? "", role, lines.sort().join("\n")));
    }
    return digestOf(form, this.digests.get(thread) ?? "", this.digests.get(owner) ?? "");
  }

  /** A reply that uses an id which has since changed is of no use. */
  take(key: string): Replayed | undefined {
    const step = this.session.journal.responses.replay(key, ({ ids }) => ids.every((id) => this.printed.has(id)));
    if (step === undefined) return undefined;
    const text = inflateSync(Buffer.from(step.packed, "base64"), { maxOutputLength: 3 * MOST_COPIED }).toString();
    return { ...step, response: { ...step, text } };
  }

  keep(key: string, reply: Reply, { text, ...response }: ResponseCopy): void {
    const { journal, clock, usageUnknown } = this.session;
    const words = JSON.stringify(reply.calls.map(({ input }) => input)).match(WORD) ?? [];
    const ids = words.filter((word) => this.printed.has(word));
    const packed = deflateSync(text, { level: 1 }).toString("base64");
    journal.responses.add({ ...response, key, reply, usageUnknown, usedMs: clock.elapsedMs, ids, packed });
  }
}
