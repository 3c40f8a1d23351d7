import type { JSONObject } from "@ai-sdk/provider";

// Servers differ in which fields they leave out, make null or give another type, so responses are read leniently.

export function isObject(value: unknown): value is JSONObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JSONObject {
  return isObject(value) ? value : {};
}

export function asObjects(value: unknown): JSONObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function asCount(value: unknown): number {
  return typeof value === "number" && Number.isSafeInteger(Math.round(value)) ? Math.max(0, Math.round(value)) : 0;
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Copies the fields of `source` that have a value. In a stream, null means "no news". */
export function assignPresent(target: JSONObject, source: JSONObject): JSONObject {
  for (const [name, value] of Object.entries(source)) {
    if (value !== null && value !== undefined && name !== "__proto__") target[name] = value;
  }
  return target;
}

export function without(object: JSONObject, names: readonly string[]): JSONObject {
  return Object.fromEntries(Object.entries(object).filter(([name, value]) => value !== null && !names.includes(name)));
}
