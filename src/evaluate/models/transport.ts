import { pipeline, type Readable } from "node:stream";
import { createBrotliDecompress, createGunzip, createInflate } from "node:zlib";
import { InputError } from "../../base/errors.ts";

export type HttpRequest = Readonly<{ url: string; headers: Readonly<Record<string, string>>; body: string }>;
export type HttpHeaders = Readonly<Record<string, string | string[] | undefined>>;
export type HttpResponse = Readonly<{ status: number; headers: HttpHeaders; body: Readable }>;
export type Transport = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const DECODERS = new Map([
  ["gzip", createGunzip],
  ["x-gzip", createGunzip],
  ["deflate", createInflate],
  ["br", createBrotliDecompress],
]);

/** Posts to one server, through the environment's proxy if it has one. A redirect would carry the key, and is not followed. */
export async function openTransport(server: string): Promise<Transport> {
  const dispatcher = await dispatcherFor(new URL(server).hostname);
  return async ({ url, headers, body }, signal) => {
    const { origin, pathname, search } = new URL(url);
    const path = pathname + search;
    const response = await dispatcher.request({ origin, path, method: "POST", headers, body, signal });
    const decoder = DECODERS.get(String(response.headers["content-encoding"]).toLowerCase());
    // The pipeline's errors reach the reader through its last stream.
    const decoded = decoder ? pipeline(response.body, decoder(), () => {}) : response.body;
    return { status: response.statusCode, headers: response.headers, body: decoded };
  };
}

async function dispatcherFor(hostname: string) {
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  // undici's own limits would cut off a model that thinks for five minutes.
  const options = { headersTimeout: 0, bodyTimeout: 0 };
  // A proxy would look for a loopback server on its own machine.
  if (LOOPBACK.test(hostname)) return new Agent(options);
  const proxies = { httpProxy: proxyIn("http_proxy"), httpsProxy: proxyIn("https_proxy") };
  // Many proxies open a tunnel only to port 443, so plain HTTP is forwarded.
  return new EnvHttpProxyAgent({ ...options, ...proxies, proxyTunnel: false });
}

/** As curl does, takes `host:port` for an HTTP proxy. The value may hold a password, so no message repeats it. */
function proxyIn(variable: string): string {
  const value = (process.env[variable] || process.env[variable.toUpperCase()] || "").trim();
  const url = value === "" || value.includes("://") ? value : `http://${value}`;
  if (url === "" || (URL.canParse(url) && /^(https?|socks5?):/i.test(url))) return url;
  throw new InputError(`${variable.toUpperCase()} must be a proxy's address, such as http://proxy.example:3128.`);
}
