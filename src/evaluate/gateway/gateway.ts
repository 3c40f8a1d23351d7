import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { messageOf } from "../../base/errors.ts";
import { GATEWAY_THREAD } from "../../results/store/record.ts";
import type { Session } from "../attempt/session.ts";
import type { Model } from "../models/model.ts";
import { type Admission, admitBody, admitHeaders, Denial, quoted } from "./admission.ts";
import type { Traffic } from "./traffic.ts";

/** Providers take no larger request. */
const LONGEST_BODY = 32 * 2 ** 20;
/** Of all the requests that one attempt has under way. */
const MOST_BYTES = 4 * LONGEST_BODY;
/** Further denials are only counted. */
const MOST_DENIALS_LOGGED = 50;
const MOST_TOKEN_COUNTS = 1000;

interface GatewayParts {
  readonly admission: Admission;
  /** What the program is given in place of the provider's key. It is good here alone, and until the attempt ends. */
  readonly key: string;
  readonly session: Session;
  readonly model: Model;
  readonly traffic: Traffic;
}

/** One attempt's HTTP server for the program in its sandbox. It listens on no port: it is handed its connections. */
export class Gateway {
  /** The last thing that was denied. */
  lastDenial: string | undefined;
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
    this.answer(request, response),
  );
  private bytesUnderWay = 0;
  private tokenCounts = 0;

  constructor(private readonly parts: GatewayParts) {
    this.server.on("connect", (request: IncomingMessage, socket: Socket) => {
      this.logDenial(request, "the gateway is no proxy");
      socket.destroy();
    });
  }

  accept(connection: Socket): void {
    this.server.emit("connection", connection);
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { admission, key, session, model, traffic } = this.parts;
    const chunks: Buffer[] = [];
    let [bytes, isRelaying] = [0, false];
    try {
      if (session.signal.aborted) throw new Denial(401, "the attempt has ended");
      const route = admission.routeOf(request, key);
      for await (const chunk of request as AsyncIterable<Buffer>) {
        bytes += chunk.length;
        this.bytesUnderWay += chunk.length;
        // The rest is read and dropped, so that the program gets to hear why.
        if (bytes > LONGEST_BODY || this.bytesUnderWay > MOST_BYTES) chunks.length = 0;
        else chunks.push(chunk);
      }
      const text = Buffer.concat(chunks.splice(0));
      if (text.length < bytes) throw new Denial(413, "the request is too large");
      const admitted = {
        route,
        body: admitBody(route, text.toString()),
        headers: admitHeaders(route, request.headers),
      };
      isRelaying = !route.countsTokens;
      if (isRelaying) return await traffic.relay(admitted, request.headers, response);
      if (++this.tokenCounts > MOST_TOKEN_COUNTS) throw new Denial(400, "tokens were counted too often");
      const forwarded = { ...route, ...route.dialect, headers: admitted.headers, body: JSON.stringify(admitted.body) };
      const counted = await model.client.countTokens(forwarded, session.signal);
      response.writeHead(counted.status, { "content-type": "application/json" }).end(counted.text);
    } catch (error) {
      // JSON that is nested too deeply overflows the stack.
      const denial = error instanceof RangeError ? new Denial(400, "the body is nested too deeply") : error;
      if (denial instanceof Denial) return this.deny(request, response, denial);
      response.destroy();
      // Left to go on, the program would be scored for a fault of ours.
      if (isRelaying) session.stop("errored", `The gateway failed: ${messageOf(error)}`);
    } finally {
      this.bytesUnderWay -= bytes;
    }
  }

  private deny(request: IncomingMessage, response: ServerResponse, { status, message: reason }: Denial): void {
    const message = this.logDenial(request, reason);
    // Each provider's clients find their fields in this.
    const body = { type: "error", error: { type: "invalid_request_error", code: status, message } };
    response.writeHead(status, { "content-type": "application/json", "x-should-retry": "false" });
    response.end(JSON.stringify(body));
  }

  private logDenial({ method, url = "" }: IncomingMessage, reason: string): string {
    const { session, key } = this.parts;
    const text = `The gateway denied ${method} ${quoted(url.replaceAll(key, "KEY"))}: ${reason}.`;
    if (session.signal.aborted) return text;
    this.lastDenial = text;
    if (++session.deniedRequests <= MOST_DENIALS_LOGGED) session.note({ role: "system", text, thread: GATEWAY_THREAD });
    return text;
  }
}
