import type { IncomingHttpHeaders } from "node:http";
import { digestOf } from "../../base/hash.ts";
import type { Message } from "../../results/store/record.ts";
import type { Reply } from "../agents/agent.ts";

/** A request, as far as it tells whose it is. */
export interface Asking {
  readonly headers: IncomingHttpHeaders;
  readonly messages: readonly Message[];
  readonly toolNames: readonly string[];
}

/** What a known program's request is for. `subagentId` is the same in all of one subagent's requests. */
export type Purpose = Readonly<{ subagentId?: string; isCompaction?: boolean }>;

/** One conversation of an attempt. The main one has no name. */
export interface Thread {
  readonly name: string | undefined;
  /** Of its first texts. */
  readonly opening: string;
  replies: number;
}

/** A request's place in the transcript. `owner` is its thread, or the one that it compacts. */
export type Placed = Readonly<{ thread: Thread; owner: Thread; messages: readonly Message[] }>;

type Given = Readonly<{ reply: Reply; thread: Thread; number: number }>;
type Anchor = Readonly<{ given: Given; index: number; repeated: Reply }>;

/**
 * Makes a transcript of a program's requests. Each repeats its whole conversation, which programs also prune and
 * rewrite. So what is new is found from the last reply of ours in it, and not by comparing requests.
 */
export class Threads {
  private readonly threads: Thread[] = [];
  private readonly byId = new Map<string, Thread>();
  private readonly counts = new Map<string, number>();
  private readonly given: Given[] = [];
  private readonly logged = new Set<string>();

  constructor(private readonly purposeOf?: (request: Asking) => Purpose) {}

  /** Gives the messages of a request that the transcript lacks. A request that is sent again has none. */
  place(request: Asking): Placed {
    const history = joined(request.messages, ({ role }) => role === "assistant");
    const firstReply = history.findIndex(({ role }) => role === "assistant");
    const start = firstReply < 0 ? history : history.slice(0, firstReply);
    const opening = digestOf(...start.map(({ text }) => text));
    const purpose = this.purposeOf?.(request);
    const known = purpose && this.byId.get(purpose.subagentId ?? "");
    const anchor = this.anchorIn(history, (thread) => (known ? thread === known : thread.opening === opening));
    const { thread, owner } = this.threadsFor(request, purpose, opening, anchor, firstReply >= 0);

    const after = history.slice((anchor?.index ?? -1) + 1);
    const mayShowResults = anchor === undefined || anchor.given.thread === owner;
    const fresh = this.unlogged(withCallIds(after, anchor), anchor?.given.number, thread, owner).filter((message) =>
      message.role === "assistant"
        ? thread.replies === 0 || message.calls.length > 0
        : mayShowResults || message.role !== "tool",
    );
    // After a compaction, the summary stands before the replies that were kept.
    const rewritten = anchor === undefined ? [] : start.filter(({ text }) => this.isNew(text));
    if (anchor === undefined) for (const { text } of start) this.isNew(text);
    const named = (message: Message): Message => {
      const { name } = message.role === "tool" ? owner : thread;
      return name === undefined ? message : { ...message, thread: name };
    };
    const isText = ({ role }: Message): boolean => role === "user" || role === "system";
    const news = joined(thread === owner ? withRiders(fresh) : fresh, isText);
    return { thread, owner, messages: [...news, ...joined(rewritten, isText)].map(named) };
  }

  /** Gives the reply as the transcript has it. */
  addReply(reply: Reply, thread: Thread): Reply {
    thread.replies++;
    this.given.push({ reply, thread, number: this.given.length });
    return thread.name === undefined ? reply : { ...reply, thread: thread.name };
  }

  private threadsFor(
    { toolNames }: Asking,
    purpose: Purpose | undefined,
    opening: string,
    anchor: Anchor | undefined,
    hasReplies: boolean,
  ): Pick<Placed, "thread" | "owner"> {
    const sameStart = this.threads.findLast((one) => one.opening === opening && (hasReplies || one.replies === 0));
    if (purpose === undefined) {
      const thread = anchor?.given.thread ?? sameStart ?? this.begin(this.threads[0] && "conversation", opening);
      return { thread, owner: thread };
    }
    const { subagentId = "", isCompaction } = purpose;
    const aside = (kind: string): Thread =>
      this.threads.findLast(({ name, replies }) => name?.startsWith(kind) && replies === 0) ??
      this.begin(kind, opening);
    if (toolNames.length === 0 && !isCompaction) {
      const thread = sameStart?.name?.startsWith("side request") ? sameStart : this.begin("side request", opening);
      return { thread, owner: thread };
    }
    const owner = this.byId.get(subagentId) ?? this.begin(subagentId === "" ? undefined : "subagent", opening);
    this.byId.set(subagentId, owner);
    return { thread: isCompaction ? aside("compaction") : owner, owner };
  }

