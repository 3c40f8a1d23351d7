import type {
  JSONObject,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  SharedV3Warning,
} from "@ai-sdk/provider";
import type { HttpRequest } from "../transport.ts";
import { asText } from "./json.ts";

export type Access = Readonly<{ baseURL: string; apiKey: string | undefined }>;

export interface Decoded {
  readonly content: readonly LanguageModelV3Content[];
  /** What must go back with the message, beside its content. */
  readonly fields?: JSONObject;
  readonly warnings: readonly SharedV3Warning[];
}

/** Writes a call as a request, has `send` fetch the whole response, and reads the reply's content from it. */
export type Codec = (
  call: LanguageModelV3CallOptions,
  send: (request: HttpRequest) => Promise<JSONObject>,
) => Promise<Decoded>;

/** A codec from one of the AI SDK's providers. `forSdk` gives the part of a response that it is to read. */
export function sdkCodec(
  create: (send: typeof fetch) => LanguageModelV3,
  forSdk: (body: JSONObject) => JSONObject,
): Codec {
  return async (call, send) =>
    await create(async (url, { headers, body } = {}) => {
      const request = { url: String(url), headers: Object.fromEntries(new Headers(headers)), body: asText(body) };
      return Response.json(forSdk(await send(request)));
    }).doGenerate(call);
}
