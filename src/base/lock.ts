import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { mkdir, readdir, rm, rmdir, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, InputError } from "./errors.ts";

export interface Lock {
  release(): Promise<void>;
}

type Holder = Readonly<{ pid: number; startTime: string; host: string }>;

const CLAIM_NAME = /^(\d+)_(\d*)_[0-9a-f]+_(.*)\.claim$/;
const HEARTBEAT_MS = 10_000;
/** A process on another machine cannot be asked; it counts as dead after this long without a heartbeat. */
const SILENCE_MS = 60_000;
const TRIES = 5;

/**
 * Takes the lock at `path`, a folder, or refuses because a live process has it. `what` names the locked thing.
 * Each process files a claim and then looks for others, so two can never both win, and a dead one's claim is just swept.
 */
export async function acquireLock(path: string, what: string): Promise<Lock> {
  const nonce = randomBytes(4).toString("hex");
  const name = `${process.pid}_${startTimeOf(process.pid) ?? ""}_${nonce}_${thisHost()}.claim`;
  const claim = join(path, name);
  for (let tries = 1; ; tries++) {
    await fileClaim(path, claim);
    const rival = await liveRival(path, name);
    if (rival === undefined) return hold(path, claim);
    await rm(claim, { force: true });
    if (tries === TRIES) {
      const where = rival.host === thisHost() ? "" : ` on ${rival.host}`;
      throw new InputError(`${what} is in use by process ${rival.pid}${where}. Wait for it to end, or stop it.`);
    }
    // Two newcomers may have seen each other and both stepped back.
    await sleep(Math.random() * 80);
  }
}

/** Whether a live process has the lock. Changes nothing. */
export async function isHeld(path: string): Promise<boolean> {
  for (const name of await readdir(path).catch(() => [])) {
    const holder = holderOf(name);
    if (holder !== undefined && (await isAlive(holder, join(path, name)))) return true;
  }
  return false;
}

/** Whether a holder showed life lately. It may be one whose process we cannot see, as in another container. */
export async function wasHeldLately(path: string): Promise<boolean> {
  const claims = await readdir(path).catch(() => []);
  return (await Promise.all(claims.map((name) => hasHeartbeat(join(path, name))))).includes(true);
}

async function fileClaim(folder: string, claim: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  try {
    await writeFile(claim, "");
  } catch (error) {
    // The last holder removed the folder just now.
    if (codeOf(error) !== "ENOENT") throw error;
    await fileClaim(folder, claim);
  }
}

function hold(folder: string, claim: string): Lock {
  const heartbeat = setInterval(() => utimes(claim, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  return {
    async release() {
      clearInterval(heartbeat);
      await rm(claim, { force: true });
      // The folder stays if another process has filed a claim meanwhile.
      await rmdir(folder).catch(() => {});
    },
  };
}

async function liveRival(folder: string, ownName: string): Promise<Holder | undefined> {
  for (const name of await readdir(folder)) {
    const holder = holderOf(name);
    if (holder === undefined || name === ownName) continue;
    if (await isAlive(holder, join(folder, name))) return holder;
    await rm(join(folder, name), { force: true });
  }
  return undefined;
}

function holderOf(claimName: string): Holder | undefined {
  const [, pid, startTime = "", host = ""] = CLAIM_NAME.exec(claimName) ?? [];
  return pid === undefined ? undefined : { pid: Number(pid), startTime, host };
}

async function isAlive(holder: Holder, claim: string): Promise<boolean> {
  return holder.host === thisHost() ? isRunning(holder) : hasHeartbeat(claim);
}

async function hasHeartbeat(claim: string): Promise<boolean> {
  const touchedAt = (await stat(claim).catch(() => undefined))?.mtimeMs ?? 0;
  return Date.now() - touchedAt < SILENCE_MS;
}

function isRunning({ pid, startTime }: Holder): boolean {
  // The start time tells the holder from a later process that was given its id.
  if (startTime !== "") return startTimeOf(pid) === startTime;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Undefined if the process has ended, or the system has no `/proc`. */
function startTimeOf(pid: number): string | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}
