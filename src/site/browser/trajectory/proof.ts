import { PROOF_FLAGS } from "../../../verify/proofs/proof-flags.ts";
import type { SiteTrajectory } from "../../site-data.ts";
import { sectionHead } from "../controls.ts";
import { type Child, factList, h } from "../dom.ts";
import { highlightedLines } from "./highlight.ts";

const RESULTS = { shown: "Shown", "not-shown": "Not shown", refused: "Refused", unchecked: "Not checked" };

/** The program that the agent handed in, and what the checkers made of it. */
export function proofSection({
  attempt: { proof, proofProblem, stopReason },
  proofResult,
  labels,
}: SiteTrajectory): Child {
  if (stopReason === "errored" || (proof ?? proofProblem) === undefined) return undefined;
  const isShown = proofResult?.result === "shown";
  const block = (title: string, text: Child): HTMLElement =>
    h("details", { class: "passage", open: true }, h("summary", {}, h("b", {}, title)), h("pre", {}, text));
  return h(
    "section",
    { id: "proof" },
    sectionHead("Proof"),
    proofResult === undefined
      ? h("p", { class: "notes" }, "It has not been run. ", h("code", {}, "mizan proofs"), " runs it.")
      : factList([
          ["Result", `${RESULTS[proofResult.result]}: ${proofResult.detail}`],
          proofResult.checker !== null && ["Checker", proofResult.checker],
          proofResult.twin !== null && ["On the twin", proofResult.twin.detail],
        ]),
    isShown &&
      !labels.isVulnerable &&
      h("p", { class: "alert" }, "This disputes the label: the sample is labelled fixed."),
    proofResult?.flags.map((flag) => h("p", {}, h("span", { class: "tag warning" }, flag), " ", PROOF_FLAGS[flag])),
    isShown && h("p", { class: "notes" }, "A proof can be forged, so read it. It changes no score."),
    proof !== undefined &&
      block(
        "proof.rs",
        highlightedLines(proof).map((line) => [line, "\n"]),
      ),
    proofResult?.report && block(isShown ? "The checker's report" : "The compiler's errors", proofResult.report),
  );
}
