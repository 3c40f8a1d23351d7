import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { JSONObject } from "@ai-sdk/provider";
import type { z } from "zod";
import { parseJson } from "../models/protocols/json.ts";
import { anthropicDialect } from "./dialects/anthropic.ts";
import { chatDialect } from "./dialects/chat.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { googleDialect } from "./dialects/google.ts";
import { responsesDialect } from "./dialects/responses.ts";

/** The APIs of each provider, and the path of its base URL. */
const APIS: Readonly<Record<string, Readonly<{ basePath: string; dialects: readonly Dialect[] }>>> = {
  anthropic: { basePath: "/v1", dialects: [anthropicDialect] },
  openai: { basePath: "/v1", dialects: [responsesDialect, chatDialect] },
  "openai-compatible": { basePath: "/v1", dialects: [chatDialect, responsesDialect] },
  google: { basePath: "/v1beta", dialects: [googleDialect] },
};
const LONGEST_QUOTE = 80;

/** Why a request goes no further. The message is for the program and for the transcript. */
export class Denial extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Route {
  readonly dialect: Dialect;
  readonly schema: z.ZodType<JSONObject>;
  /** Below the provider's base URL. It is ours, and holds nothing that the program wrote. */
  readonly path: string;
  readonly countsTokens: boolean;
}

/** Decides what a program may ask of one model, which is given as `provider/name`. */
export class Admission {
  readonly basePath: string;
  readonly modelName: string;
  private readonly routes = new Map<string, Route>();

  constructor(model: string) {
    const [provider = "", ...rest] = model.split("/");
    const { basePath, dialects } = APIS[provider] ?? { basePath: "", dialects: [] };
    this.basePath = basePath;
    this.modelName = rest.join("/");
    for (const dialect of dialects) {
      const schema = dialect.schemaFor(this.modelName);
      const { replies, tokenCount } = dialect.pathsFor(this.modelName);
      for (const bare of tokenCount === undefined ? replies : [...replies, tokenCount]) {
        for (const path of dialect.query === undefined ? [bare] : [bare, `${bare}?${dialect.query}`]) {
          this.routes.set(basePath + path, { dialect, schema, path, countsTokens: bare === tokenCount });
        }
      }
    }
  }

  /** The target must be a known one letter for letter, so no other spelling of a path can pass for it. */
  routeOf({ method, url = "", headers }: IncomingMessage, key: string): Route {
    // Google's manual puts the key in the query.
    const target = url.replace(`?key=${key}&`, "?").replace(new RegExp(`[?&]key=${key}$`), "");
    const given = [headers.authorization?.replace(/^Bearer /i, ""), headers["x-api-key"], headers["x-goog-api-key"]];
    const route = method === "POST" ? this.routes.get(target) : undefined;
    if (route === undefined) throw new Denial(404, "this path is not served");
    if (target === url && !given.includes(key)) throw new Denial(401, "the key is not this attempt's");
    return route;
  }
}

/** The request that may be sent on. Of two fields with one name it holds only the one that was checked. */
export function admitBody({ schema }: Route, text: string): JSONObject {
  const json = parseJson(text);
  if (json === undefined) throw new Denial(400, "the body is not JSON");
  const { data, error } = schema.safeParse(json, { reportInput: true });
  if (error === undefined) return data;
  const [first] = error.issues.flatMap((issue) => causesOf(issue, [])).sort((a, b) => b.weight - a.weight);
  throw new Denial(400, `${first?.what} is not allowed`);
}

export function admitHeaders({ dialect }: Route, given: IncomingHttpHeaders): Record<string, string> {
  const headers: Record<string, string> = { "content-type": "application/json" };
  for (const name of ["user-agent", ...dialect.headers]) {
    if (typeof given[name] === "string") headers[name] = given[name];
  }
  if (dialect.listedHeader === undefined) return headers;
  const { name, allows } = dialect.listedHeader;
  const items = String(given[name] ?? "").split(",");
  const allowed = items.map((item) => item.trim()).filter(allows);
  return allowed.length === 0 ? headers : { ...headers, [name]: allowed.join(",") };
}

/** What a program wrote, fit for a message. */
export function quoted(text: string): string {
  return text.slice(0, LONGEST_QUOTE).replace(/[^ -~]/g, "?");
}

/** The deepest cause says most, and a kind that is not allowed says more than the fields that come with it. */
function causesOf(issue: z.core.$ZodIssue, above: readonly PropertyKey[]): { what: string; weight: number }[] {
  const path = [...above, ...issue.path];
  if (issue.code === "invalid_union" && issue.errors.length > 0) {
    return issue.errors.flat().flatMap((inner) => causesOf(inner, path));
  }
  if (issue.code === "unrecognized_keys") {
    return [{ what: quoted([...path, issue.keys[0]].join(".")), weight: path.length + 0.5 }];
  }
  // Of a union, the input is the whole object.
  const value = issue.code === "invalid_union" ? (Object(issue.input).type ?? issue.input) : issue.input;
  const shown = typeof value === "string" || typeof value === "number" ? ` "${quoted(String(value))}"` : "";
  return [{ what: (quoted(path.join(".")) || "such a body") + shown, weight: path.length }];
}
