import type { ServerResponse } from "node:http";
import type { JSONObject } from "@ai-sdk/provider";
import type { Relay, StreamEvent } from "../models/relay.ts";

/** Shorter than the time after which clients take silence for a dead connection. */
export const KEEP_ALIVE_MS = 15_000;
/** More of a stream than this is not held back. */
const MOST_HELD = 8 * 2 ** 20;

/** A longer response is not kept for a replay. */
export const MOST_COPIED = 4 * 2 ** 20;

export type ResponseCopy = Readonly<{ status: number; isStream: boolean; text: string }>;

interface OutletOptions {
  readonly isStream: boolean;
  /** Whether output goes to the program as it arrives, or only once the whole reply has. */
  readonly isLive: boolean;
  isExtra?(event: JSONObject): boolean;
}

/**
 * A response on its way to the program. Its beginning waits for the model's first output, so that a failed request can
 * be sent again unnoticed. Its end waits until the reply has been judged and logged.
 */
export class Outlet implements Relay {
  /** Whether some of the response has left, so that no other can take its place. */
  hasBegun = false;
  private response: ServerResponse | undefined;
  private whole: Readonly<{ status: number; text: string }> | undefined;
  private passable = "";
  private held = "";
  private streamed: string | undefined = "";
  private isFinished = false;

  constructor(private readonly options: OutletOptions) {}

  get isAttached(): boolean {
    return this.response !== undefined;
  }

  /** Whether the program can still be told of a failure in the provider's own way. */
  get canFail(): boolean {
    return this.response !== undefined && (this.whole === undefined || !this.response.headersSent);
  }

  /** The response so far, unless it is too long. */
  get copy(): ResponseCopy | undefined {
    const { status = 200, text = this.streamed } = this.whole ?? {};
    return text === undefined || text.length > MOST_COPIED ? undefined : { status, isStream: !this.whole, text };
  }

  /** A program that has hung up may come back for the same reply. */
  attach(response: ServerResponse): void {
    if (response.destroyed) return;
    this.response = response;
    // White space means nothing before JSON or between events. Not every client can read a stream's comments.
    const timer = setInterval(() => this.write("\n"), KEEP_ALIVE_MS);
    response.on("close", () => {
      clearInterval(timer);
      if (this.response === response) this.response = undefined;
    });
    if (this.isFinished) this.finish();
  }

  /** Forgets a response that failed. */
  reset(): void {
    [this.whole, this.passable, this.held, this.streamed] = [undefined, "", "", ""];
  }

  onWhole(status: number, text: string): void {
    this.reset();
    this.whole = { status, text };
  }

  onEvent({ text, json, isMidReply }: StreamEvent): void {
    if (json !== undefined && this.options.isExtra?.(json)) return;
    this.held += text;
    if (this.streamed !== undefined)
      this.streamed = this.streamed.length > MOST_COPIED ? undefined : this.streamed + text;
    const isWanted = this.hasBegun || (this.options.isLive && this.isAttached);
    if (!(isMidReply && isWanted) && this.held.length <= MOST_HELD) return;
    this.passable += this.held;
    this.held = "";
  }

  flush(): Promise<void> | undefined {
    if (this.passable === "") return undefined;
    this.hasBegun = true;
    const hasRoom = this.write(this.passable);
    this.passable = "";
    const { response } = this;
    if (hasRoom || response === undefined) return undefined;
    return new Promise((resolve) => {
      const goOn = (): void => {
        response.off("drain", goOn).off("close", goOn);
        resolve();
      };
      response.on("drain", goOn).on("close", goOn);
    });
  }

  /** Sends all that is left. */
  finish(): void {
    this.isFinished = true;
    const { response, whole } = this;
    if (response === undefined) return;
    this.hasBegun = true;
    if (!response.headersSent) response.writeHead(whole?.status ?? 200, headersFor(whole === undefined));
    response.end(whole?.text ?? this.passable + this.held);
    this.response = undefined;
    this.reset();
  }

  /** Cuts the connection, so that the program cannot take what it has for a whole reply. */
  cut(): void {
    this.response?.destroy();
    this.response = undefined;
  }

  private write(text: string): boolean {
    if (this.response?.headersSent === false) this.response.writeHead(200, headersFor(this.options.isStream));
    return this.response?.write(text) ?? true;
  }
}

export function headersFor(isStream: boolean): Record<string, string> {
  return { "content-type": isStream ? "text/event-stream" : "application/json" };
}