  private begin(kind: string | undefined, opening: string): Thread {
    const count = (this.counts.get(kind ?? "") ?? 0) + 1;
    this.counts.set(kind ?? "", count);
    const thread = { name: kind && `${kind} ${count}`, opening, replies: 0 };
    this.threads.push(thread);
    return thread;
  }

  /** The last reply of ours in a history. Two may be alike, and Google's calls have no ids. */
  private anchorIn(history: readonly Message[], isLikely: (thread: Thread) => boolean): Anchor | undefined {
    for (let index = history.length - 1; index >= 0; index--) {
      const repeated = history[index];
      if (repeated?.role !== "assistant") continue;
      const withId = this.given.filter(({ reply }) => reply.calls.some(({ id }) => id === repeated.calls.at(-1)?.id));
      const alike = withId.length > 0 ? withId : this.given.filter(({ reply }) => gistOf(reply) === gistOf(repeated));
      const given = alike.findLast(({ thread }) => isLikely(thread)) ?? alike.at(-1);
      if (given !== undefined) return { given, index, repeated };
    }
    return undefined;
  }

  private unlogged(messages: readonly Message[], after: number | undefined, thread: Thread, owner: Thread): Message[] {
    let depth = 0;
    return messages.filter((message) => {
      if (message.role === "assistant") depth++;
      const [{ name }, what] = message.role === "tool" ? [owner, message.callId] : [thread, message.text];
      return (
        (message.role === "assistant" || message.role === "tool" || what !== "") &&
        this.isNew(name, after, depth, message.role, what)
      );
    });
  }

  private isNew(...parts: unknown[]): boolean {
    const key = digestOf(JSON.stringify(parts));
    return !this.logged.has(key) && Boolean(this.logged.add(key));
  }
}

function gistOf({ calls, text }: Reply): string {
  return calls.length > 0 ? JSON.stringify(calls.map(({ name }) => name)) : text.replace(/\s+/g, "");
}

/** Gives each result the id and name of the call that the transcript has. */
function withCallIds(messages: readonly Message[], anchor: Anchor | undefined): Message[] {
  let [repeated, calls] = [anchor?.repeated.calls ?? [], anchor?.given.reply.calls ?? []];
  let place = 0;
  return messages.map((message) => {
    if (message.role === "assistant") [repeated, calls, place] = [message.calls, message.calls, 0];
    if (message.role !== "tool") return message;
    const hasId = ({ id }: Reply["calls"][number]): boolean => id === message.callId;
    const call = calls.find(hasId) ?? calls[message.callId === "" ? place++ : repeated.findIndex(hasId)];
    return call === undefined ? message : { ...message, callId: call.id, name: call.name };
  });
}

/** A program's reminders ride on the result that they follow, as our own agent's do, and so take no place in the limit. */
function withRiders(messages: readonly Message[]): Message[] {
  const kept: Message[] = [];
  for (const message of messages) {
    const last = kept.at(-1);
    const rides = last?.role === "tool" && (message.role === "user" || message.role === "system");
    if (rides) kept[kept.length - 1] = { ...last, text: `${last.text}\n\n${message.text}` };
    else kept.push(message);
  }
  return kept;
}

/** Makes one message of each row of messages that have one role and pass `mayJoin`. */
function joined(messages: readonly Message[], mayJoin: (message: Message) => boolean): Message[] {
  const kept: Message[] = [];
  for (const message of messages) {
    const last = kept.at(-1);
    if (last?.role !== message.role || !mayJoin(message)) {
      kept.push(message);
      continue;
    }
    const text = [last.text, message.text].filter(Boolean).join("\n\n");
    const bothReplies = last.role === "assistant" && message.role === "assistant";
    kept[kept.length - 1] = bothReplies
      ? { ...last, text, calls: [...last.calls, ...message.calls] }
      : { ...last, text };
  }
  return kept;
}
