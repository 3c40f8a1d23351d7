import { setTimeout as sleep } from "node:timers/promises";
import type { StopReason } from "../../records/record.ts";
import type { Reply } from "../agent.ts";
import type { Blocker, Session } from "../session.ts";
import type { Conversation } from "./conversation.ts";
import type { Failure } from "./failures.ts";
import { Client, type ClientOptions } from "./request.ts";

export type Turn =
  /** With a `stopReason`, this reply is the attempt's last. */
  | Readonly<{ kind: "replied"; reply: Reply; stopReason?: StopReason }>
  | Readonly<{ kind: "failed"; stopReason: StopReason; problem?: string; blocker?: Blocker }>;

export type ModelOptions = ClientOptions;

const LONGEST_BACK_OFF_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
const LONGEST_DESCRIPTION = 1000;

/** A model behind its provider's API, shared by a run's attempts. */
export class Model {
  private readonly warnings = new Set<string>();
  private hasReplied = false;

  readonly server: string;
  readonly redact: (text: string) => string;

  private constructor(
    private readonly id: string,
    private readonly client: Client,
    private readonly options: ModelOptions,
  ) {
    this.server = client.server;
    this.redact = client.redact;
  }

  /** Sends nothing yet. */
  static async open(id: string, options: ModelOptions): Promise<Model> {
    return new Model(id, await Client.open(id, options), options);
  }

  /** Gets the next reply and adds it to the conversation, waiting out failures that may pass. */
  async ask(conversation: Conversation, { signal, clock, hasBegun }: Session): Promise<Turn> {
    const { connection, reporter } = this.options;
    for (let retries = 0; ; retries++) {
      const sentAt = performance.now();
      const exchange = await this.client.request(conversation, { signal });
      if (exchange.kind === "reply") {
        this.hasReplied = true;
        conversation.addReply(exchange.message);
        return { kind: "replied", reply: exchange.reply, stopReason: exchange.ending };
      }
      const result = exchange.failure;
      const description = this.redact(result.description).replace(/\s+/g, " ").slice(0, LONGEST_DESCRIPTION);
      const waitMs = retries < connection.retries ? waitBeforeRetry(result, retries) : undefined;
      clock.excuse(sentAt, performance.now() + (waitMs ?? 0));
      if (waitMs === undefined) return this.giveUp({ ...result, description }, retries + 1, hasBegun);
      const notice = `${description} (trying again in ${(waitMs / 1000).toFixed(1)} s)`;
      reporter[waitMs > LONGEST_BACK_OFF_MS ? "info" : "debug"](notice);
      if (retries === 3)
        this.warnOnce(`${this.server} keeps failing, and is being retried: ${description}`, result.kind);
      await sleep(waitMs, undefined, { signal });
    }
  }

  private giveUp({ kind, description }: Failure, tries: number, hasBegun: boolean): Turn {
    if (hasBegun && (kind === "context-overflow" || kind === "refusal")) return { kind: "failed", stopReason: kind };
    const errored = (problem: string, blocker?: Blocker): Turn => ({
      kind: "failed",
      stopReason: "errored",
      problem,
      blocker,
    });
    const said = `${this.id} at ${this.server}: ${description}`;
    // The first request is the same for every sample, so the fault lies in the run's set-up or the account.
    if (kind === "context-overflow") {
      return errored(`${said}\nNot even the first request fits. Check the server's context and --max-output-tokens.`);
    }
    if (kind === "refusal") return errored(`${said}\nThe first request was blocked. Check the account's access.`);
    if (kind === "bad-setup") {
      return errored(
        `${said}\nCheck the model's name, its options, the base URL and ${this.client.keyVariable}.`,
        "input",
      );
    }
    // A server that has never answered is more likely a wrong address than an outage.
    const isBlocked = kind === "no-credit" || (kind === "unreachable" && !this.hasReplied);
    return errored(tries > 1 ? `${said} (tried ${tries} times)` : said, isBlocked ? "work" : undefined);
  }

  private warnOnce(text: string, topic = text): void {
    if (!this.warnings.has(topic)) this.options.reporter.warn(text);
    this.warnings.add(topic);
  }
}

/** Undefined if asking again is of no use. */
function waitBeforeRetry({ kind, retryAfterMs }: Failure, retries: number): number | undefined {
  if (kind !== "transient" && kind !== "rate-limit" && kind !== "unreachable") return undefined;
  if (retryAfterMs !== undefined) return retryAfterMs <= LONGEST_RETRY_AFTER_MS ? retryAfterMs : undefined;
  // Rate limits are counted by the minute, so their waits must add up to more than one.
  const backOffMs = Math.min(LONGEST_BACK_OFF_MS, (kind === "rate-limit" ? 2000 : 250) * 2 ** retries);
  // The jitter keeps attempts that failed together from coming back together.
  return backOffMs * (0.5 + Math.random() / 2);
}
