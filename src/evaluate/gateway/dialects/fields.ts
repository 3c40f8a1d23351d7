import type { JSONObject } from "@ai-sdk/provider";
import { z } from "zod";

// Requests are checked against lists of what is allowed, at every level, since providers keep adding ways to fetch.

type Shape = Readonly<Record<string, z.ZodType>>;

const plain = z.union([z.string(), z.number(), z.boolean()]);

/** An object with no other fields than `plainFields`, which hold no object or list, and those of `shape`. All may be null. */
export function only(plainFields: string, shape: Shape = {}) {
  const names = plainFields.split(/\s+/).filter(Boolean);
  const fields = [...names.map((name) => [name, plain] as const), ...Object.entries(shape)];
  return z.strictObject(Object.fromEntries(fields.map(([name, schema]) => [name, schema.nullish()])));
}

/** `only`, for an object whose field `type` holds one of the words of `types`. */
export function typed(types: string, plainFields = "", shape: Shape = {}) {
  return only(plainFields, shape).extend({ type: z.literal(types.split(/\s+/)) });
}

export function oneOf(...options: [z.core.$ZodTypeDiscriminable, ...z.core.$ZodTypeDiscriminable[]]) {
  return z.discriminatedUnion("type", options);
}

export function textOr(schema: z.ZodType) {
  return z.union([z.string(), schema]);
}

/** A request's body, which must name the run's model. */
export function requestFor(model: string, fields: z.ZodObject): z.ZodType<JSONObject> {
  return fields.extend({ model: z.literal(model) }) as z.ZodType<JSONObject>;
}

/** What the provider only stores, or shows to the model. */
export const data = z.unknown();
export const texts = z.array(z.string());
/** A file that is inside the request. */
export const dataUrl = z.string().regex(/^data:/);
/** More replies than one would pass by the transcript. */
export const one = z.literal(1);
/** A faster tier costs more than the run's prices say. */
export const tier = z.enum(["auto", "default", "flex", "standard_only"]);
export const labels = z.record(z.string(), z.string());

/** Some servers fetch a schema that another refers to by its URL. In a schema that is given as text, we would miss that. */
export const jsonSchema = z
  .unknown()
  .refine(
    (schema) => typeof schema !== "string" && !/"\$(ref|dynamicRef|recursiveRef)":"(?!#)/.test(JSON.stringify(schema)),
  );
