import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import type { Usage } from "../../results/store/record.ts";
import type { Charge } from "../../results/store/schema.ts";
import { costOf, NO_USAGE } from "../../results/store/usage.ts";
import type { Reply } from "../agents/agent.ts";
import type { Ending, Session } from "../attempt/session.ts";
import { type AssistantMessage, Conversation } from "./conversation.ts";
import type { Failure, FailureKind } from "./failures/failures.ts";
import { type Delivery, deliver, type Sent } from "./gate/deliver.ts";
import { Gate } from "./gate/gate.ts";
import { Client, type ClientOptions, type Exchange, type RequestOptions } from "./request.ts";

/** With an `ending`, the attempt is over once the reply, if any, is logged. */
export type Turn = Readonly<{ reply: Reply; ending?: undefined } | { reply?: Reply; ending: Ending }> &
  /** What led to the ending. */
  Readonly<{ failure?: FailureKind }>;

/** What the model is asked: the next turn of a conversation of ours, or a request that a program has written. */
export interface Question {
  request(options: RequestOptions): Promise<Exchange>;
  onReply(message: AssistantMessage): void;
  onRetry?(): void;
  /** Ends the wait between two sendings. */
  readonly signal?: AbortSignal;
}

type ModelOptions = ClientOptions & Readonly<{ needsUsage?: boolean }>;
/** A reply, with its charge and the moment from which it counts as the model's time. */
type Received = Extract<Exchange, { kind: "reply" }> & Readonly<{ charge: Charge; begunAt: number }>;

const LONGEST_DESCRIPTION = 1000;
/** Silence beyond this, and a second for each token of the reply, is the provider's queue and not the model's thinking. */
const LONGEST_LATENCY_MS = 30_000;
const LONGEST_TOKEN_MS = 1000;
const HARMLESS_QUESTION = 'Reply with the one word "ready".';

/** A model as attempts use it: its requests go through the endpoint's gate, onto the bill and onto the clock. */
export class Model {
  readonly server: string;
  readonly redact: (text: string) => string;
  private readonly name: string;
  private readonly gate: Gate;

  private constructor(
    id: string,
    readonly client: Client,
    private readonly options: ModelOptions,
  ) {
    this.server = client.server;
    this.redact = client.redact;
    this.name = `${id} at ${client.server}`;
    this.gate = Gate.of(this.name, digestOf(options.apiKey ?? ""));
    this.gate.forgetTroubleIfIdle();
  }

  /** Sends nothing yet. */
  static async open(id: string, options: ModelOptions): Promise<Model> {
    // Silence that would use up a whole attempt is a hang, whatever else is allowed.
    const requestTimeLimit = Math.min(options.connection.requestTimeLimit, options.settings.timeLimit);
    const connection = { ...options.connection, requestTimeLimit };
    return new Model(id, await Client.open(id, { ...options, connection }), options);
  }

  /** Gets the next reply and adds it to the conversation. */
  ask(conversation: Conversation, session: Session): Promise<Turn> {
    return this.obtain(this.nextTurnOf(conversation), session);
  }

  /** Only the request that gave the reply takes the attempt's time. */
  obtain(question: Question, session: Session): Promise<Turn> {
    return session.clock.pauseFor(async () => {
      const delivery = await this.deliver(question, session).catch((error: unknown) => {
        if (error instanceof WorkError) throw session.end({ kind: "blocked", blocker: "work", problem: error.message });
        throw error;
      });
      if (delivery.kind === "failed") return { ending: this.endingOf(delivery), failure: delivery.failure.kind };
      if (delivery.reply !== undefined) {
        session.use(delivery.reply.charge);
        session.clock.charge(delivery.reply.begunAt);
        session.signal.throwIfAborted();
      }
      if (delivery.kind === "ended") {
        const { stopReason } = delivery;
        return { reply: delivery.reply?.reply, ending: { kind: "stopped", stopReason }, failure: stopReason };
      }
      const { reply, message, charge } = delivery.reply;
      question.onReply(message);
      if (charge.gap === undefined || !this.options.needsUsage) return { reply };
      const problem = `${this.name} reports no usage, so a limit on tokens or cost cannot hold. Make it report usage, or drop the limit.`;
      return { ending: { kind: "blocked", blocker: "input", problem } };
    });
  }

  private nextTurnOf(conversation: Conversation): Question {
    return {
      request: (options) => this.client.request(conversation, options),
      onReply: (message) => conversation.addReply(message),
    };
  }

