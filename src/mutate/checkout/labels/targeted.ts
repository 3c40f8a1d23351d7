import type { Labels } from "../../../dataset/sample.ts";
import type { Span } from "../../../text/edit.ts";
import { linesOf } from "../../../text/lines.ts";
import type { DraftFile } from "../../engine/draft.ts";
import { contentOfLines, moveLine } from "../../engine/line-origins.ts";
import type { Veto } from "../../engine/step.ts";
import { labelledItems, listAt } from "./move-labels.ts";

const REACH_IN_LINES = 5;

/** The one way in which labels reach a chain: it keeps cues to the labelled lines and the labelled headers. */
export function nearLabelsOnly(labels: Labels): Veto {
  const windowsByFile = new WeakMap<DraftFile, readonly Span[]>();
  return ({ edits }, { placesCues }, draft) => {
    if (!placesCues) return undefined;
    const isNear = edits.some(({ file: path, span }) => {
      const file = draft.get(path);
      if (file === undefined) return false;
      const windows = windowsByFile.get(file) ?? windowsIn(labels, path, file);
      windowsByFile.set(file, windows);
      return windows.some(({ start, end }) => span.start < end && span.end >= start);
    });
    return isNear ? undefined : "targeted placement: far from every label";
  };
}

function windowsIn(labels: Labels, path: string, file: DraftFile): Span[] {
  const items = labelledItems(labels, path, file).flatMap(({ items }) => items);
  const labelled = [
    ...listAt(labels.lines, path),
    ...items.map(({ header }) => file.original.lines.lineAt(header.start)),
  ];
  if (labelled.length === 0) return [];
  const [contents, lines] = [contentOfLines(file), linesOf(file.text)];
  return labelled
    .flatMap((line) => moveLine(file, contents, line).lines)
    .map((line) => ({
      start: lines.spanOf(Math.max(1, line - REACH_IN_LINES)).start,
      end: lines.spanOf(line + REACH_IN_LINES).end,
    }));
}
