import type { JSONObject, JSONValue } from "@ai-sdk/provider";
import { InputError, messageOf } from "../../base/errors.ts";
import type { Codec } from "./protocols/codec.ts";
import { isObject } from "./protocols/json.ts";
import { PROVIDERS, type Provider } from "./providers.ts";

/** We write these fields of a request, whatever the options say. */
const OWN_FIELDS = ["messages", "tools", "stream"];

/** The user's options, which may stand under the provider's name, as the AI SDK's manual writes them. */
export function flattenOptions(options: JSONObject, provider: Provider): JSONObject {
  const entries = Object.entries(options).flatMap(([name, value]) => {
    const owner = [...PROVIDERS].find(([prefix, { optionsKey }]) => name === prefix || name === optionsKey)?.[1];
    if (owner === undefined) return [[name, value] as const];
    if (owner === provider && isObject(value)) return Object.entries(flattenOptions(value, provider));
    throw new InputError(`--provider-options: "${name}" holds no options for this model's provider.`);
  });
  for (const [index, [name]] of entries.entries()) {
    if (OWN_FIELDS.includes(name)) throw new InputError(`--provider-options cannot set "${name}".`);
    if (entries.findIndex(([other]) => other === name) < index)
      throw new InputError(`--provider-options sets "${name}" twice.`);
  }
  return Object.fromEntries(entries);
}

/**
 * Refuses options that the provider's SDK would drop. It does not export its schemas, so we let it write a request that is
 * never sent, and see which options it does not look at.
 */
export async function checkOptions(options: JSONObject, { optionsKey }: Provider, codec: Codec): Promise<void> {
  const unread = new Set<string>();
  const watch = (value: JSONValue | undefined, path: string): JSONValue | undefined => {
    if (Array.isArray(value)) return value.map((item, index) => watch(item, `${path}${index}.`) ?? null);
    if (!isObject(value)) return value;
    const watched: JSONObject = {};
    for (const [name, field] of Object.entries(value)) {
      let inner: JSONValue | undefined;
      unread.add(path + name);
      const get = () => {
        if (unread.delete(path + name)) inner = watch(field, `${path}${name}.`);
        return inner;
      };
      Object.defineProperty(watched, name, { enumerable: true, get });
    }
    return watched;
  };

  let isWritten = false;
  const prompt = [{ role: "user" as const, content: [{ type: "text" as const, text: "Hello." }] }];
  await codec({ prompt, providerOptions: { [optionsKey]: watch(options, "") as JSONObject } }, () => {
    isWritten = true;
    return Promise.reject(new Error("This request is not to be sent."));
  }).catch((error: unknown) => {
    if (!isWritten) throw new InputError(`--provider-options: ${describeSdkError(error)}`);
  });
  if (unread.size === 0) return;
  const names = [...unread].map((name) => `"${name}"`).join(", ");
  throw new InputError(
    `--provider-options: the AI SDK's ${optionsKey} provider has no option ${names}. Its names are in camelCase.`,
  );
}

export function describeSdkError(error: unknown): string {
  return error instanceof Error && error.cause ? `${error.message}: ${messageOf(error.cause)}` : messageOf(error);
}
