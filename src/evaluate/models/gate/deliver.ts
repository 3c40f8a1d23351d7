import { setTimeout as sleep } from "node:timers/promises";
import { withJitter } from "../../../base/waiting.ts";
import type { Failure, FailureKind } from "../failures/failures.ts";
import type { Caller, Gate, Permit } from "./gate.ts";

/** A request is given up once it has failed this often while the endpoint answered others. */
const STRIKES_ALLOWED = 12;
/** One that is told to come back later is also given this long: a busy server turns requests away at random. */
const BUSY_PATIENCE_MS = 30 * 60_000;
/** After so many failures with no answer to anyone, a probe tells an outage from a fault of this request. */
const FAILURES_BEFORE_PROBING = 4;
/** An endpoint that has never answered, and fails this often in a way that no outage explains, is set up wrongly. */
const FAILURES_OF_A_WRONG_ADDRESS = 9;
/** A wrong key or model, reported by an endpoint that has answered before, is believed the third time. */
const FAILURES_OF_A_BAD_SETUP = 3;
const FIRST_BACK_OFF_MS = 250;
const LONGEST_BACK_OFF_MS = 4000;

/** What came of sending once. A refusal inside a reply has both a `failure` and a `reply`. */
export type Sent<Reply> = Readonly<{ reply: Reply; failure?: undefined } | { reply?: Reply; failure: Failure }>;

export interface Request<Reply> extends Caller {
  send(): Promise<Sent<Reply>>;
  /** Sends a harmless request to the same model. Gives nothing if it is answered. */
  probe(): Promise<Failure | undefined>;
  /** The first request of an attempt is the same for every sample, so it says nothing about this one. */
  readonly isFirst: boolean;
  /** The most times that it is sent again, whatever the cause. */
  readonly retries?: number;
  onRetry(failure: Failure): void;
}

export type Delivery<Reply> =
  | Readonly<{ kind: "replied"; reply: Reply }>
  /** The model's own doing, which ends the attempt and is scored. */
  | Readonly<{ kind: "ended"; stopReason: "refusal" | "recitation" | "context-overflow"; reply?: Reply }>
  /** `stopsRun` if no other request could do better. */
  | Readonly<{ kind: "failed"; failure: Failure; tries: number; stopsRun: boolean }>;

/** Sends a request through the gate until there is a reply, or evidence of whose doing its failure is. */
export async function deliver<Reply>(gate: Gate, request: Request<Reply>): Promise<Delivery<Reply>> {
  const history = new History(gate);
  for (;;) {
    const permit = await gate.enter(request);
    const sentAt = Date.now();
    const { reply, failure } = await holding(permit, request.send);
    if (failure === undefined) {
      gate.hasConversed ||= !request.isFirst;
      permit.answered();
      return { kind: "replied", reply };
    }
    if (!request.isFirst && (failure.kind === "context-overflow" || failure.kind === "recitation")) {
      permit.abandoned();
      return { kind: "ended", stopReason: failure.kind, reply };
    }

    const verdict = history.judge(failure, request);
    // A suspended account or a broken endpoint answers in the same words as a provider that objects to this request.
    const isInDoubt = !request.isFirst && mayBeThisRequest(failure, verdict, gate);
    let probed: Failure | undefined;
    if (isInDoubt) {
      permit.abandoned();
      probed = await probe(gate.permit(request), request, verdict === "retry");
      if (probed === undefined && gate.blockedAt < sentAt) {
        if (failure.kind === "refusal") return { kind: "ended", stopReason: "refusal", reply };
        return { kind: "failed", failure, tries: history.tries, stopsRun: false };
      }
      // An endpoint that has never answered, and turns a harmless request away too, has no outage to wait for.
      if (gate.answers === 0 && (probed?.kind === "rejected" || probed?.kind === "suspended")) {
        return { kind: "failed", failure: probed, tries: history.tries, stopsRun: true };
      }
    } else permit.failed(failure, verdict === "retry");
    if (verdict !== "retry") {
      const stopsRun = verdict === "stop-run";
      return { kind: "failed", failure: stopsRun ? failure : (probed ?? failure), tries: history.tries, stopsRun };
    }

    request.onRetry(probed ?? failure);
    await sleep(history.backOffMs(), undefined, { signal: request.signal });
    if (request.retries !== undefined) continue;
    // The refused request is not sent to a suspended account again and again.
    while (probed?.kind === "suspended") probed = await probe(await gate.enter(request), request, true);
    if (history.needsProbe()) await probe(await gate.enter(request), request, true);
  }
}

