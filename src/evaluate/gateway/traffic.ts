import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { JSONObject } from "@ai-sdk/provider";
import { sumOf } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import type { Message } from "../../results/store/record.ts";
import { usageOf } from "../../results/store/usage.ts";
import type { Redact } from "../../sandbox/host-names.ts";
import type { Reply } from "../agents/agent.ts";
import type { Ending, Session } from "../attempt/session.ts";
import { Conversation } from "../models/conversation.ts";
import type { Model, Question, Turn } from "../models/model.ts";
import type { Route } from "./admission.ts";
import { headersFor, Outlet } from "./outlet.ts";
import { type Replayed, Replays } from "./replays.ts";
import { type Asking, type Placed, type Purpose, type Thread, Threads } from "./threads.ts";

/** A request that has passed the allow-lists. */
export type Admitted = Readonly<{ route: Route; body: JSONObject; headers: Readonly<Record<string, string>> }>;

interface TrafficParts {
  readonly session: Session;
  readonly model: Model;
  purposeOf?(request: Asking): Purpose;
  /** For the transcript, which may be published. */
  readonly redact: Redact;
  /** Whether replies are streamed as they arrive. A program is then told if one breaks off, and must ask again. */
  readonly isLive: boolean;
}

/** A request that the program has not had its reply to. */
interface Pending {
  readonly digest: string;
  /** Under which its reply is kept for a replay. */
  readonly key: string;
  readonly owner: Thread;
  readonly outlet: Outlet;
  /** Ends its wait for the endpoint. Once it is sent, it is read to its end and billed. */
  readonly giveUp: AbortController;
  /** Whether it has failed, or is still waiting for the endpoint. */
  isDelayed: boolean;
  /** Whether its reply has a call that is malformed or cut off, which no program can run. */
  hasFaultyCall?: boolean;
  done?: Promise<void>;
}

/** So often in a row may a program try to mend a request that the provider will not take. */
const MOST_FAILURES_PASSED_ON = 8;
const SHORTENING_FIELDS = ["context_management", "truncation"];
const NOT_ASKED_AGAIN: Ending = {
  kind: "machine-fault",
  problem: "The program gave up on a request that the provider had delayed or broken off.",
};

/** Takes a program's requests through the model's gate, and onto the attempt's limits, bill and transcript. */
export class Traffic {
  /** All that the program's tools have printed. */
  toolOutput = "";
  /** Whether the program was still carrying out the calls of the last reply. */
  isCalling = false;
  hasReplied = false;
  /** Whether the last reply of the main conversation left the program nothing to do. */
  hasEndedTurn = false;
  readonly firstRequest: Promise<void>;
  /** Whether a reply broke off after the program had got some of it. */
  hasBrokenOff = false;
  private readonly threads: Threads;
  private readonly replays: Replays;
  private readonly pending = new Set<Pending>();
  /** For each conversation whose last request failed, the ending that stands unless the program gets past that. */
  private readonly failures = new Map<Thread, Ending>();
  private readonly histories = new Map<Thread, Readonly<{ conversation: Conversation; length: number }>>();
  /** For each conversation, the arguments of its last reply's calls. */
  private readonly lastInputs = new Map<Thread, string>();
  private failuresPassedOn = 0;
  private onRequest = (): void => {};

  constructor(private readonly parts: TrafficParts) {
    this.threads = new Threads(parts.purposeOf);
    this.replays = new Replays(parts.session);
    this.firstRequest = new Promise((resolve) => {
      this.onRequest = resolve;
    });
  }

  /** What the model has last asked the program to do, in all its conversations. */
  get lastCalls(): string {
    return [...this.lastInputs.values()].join("\n");
  }

