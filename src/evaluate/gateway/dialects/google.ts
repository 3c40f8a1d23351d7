import type { JSONObject, LanguageModelV3Content } from "@ai-sdk/provider";
import { z } from "zod";
import type { Message } from "../../../results/store/record.ts";
import { newCallId, toReply } from "../../models/conversation.ts";
import { googleContent } from "../../models/protocols/google-content.ts";
import { asObject, asObjects, asText } from "../../models/protocols/json.ts";
import type { Dialect } from "./dialect.ts";
import { data, jsonSchema, one, only, texts } from "./fields.ts";

// Google also takes each name in snake_case. Its own libraries send these.
const inlineData = only("mimeType data displayName");
const part = only("text thought thoughtSignature", {
  inlineData,
  functionCall: only("id name", { args: data }),
  functionResponse: only("id name", { response: data, parts: z.array(only("", { inlineData })) }),
});
const content = only("role", { parts: z.array(part) });
const declaration = only("name description", {
  ...{ parameters: jsonSchema, parametersJsonSchema: jsonSchema },
  ...{ response: jsonSchema, responseJsonSchema: jsonSchema },
});
const request = only("", {
  contents: z.array(content),
  systemInstruction: content,
  tools: z.array(only("", { functionDeclarations: z.array(declaration) })),
  toolConfig: only("", { functionCallingConfig: only("mode", { allowedFunctionNames: texts }) }),
  safetySettings: z.array(only("category threshold")),
  generationConfig: only(
    "temperature topP topK seed maxOutputTokens presencePenalty frequencyPenalty responseMimeType",
    {
      thinkingConfig: only("includeThoughts thinkingBudget thinkingLevel"),
      responseSchema: jsonSchema,
      responseJsonSchema: jsonSchema,
      stopSequences: texts,
      candidateCount: one,
    },
  ),
}) as z.ZodType<JSONObject>;

export const googleDialect: Dialect = {
  protocol: googleContent,
  pathsFor(model) {
    const path = model.includes("/") ? `/${model}` : `/models/${model}`;
    return { replies: [`${path}:generateContent`, `${path}:streamGenerateContent`], tokenCount: `${path}:countTokens` };
  },
  query: "alt=sse",
  schemaFor: () => request,
  headers: ["x-goog-api-client"],
  keyHeader: (key) => ({ "x-goog-api-key": key }),
  messagesOf: ({ systemInstruction, contents }) =>
    [{ ...asObject(systemInstruction), role: "system" }, ...asObjects(contents)].flatMap(
      ({ role, parts }: JSONObject): Message[] => {
        if (role === "model") return [toReply(asObjects(parts).map(contentOf))];
        return asObjects(parts).map((given) => messageOf(role === "system" ? "system" : "user", given));
      },
    ),
  toolNamesOf: ({ tools }) =>
    asObjects(tools).flatMap(({ functionDeclarations }) =>
      asObjects(functionDeclarations).map(({ name }) => asText(name)),
    ),
  contentOf: ({ candidates }) => asObjects(asObject(asObjects(candidates)[0]?.content).parts).map(contentOf),
};

function messageOf(role: "system" | "user", { text, functionResponse }: JSONObject): Message {
  if (!functionResponse) return { role, text: asText(text ?? "[file]") };
  const { id, name, response } = asObject(functionResponse);
  const [lone, ...others] = Object.values(asObject(response));
  return {
    role: "tool",
    callId: asText(id),
    name: asText(name),
    text: typeof lone === "string" && others.length === 0 ? lone : JSON.stringify(response ?? {}),
    isError: asObject(response).error ? true : undefined,
  };
}

function contentOf({ text, thought, functionCall }: JSONObject): LanguageModelV3Content {
  if (!functionCall) return { type: thought ? "reasoning" : "text", text: asText(text) };
  const { id, name, args } = asObject(functionCall);
  const input = JSON.stringify(args ?? {});
  return { type: "tool-call", toolCallId: asText(id) || newCallId(), toolName: asText(name), input };
}
