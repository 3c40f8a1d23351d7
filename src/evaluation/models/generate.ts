import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3Reasoning,
  LanguageModelV3StreamPart,
  LanguageModelV3Text,
} from "@ai-sdk/provider";

export type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage" | "warnings"> &
  /** The response as the server sent it, or each chunk of its stream. */
  Readonly<{ bodies: readonly unknown[] }>;

type Block = LanguageModelV3Text | LanguageModelV3Reasoning;

/** Finish reasons with which a server says that it gave up. */
const CUT_OFF = ["error", "abort", "insufficient_system_resource"];

/** One request. A response that the server did not finish is a failure, never a short reply. */
export async function generate(model: LanguageModelV3, call: LanguageModelV3CallOptions, stream: boolean) {
  const generated = stream ? await generateStreamed(model, call) : await generateWhole(model, call);
  const { raw, unified } = generated.finishReason;
  if (CUT_OFF.includes(raw ?? "")) throw new Error(`The reply ended with "${raw}".`);
  if (unified === "other" && raw === undefined && generated.content.length === 0) {
    throw new Error("The response holds no reply, and gives no reason.");
  }
  return generated;
}

async function generateWhole(model: LanguageModelV3, call: LanguageModelV3CallOptions): Promise<Generated> {
  const result = await model.doGenerate(call);
  return { ...result, bodies: [result.response?.body] };
}

async function generateStreamed(model: LanguageModelV3, call: LanguageModelV3CallOptions): Promise<Generated> {
  const { stream } = await model.doStream({ ...call, includeRawChunks: true });
  const parts: LanguageModelV3StreamPart[] = [];
  for await (const part of stream) {
    if (part.type === "error") throw part.error;
    parts.push(part);
  }
  const finish = parts.findLast((part) => part.type === "finish");
  if (finish === undefined || (finish.finishReason.unified === "other" && finish.finishReason.raw === undefined)) {
    throw new Error("The stream ended before the reply did.");
  }
  return {
    content: joinContent(parts),
    finishReason: finish.finishReason,
    usage: finish.usage,
    warnings: parts.flatMap((part) => (part.type === "stream-start" ? part.warnings : [])),
    bodies: parts.flatMap((part) => (part.type === "raw" ? [part.rawValue] : [])),
  };
}

function joinContent(parts: readonly LanguageModelV3StreamPart[]): LanguageModelV3Content[] {
  const content: LanguageModelV3Content[] = [];
  const open = new Map<string, Block>();
  for (const part of parts) {
    if (part.type === "tool-call") content.push(part);
    const type = (["text", "reasoning"] as const).find((kind) => part.type.startsWith(`${kind}-`));
    if (type === undefined || !("id" in part)) continue;
    const key = `${type} ${part.id}`;
    const block: Block = open.get(key) ?? { type, text: "" };
    if (!open.has(key)) content.push(block);
    if ("delta" in part) block.text += part.delta;
    if ("providerMetadata" in part && part.providerMetadata) block.providerMetadata = part.providerMetadata;
    if (part.type.endsWith("-end")) open.delete(key);
    else open.set(key, block);
  }
  return content;
}