  /** Resolves once the response is sent, or never will be. */
  async relay(admitted: Admitted, headers: IncomingHttpHeaders, response: ServerResponse): Promise<void> {
    const { session, isLive } = this.parts;
    const { dialect, path } = admitted.route;
    this.onRequest();
    const counted = dialect.askForUsage?.(admitted.body);
    const body = JSON.stringify(counted?.request ?? admitted.body);
    const digest = digestOf(path, body);
    const abandoned = [...this.pending].filter(({ outlet }) => !outlet.isAttached);
    const same = abandoned.find((earlier) => earlier.digest === digest && !earlier.outlet.hasBegun);
    if (same !== undefined) {
      same.outlet.attach(response);
      await same.done;
      return this.forgetIfServed(same);
    }

    const messages = dialect.messagesOf(admitted.body);
    const placed = this.threads.place({ headers, messages, toolNames: dialect.toolNamesOf(admitted.body) });
    for (const earlier of abandoned.filter(({ owner }) => owner === placed.owner)) {
      this.pending.delete(earlier);
      earlier.giveUp.abort();
    }
    for (const message of placed.messages) {
      session.record(this.redacted(message, this.lastInputs.get(placed.owner)));
      if (message.role === "tool") this.toolOutput += message.text;
    }
    const isStream = admitted.body.stream === true || path.endsWith("alt=sse");
    const key = this.replays.keyOf(placed, `${path} ${isStream}`);
    const earlier = this.replays.take(key);
    if (earlier !== undefined) return session.step(() => this.replay(earlier, placed, response));

    const outlet = new Outlet({ isStream, isLive: isLive && !this.hasBrokenOff, isExtra: counted?.isExtra });
    const giveUp = new AbortController();
    const request: Pending = { digest, key, owner: placed.owner, outlet, giveUp, isDelayed: true };
    outlet.attach(response);
    this.pending.add(request);
    this.isCalling = false;
    const question = this.questionFor(request, { ...admitted, text: body }, placed);
    request.done = session
      .step(() => this.ask(question, request, placed))
      .catch((error: unknown) => {
        outlet.cut();
        if (!request.giveUp.signal.aborted) session.stop("errored", `The gateway failed: ${messageOf(error)}`);
      });
    await request.done;
    this.forgetIfServed(request);
  }

  /**
   * For a program that has ended: the ending that its last requests call for, if it did not get past a failure. This
   * waits for those that it left behind, since only their end shows whether the provider was hanging.
   */
  async ending(hasSucceeded: boolean): Promise<Ending | undefined> {
    const left = [...this.pending];
    const hasDelay = (): boolean => left.some(({ isDelayed }) => isDelayed);
    const hadDelay = hasDelay();
    await Promise.all(left.map(({ done }) => done));
    if (hadDelay || hasDelay()) return NOT_ASKED_AGAIN;
    // That a subagent ran out of context is news for the main agent, and no ending.
    const counts = ([{ name }, ending]: [Thread, Ending]): boolean =>
      name === undefined || !hasSucceeded || !isOverflow(ending);
    return [...this.failures].find(counts)?.[1];
  }

  /** For a program whose time is up: the provider's failure after which it has not asked again. */
  unmendedFailure(): Ending | undefined {
    const asking = new Set([...this.pending].map(({ owner }) => owner));
    return [...this.failures].find(([owner, ending]) => !asking.has(owner) && !isOverflow(ending))?.[1];
  }

  private forgetIfServed(request: Pending): void {
    if (request.outlet.hasBegun) this.pending.delete(request);
  }

  private questionFor(request: Pending, admitted: Admitted & Readonly<{ text: string }>, placed: Placed): Question {
    const { outlet, giveUp } = request;
    const { route, headers, text } = admitted;
    const conversation = this.historyFor(placed, text.length);
    const isWatched = !SHORTENING_FIELDS.some((name) => admitted.body[name] && admitted.body[name] !== "disabled");
    const forwarded = { ...route.dialect, path: route.path, headers, body: text };
    let sendings = 0;
    return {
      signal: giveUp.signal,
      request: (options) => {
        request.isDelayed = sendings++ > 0 || !outlet.isAttached;
        outlet.reset();
        return this.parts.model.client.forward(forwarded, isWatched ? conversation : undefined, {
          ...options,
          relay: outlet,
        });
      },
      onReply(message) {
        conversation.addReply(message);
        request.hasFaultyCall = message.faultyCall !== undefined;
      },
      onRetry: () => {
        request.isDelayed = true;
        if (!outlet.hasBegun) return;
        // No other reply can continue this one. From now on the program gets only whole ones.
        this.hasBrokenOff = true;
        this.failures.set(placed.owner, NOT_ASKED_AGAIN);
        giveUp.abort();
        outlet.cut();
      },
    };
  }

