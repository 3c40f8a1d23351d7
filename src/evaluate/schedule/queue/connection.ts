import { Redis } from "ioredis";
import { InputError, messageOf, WorkError } from "../../../base/errors.ts";
import type { Reporter } from "../../../base/reporter.ts";
import { unlessAborted } from "../../../base/waiting.ts";

const RECONNECT_MS = 500;
const CONNECT_TIMEOUT_MS = 10_000;

export interface Connection {
  readonly redis: Redis;
  /** The server's address, without its password. */
  readonly address: string;
}

/** Fails at once if the server cannot be reached now. A later outage is waited out, however long it lasts. */
export async function connect(queueUrl: string, reporter: Reporter): Promise<Connection> {
  const url = parseQueueUrl(queueUrl);
  const address = `${url.protocol}//${url.host}`;
  const redis = new Redis(url.href, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
  });
  const refusal = new Promise<never>((_, reject) => redis.on("error", reject));
  try {
    await Promise.race([refusal, unlessAborted(redis.connect(), AbortSignal.timeout(CONNECT_TIMEOUT_MS))]);
  } catch (cause) {
    redis.disconnect();
    throw new WorkError(`Cannot use the queue at ${address}: ${messageOf(cause) || "no connection"}`, { cause });
  }
  let isDown = false;
  redis.on("reconnecting", () => {
    if (!isDown) reporter.warn(`Lost the queue at ${address}. Waiting for it to come back.`);
    isDown = true;
  });
  redis.on("ready", () => {
    reporter.info(`The queue at ${address} is back.`);
    isDown = false;
  });
  return { redis, address };
}

/** No message repeats the URL, which may hold a password. */
function parseQueueUrl(text: string): URL {
  const spelled = text.trim().replace(/^valkey/, "redis");
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (url?.hostname && ["redis:", "rediss:"].includes(url.protocol)) return url;
  throw new InputError(
    "The queue's URL must have the form redis://[:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS.",
  );
}

/** Tidying up is given a moment, and is skipped if the server is down. */
export async function briefly(work: Promise<unknown>): Promise<void> {
  await unlessAborted(work, AbortSignal.timeout(5000)).catch(() => {});
}