  private deliver(question: Question, session: Session): Promise<Delivery<Received>> {
    const { connection, reporter } = this.options;
    return deliver(this.gate, {
      signal: question.signal ? AbortSignal.any([session.signal, question.signal]) : session.signal,
      waitLimitMs: connection.waitLimit * 1000,
      retries: connection.retries,
      isFirst: !session.hasBegun,
      notify: (text) => reporter.warn(text),
      onRetry({ description }) {
        reporter.debug(`A request failed, and is sent again: ${description}`);
        question.onRetry?.();
      },
      send: () => this.send(question, session, true),
      probe: async () => {
        const harmless = new Conversation([]);
        harmless.add({ role: "user", text: HARMLESS_QUESTION });
        return (await this.send(this.nextTurnOf(harmless), session, false)).failure;
      },
    });
  }

  /** One request. Whatever comes of it goes onto the bill. */
  private async send(question: Question, session: Session, isOnTheClock: boolean): Promise<Sent<Received>> {
    const { requestSignal: signal, clock, log } = session;
    await log.stored().catch((error: unknown) => Promise.reject(session.end({ kind: "abandoned", error })));
    session.signal.throwIfAborted();
    const sentAt = performance.now();
    const seen: { usage?: Usage; tokens?: true; timeIsUp?: true } = {};
    let firstTokenAt: number | undefined;
    const begunAt = (outputTokens: number): number =>
      Math.max(sentAt, (firstTokenAt ?? performance.now()) - LONGEST_LATENCY_MS - outputTokens * LONGEST_TOKEN_MS);
    const onTokens = (): void => {
      seen.tokens = true;
      firstTokenAt ??= performance.now();
      if (!isOnTheClock || !clock.wouldExpire(begunAt(0))) return;
      seen.timeIsUp = true;
      clock.charge(begunAt(0));
    };
    const onUsage = (usage: Usage): void => {
      seen.usage = usage;
    };
    const bill = (usage: Usage | undefined, details: Pick<Charge, "gap" | "finishReason" | "servedModel">): Charge => {
      const { prices } = this.options.settings;
      const charge = { usage: usage ?? NO_USAGE, costUsd: prices && costOf(usage ?? NO_USAGE, prices), ...details };
      if (usage !== undefined || details.gap !== undefined) log.charge(charge);
      return charge;
    };

    const exchange = await question.request({ signal, onTokens, onUsage }).catch((error: unknown) => {
      if (seen.timeIsUp) session.use(bill(seen.usage, { gap: "unreported" }));
      else bill(seen.usage, { gap: seen.tokens && "broken" });
      throw error;
    });
    if (exchange.kind === "failure") {
      bill(exchange.usage ?? seen.usage, { gap: exchange.usage === undefined ? seen.tokens && "broken" : undefined });
      return { failure: this.tidy(exchange.failure) };
    }
    const { usage, finishReason, servedModel } = exchange.reply;
    const gap = usage === undefined && !exchange.unbilled ? "unreported" : undefined;
    const charge = bill(usage, { gap, finishReason, servedModel });
    const reply = { ...exchange, charge, begunAt: begunAt(usage?.outputTokens ?? Infinity) };
    if (exchange.ending === undefined) return { reply };
    const category = exchange.category && exchange.category !== finishReason ? ` (${exchange.category})` : "";
    const description = `The reply ended with "${finishReason}"${category}.`;
    return { reply, failure: this.tidy({ kind: exchange.ending, description }) };
  }

  private tidy(failure: Failure): Failure {
    const description = this.redact(failure.description).replace(/\s+/g, " ").slice(0, LONGEST_DESCRIPTION);
    return { ...failure, description };
  }

  private endingOf({ failure, tries, stopsRun }: Extract<Delivery<unknown>, { kind: "failed" }>): Ending {
    const said = `${this.name}: ${failure.description}${tries > 1 ? ` (tried ${tries} times)` : ""}`;
    if (!stopsRun) return { kind: "stopped", stopReason: "errored", problem: said };
    switch (failure.kind) {
      case "refusal":
      case "recitation": {
        const advice = "The provider blocks the task: it refused the first request, which is the same for all samples.";
        return { kind: "blocked", blocker: "work", problem: `${said}\n${advice} Check the account's access.` };
      }
      case "context-overflow": {
        const advice = "Not even the first request fits. Check the server's context and --max-output-tokens.";
        return { kind: "blocked", blocker: "input", problem: `${said}\n${advice}` };
      }
      case "bad-setup":
      case "not-found":
      case "rejected": {
        const advice = `Check the model's name, its options, the base URL and ${this.client.keyVariable}.`;
        return { kind: "blocked", blocker: "input", problem: `${said}\n${advice}` };
      }
      default:
        return { kind: "blocked", blocker: "work", problem: said };
    }
  }
}
