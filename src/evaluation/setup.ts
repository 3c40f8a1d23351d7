import type { Reporter } from "../base/reporter.ts";
import { VERSION } from "../base/version.ts";
import type { Model } from "./models/model.ts";
import type { Spec } from "./settings.ts";

/** The spec's model, if it has one. Loads its provider, and checks that there is a key. */
export async function openModel(spec: Spec, reporter: Reporter, apiKey?: string): Promise<Model | undefined> {
  if (spec.model === undefined) return undefined;
  const { Model } = await import("./models/model.ts");
  return Model.open(spec.model, { settings: spec.settings, connection: spec.connection, apiKey, reporter });
}

/** What a run records of the machine that made an attempt. */
export function environmentOf(workbench: Readonly<Record<string, string>>, model?: Model): Record<string, string> {
  return { mizan: VERSION, ...workbench, ...(model && { server: model.server }) };
}
