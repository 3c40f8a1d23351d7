import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { causeOf, codeOf, InputError } from "../base/errors.ts";

const LOOPBACK = "127.0.0.1";
/** Only the site's own files, whatever else lies in its folder. */
const SITE_FILE = /^\/(index\.html|app\.js|app\.css|licenses\.txt|data(?:\/[a-z0-9-]+)+\.js)$/;
const TYPES = new Map(Object.entries({ ".html": "text/html", ".js": "text/javascript", ".css": "text/css" }));

export type SiteServer = Readonly<{ url: string; close(): Promise<void> }>;
type Reply = Readonly<{ status: number; body: string | Buffer; type?: string }>;

/** Serves a site to this machine alone. Port 0 is any free one. */
export async function serveSite(folder: string, port = 0): Promise<SiteServer> {
  if (port > 65_535) throw new InputError(`There is no port ${port}: the highest is 65535.`);
  const server = createServer(async (request, response) => {
    const { status, body, type = "text/plain" } = await replyTo(request, folder);
    response.writeHead(status, {
      "Content-Type": `${type}; charset=utf-8`,
      "Cache-Control": "no-cache",
      "X-Content-Type-Options": "nosniff",
      // Data files are scripts, which any page in the same browser could otherwise load and read.
      "Cross-Origin-Resource-Policy": "same-origin",
    });
    response.end(body);
  });
  await once(server.listen(port, LOOPBACK), "listening").catch((cause: unknown) => {
    const why = codeOf(cause) === "EADDRINUSE" ? "it is in use" : causeOf(cause);
    throw new InputError(`Cannot listen on port ${port}: ${why}. Choose another with --port.`, { cause });
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function replyTo({ method, url = "", headers }: IncomingMessage, folder: string): Promise<Reply> {
  // A page elsewhere can point its own host name at this address.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(headers.host ?? "")) return { status: 403, body: "Unknown host." };
  if (method !== "GET" && method !== "HEAD") return { status: 405, body: "The site is read-only." };
  const [, name] = SITE_FILE.exec(url.replace(/\?.*/, "").replace(/^\/$/, "/index.html")) ?? [];
  const body = name && (await readFile(join(folder, name)).catch(() => undefined));
  return name && body ? { status: 200, body, type: TYPES.get(extname(name)) } : { status: 404, body: "Not found." };
}