function mayBeThisRequest({ kind }: Failure, verdict: Verdict, { hasConversed }: Gate): boolean {
  // A wrong option may show only once there is a history, which a probe lacks.
  if (kind === "bad-setup") return verdict === "stop-run" && hasConversed;
  return kind === "refusal" || (kind === "rejected" && verdict === "retry");
}

async function probe(permit: Permit, request: Request<unknown>, willRetry: boolean): Promise<Failure | undefined> {
  const failure = await holding(permit, request.probe);
  if (failure === undefined) {
    permit.answered();
    return undefined;
  }
  const judged: Failure = failure.kind === "refusal" ? { ...failure, kind: "suspended" } : failure;
  permit.failed(judged, willRetry);
  return judged;
}

async function holding<T>(permit: Permit, send: () => Promise<T>): Promise<T> {
  try {
    return await send();
  } catch (error) {
    permit.abandoned();
    throw error;
  }
}

type Verdict = "retry" | "give-up" | "stop-run";

/** The failures of one request so far. */
class History {
  tries = 0;
  private strikes = 0;
  private firstStrikeAt = 0;
  private badSetups = 0;
  private answersSeen: number;

  constructor(private readonly gate: Gate) {
    this.answersSeen = gate.answers;
  }

  judge(failure: Failure, { isFirst, retries }: Request<unknown>): Verdict {
    this.tries++;
    if (this.gate.answers > this.answersSeen && this.strikes++ === 0) this.firstStrikeAt = Date.now();
    this.answersSeen = this.gate.answers;
    const { kind } = failure;
    if (kind === "no-credit" || (isFirst && kind === "context-overflow")) return "stop-run";
    if (kind === "history-dropped" || (!isFirst && kind === "rejected" && retries !== undefined)) return "give-up";

    const isTaskBlocked = isFirst && (kind === "refusal" || kind === "recitation" || kind === "rejected");
    const isOutOfRetries = this.tries > (retries ?? Infinity);
    if (this.gate.answers === 0) {
      if (WRONG_FROM_THE_START.includes(kind) || isTaskBlocked) return "stop-run";
      if (kind === "unreachable" && isOutOfRetries) return "stop-run";
      const isHopeless = (kind === "unreachable" || kind === "unusable") && retries === undefined;
      if (isHopeless && this.tries >= FAILURES_OF_A_WRONG_ADDRESS) return "stop-run";
    }
    if (kind === "bad-setup" && (++this.badSetups >= FAILURES_OF_A_BAD_SETUP || isOutOfRetries)) return "stop-run";
    if (!(retries === undefined ? this.isSingledOut(failure) : isOutOfRetries)) return "retry";
    return isTaskBlocked ? "stop-run" : "give-up";
  }

  needsProbe(): boolean {
    return this.tries >= FAILURES_BEFORE_PROBING && this.gate.answers === this.answersSeen;
  }

  backOffMs(): number {
    return withJitter(Math.min(LONGEST_BACK_OFF_MS, FIRST_BACK_OFF_MS * 2 ** (this.tries - 1)));
  }

  private isSingledOut({ kind, status, retryAfterMs }: Failure): boolean {
    const isBusy = kind === "rate-limit" || kind === "quota" || status === 503 || status === 529;
    const patienceMs = isBusy || retryAfterMs !== undefined ? BUSY_PATIENCE_MS : 0;
    return this.strikes >= STRIKES_ALLOWED && Date.now() - this.firstStrikeAt >= patienceMs;
  }
}

/** From an endpoint that has never answered, these are no outage. */
const WRONG_FROM_THE_START: readonly FailureKind[] = ["bad-setup", "not-found", "suspended"];
