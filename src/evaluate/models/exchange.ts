import { UNREADABLE_CALL } from "../../results/publish/publishable.ts";
import type { Usage } from "../../results/store/record.ts";
import type { Reply } from "../agents/agent.ts";
import { type AssistantMessage, newCallId, toAssistantMessage, toReply } from "./conversation.ts";
import type { Failure, MalformedCall } from "./failures/failures.ts";
import type { Decoded } from "./protocols/codec.ts";
import { isObject } from "./protocols/json.ts";
import type { Outcome, Protocol } from "./protocols/protocol.ts";

export type Exchange =
  | Readonly<{
      kind: "reply";
      reply: Reply;
      /** For `Conversation.addReply`. */
      message: AssistantMessage;
      /** This reply is the attempt's last. */
      ending?: "refusal" | "recitation" | "context-overflow";
      /** The provider's reason for a refusal. */
      category?: string;
      /** The reply came as an HTTP error, so its missing usage is no gap in the bill. */
      unbilled?: true;
    }>
  /** A request that failed after its status of 200 may still be billed. */
  | Readonly<{ kind: "failure"; failure: Failure; usage?: Usage }>;

/** A response, as far as it was read. */
export interface Received {
  readonly outcome: Outcome;
  readonly usage?: Usage;
  readonly malformed?: MalformedCall;
  readonly unbilled?: true;
}

const HALF_CALL = "Nothing was run, because this call is not complete.";
const LONGEST_QUOTED_ERROR = 1000;

/** A response is a reply only on evidence that the model wrote it, and ended it or met a limit. */
export function judge(received: Received, decoded: Decoded, protocol: Protocol): Exchange {
  const { outcome, usage, malformed, unbilled } = received;
  const { content, fields } = decoded;
  const facts = { usage, finishReason: outcome.reason || undefined, servedModel: outcome.servedModel || undefined };
  const reply = { ...toReply(content), ...facts };
  const unusable = (description: string): Exchange => ({
    kind: "failure",
    failure: { kind: "unusable", description },
    usage,
  });

  if (malformed !== undefined || outcome.finish === "malformed-call") {
    const said = (malformed?.description || outcome.detail || outcome.reason || "").slice(0, LONGEST_QUOTED_ERROR);
    const name = reply.calls.at(-1)?.name ?? "unnamed";
    const call = { id: newCallId(), name, input: malformed?.written || outcome.detail || "" };
    const problem = `${UNREADABLE_CALL}: ${said.replace(/\s+/g, " ")}`;
    // A call that we made up would lack the signature that some providers ask for, so the history gets only text.
    const texts = content.filter(({ type }) => type === "text");
    const message = { ...toAssistantMessage(texts, fields), faultyCall: { id: call.id, problem } };
    return { kind: "reply", reply: { ...reply, calls: [call] }, message, unbilled };
  }

  const message = toAssistantMessage(content, fields);
  // Whole calls speak for themselves, if a server gives no finish reason at all.
  const hasWholeCalls = reply.calls.length > 0 && reply.calls.every(({ input }) => isObject(input));
  const finish = outcome.finish ?? (!outcome.reason && hasWholeCalls ? "complete" : undefined);
  if (finish === undefined && outcome.reason) {
    return unusable(`The reply ended with "${outcome.reason}". ${outcome.detail ?? ""}`.trim());
  }
  if (finish === undefined || finish === "complete") {
    // Reasoning may be encrypted, and have no text.
    const hasReasoned = content.some(
      (part) => part.type === "reasoning" && (part.text.trim() || part.providerMetadata),
    );
    if (reply.calls.length === 0 && reply.text.trim() === "" && !hasReasoned)
      return unusable("The response holds no reply.");
    return finish ? { kind: "reply", reply, message } : unusable("The response does not say why the reply ended.");
  }
  if (finish !== "cut") {
    const category = finish === "context-overflow" ? undefined : outcome.detail || outcome.reason;
    return { kind: "reply", reply, message, ending: finish, category };
  }

  const isEmpty = reply.calls.length === 0 && reply.text === "" && reply.reasoning === undefined;
  if (isEmpty && usage?.outputTokens === 0)
    return unusable(`The reply ended with "${outcome.reason}" before its first token.`);

  const [call, part] = [reply.calls.at(-1), content.at(-1)];
  const isHalf =
    call && part?.type === "tool-call" && (protocol.closesCutCalls || !part.input.trim() || !isObject(call.input));
  if (!isHalf) return { kind: "reply", reply: { ...reply, cut: true }, message };
  // As text, the arguments cannot be taken for whole ones by an agent that runs its own tools.
  const calls = reply.calls.with(-1, { ...call, input: typeof call.input === "string" ? call.input : part.input });
  const faultyCall = { id: call.id, problem: HALF_CALL };
  return { kind: "reply", reply: { ...reply, calls, cut: true }, message: { ...message, faultyCall } };
}
