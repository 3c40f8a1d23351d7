import type { JSONObject } from "@ai-sdk/provider";
import { InputError } from "../../base/errors.ts";
import { findProvider, type Provider } from "./providers.ts";

/** The key that this process holds for a provider. */
export function keyFor({ keyVariables }: Provider): string | undefined {
  return keyVariables.map((name) => process.env[name]?.trim()).find(Boolean);
}

/** Where this process would send the model's requests if no base URL were given. */
export function usualUrl({ urlVariable, defaultUrl }: Provider): string | undefined {
  const url = (urlVariable && process.env[urlVariable]?.trim()) || defaultUrl;
  return url && cleanBaseUrl(url);
}

export function serverFor(model: string, baseUrl: string | undefined): string {
  const url = baseUrl === undefined ? usualUrl(findProvider(model).provider) : cleanBaseUrl(baseUrl);
  if (url === undefined) throw new InputError(`${model} needs --base-url, such as http://127.0.0.1:8080/v1.`);
  return url;
}

/** The URL is recorded with the run, so it must hold no secret. For the same reason no message repeats a bad one. */
export function cleanBaseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !["http:", "https:"].includes(url.protocol)) {
    throw new InputError("The base URL must begin with http:// or https://, as in http://127.0.0.1:8080/v1.");
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new InputError("The base URL must hold no user, password or query. Put the key in its environment variable.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function checkKey(model: string, key: string | undefined): void {
  const { keyVariables, defaultUrl } = findProvider(model).provider;
  if (key === undefined && defaultUrl !== undefined)
    throw new InputError(`${model} needs a key. Set ${keyVariables[0]}.`);
  if (key !== undefined && !/^[ -~]+$/.test(key)) {
    throw new InputError(
      `The key for ${model} holds a line break or a character that is not ASCII. Check ${keyVariables[0]}.`,
    );
  }
}

/** Hides a key, as it is and as JSON or a URL would spell it. One shorter than `leastLength` is left alone. */
export function redactor(key: string | undefined, leastLength: number): (text: string) => string {
  if (key === undefined || key.length < leastLength) return (text) => text;
  const inJson = JSON.stringify(key).slice(1, -1);
  const spellings = [...new Set([key, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(key)])];
  return (text) => spellings.reduce((hidden, spelling) => hidden.replaceAll(spelling, "[key]"), text);
}

/** Hides a key in every string, however the server escaped it. */
export function redactJson(json: JSONObject, redact: (text: string) => string): JSONObject {
  return JSON.parse(JSON.stringify(json, (_, value) => (typeof value === "string" ? redact(value) : value)));
}
