import type { Reporter, WorkOptions } from "../../base/reporter.ts";
import type { Program } from "../agents/program.ts";
import type { Model } from "../models/model.ts";
import type { Spec } from "../settings.ts";

/** The spec's model, if it has one. Loads its provider, and checks that there is a key. */
export async function openModel(spec: Spec, reporter: Reporter, apiKey?: string): Promise<Model | undefined> {
  if (spec.model === undefined) return undefined;
  const { Model } = await import("../models/model.ts");
  return Model.open(spec.model, { ...spec, apiKey, reporter });
}

/** The spec's program, which is installed first if need be. */
export async function loadProgram(spec: Spec, model: Model | undefined, work: WorkOptions): Promise<Program> {
  return (await import("../programs/open-program.ts")).openProgram(spec, model, work);
}
