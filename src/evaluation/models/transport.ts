import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";

const MAX_RESPONSE_BYTES = 128 * 2 ** 20;

/**
 * The `fetch` that providers are given. Node's own gives up after five minutes without headers, which a reasoning model
 * can need, and follows redirects with the key attached. `scrub` sees each body before anything else does.
 */
export function createTransport(scrub: (body: string) => string): typeof fetch {
  return async (url, init = {}) => {
    const response = await send(new URL(url instanceof Request ? url.url : url), init);
    const body = scrub(await readBody(response));
    const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(body || null, { status: response.statusCode, headers });
  };
}

function send(url: URL, { method, headers, body, signal }: RequestInit): Promise<IncomingMessage> {
  const request = url.protocol === "https:" ? httpsRequest : httpRequest;
  return new Promise((resolve, reject) => {
    const options = { method, headers: Object.fromEntries(new Headers(headers)), signal: signal ?? undefined };
    request(url, options, resolve).on("error", reject).end(body);
  });
}

async function readBody(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) throw new Error(`The response has more than ${MAX_RESPONSE_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
