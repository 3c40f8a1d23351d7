import { dequal } from "dequal";
import { distinct } from "../../base/collections.ts";
import type { RunInfo } from "../store/record.ts";

/** What else differs between two runs, beside the one thing that a comparison is about. */
export function differencesInSetup(a: RunInfo, b: RunInfo): string[] {
  const sameSubject = dequal(a.subject, b.subject);
  const sameMutations = a.dataset.variant === b.dataset.variant && dequal(a.dataset.mutations, b.dataset.mutations);
  const bothModels = a.subject.kind === "model" && b.subject.kind === "model";
  const settings = distinct([...Object.keys(a.settings), ...Object.keys(b.settings)])
    // Prices change no answer, and two models seldom have the same.
    .filter((name) => name !== "prices" && !dequal(a.settings[name], b.settings[name]))
    .map((name) => `${name} (${shown(a.settings[name])} and ${shown(b.settings[name])})`);
  const [servedA, servedB] = [a.environment.servedModel, b.environment.servedModel];
  return [
    !sameSubject && !sameMutations && "Both who answered and the variant differ, so neither can be named as the cause.",
    sameMutations &&
      a.dataset.mutations.length > 0 &&
      a.dataset.seed !== b.dataset.seed &&
      "The mutation seeds differ.",
    a.dataset.datasetVersion !== b.dataset.datasetVersion &&
      `The dataset versions differ (${a.dataset.datasetVersion} and ${b.dataset.datasetVersion}).`,
    bothModels && a.agent !== b.agent && `The scaffolds differ (${a.agent} and ${b.agent}).`,
    bothModels && a.prompt !== b.prompt && "The prompts differ.",
    sameSubject &&
      servedA !== undefined &&
      servedB !== undefined &&
      servedA !== servedB &&
      `The served models differ (${servedA} and ${servedB}).`,
    ...Object.entries({ rustc: "compilers", sandbox: "sandboxes" }).map(([name, things]) => {
      const [inA, inB] = [a.environment[name], b.environment[name]];
      return (
        inA !== undefined && inB !== undefined && inA !== inB && `The agents' ${things} differ (${inA} and ${inB}).`
      );
    }),
    settings.length > 0 && `The settings differ: ${settings.join(", ")}.`,
  ].filter((difference) => difference !== false);
}

function shown(setting: unknown): string {
  return JSON.stringify(setting)?.slice(0, 60) ?? "unset";
}