  private async ask(question: Question, request: Pending, { thread, owner }: Placed): Promise<void> {
    const { session, model } = this.parts;
    const { outlet } = request;
    const turn = await session.awaitReply(() => model.obtain(question, session));
    const { reply, ending } = turn;
    if (reply !== undefined) this.record(reply, thread, request.hasFaultyCall);
    if (ending === undefined) {
      this.failures.delete(owner);
      this.failuresPassedOn = 0;
    } else if (canBeMended(turn) && this.failuresPassedOn++ < MOST_FAILURES_PASSED_ON) {
      this.failures.set(owner, ending);
      // After a long wait the status has left already. The program gets the error when it asks again.
      if (!outlet.canFail) outlet.cut();
    } else throw session.end(ending);
    const { copy } = outlet;
    outlet.finish();
    if (ending === undefined && copy !== undefined) this.replays.keep(request.key, reply, copy);
  }

  private async replay(earlier: Replayed, { thread, owner }: Placed, response: ServerResponse): Promise<void> {
    const { session } = this.parts;
    const { reply, usageUnknown, usedMs, response: copy } = earlier;
    await session.awaitReply(async () => {
      session.use({ usage: usageOf(reply), gap: usageUnknown ? "unreported" : undefined });
      session.clock.add(Math.max(0, usedMs - session.clock.elapsedMs));
    });
    this.record(reply, thread);
    this.failures.delete(owner);
    response.writeHead(copy.status, headersFor(copy.isStream)).end(copy.text);
  }

  private record(reply: Reply, thread: Thread, hasFaultyCall = false): void {
    this.parts.session.record(this.redacted(this.threads.addReply(reply, thread)));
    this.hasReplied = true;
    this.isCalling = reply.calls.length > 0;
    this.lastInputs.set(thread, JSON.stringify(reply.calls.map(({ input }) => input)));
    if (thread.name === undefined) this.hasEndedTurn = !this.isCalling || hasFaultyCall;
  }

  /** The model has seen the host's names, and may repeat them in any part of a reply. */
  private redacted(message: Message, command?: string): Message {
    const hide = (_: string, value: unknown) => (typeof value === "string" ? this.parts.redact(value, command) : value);
    const text = this.parts.redact(message.text, command);
    if (message.role !== "assistant") return { ...message, text };
    const { reasoning, calls } = message;
    return { ...message, text, ...JSON.parse(JSON.stringify({ reasoning, calls }, hide)) };
  }

  /**
   * The conversation as the watch for dropped messages needs it. It begins anew when a request has grown by less than
   * its new messages, since the program has then pruned it.
   */
  private historyFor({ thread, messages }: Placed, length: number): Conversation {
    const before = this.histories.get(thread);
    const hasGrown = before !== undefined && length >= before.length + sumOf(messages, ({ text }) => text.length);
    const conversation = hasGrown ? before.conversation : new Conversation([]);
    for (const message of messages) if (message.role !== "assistant") conversation.add(message);
    this.histories.set(thread, { conversation, length });
    return conversation;
  }
}

function isOverflow(ending: Ending): boolean {
  return ending.kind === "stopped" && ending.stopReason === "context-overflow";
}

/** A program may compact a conversation that is too long, or ask in another form. */
function canBeMended({ failure }: Turn): boolean {
  return failure === "context-overflow" || failure === "rejected";
}
