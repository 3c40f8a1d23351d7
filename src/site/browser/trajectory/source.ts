import { messageOf } from "../../../base/errors.ts";
import type { LinePlace } from "../../../results/score/answers/answer.ts";
import { labelledLines } from "../../../results/score/answers/counts.ts";
import { plainPath } from "../../../results/score/answers/near-lines.ts";
import { type SiteOriginal, type SiteTrajectory, sourcePath } from "../../site-data.ts";
import { choose, currentChoices } from "../address.ts";
import { picker, sectionHead, toggle } from "../controls.ts";
import { type Child, fill, h, loadingSign, scrollingRegion } from "../dom.ts";
import { loadData } from "../load-data.ts";
import { besideOriginal } from "./beside-original.ts";
import { highlightedLines } from "./highlight.ts";

export interface SourcePane {
  readonly element: HTMLElement;
  /** Opens the file, and moves the focus to the line. */
  show(place: LinePlace): Promise<void>;
  showFirstMark(): Promise<void>;
}

type Marks = Readonly<Record<"labelled" | "predicted", readonly LinePlace[]>>;

export function sourcePane({ files, noOriginal, labels, answer }: SiteTrajectory): SourcePane {
  const digests = new Map(files?.map(([path, text, original]) => [path, { text, original }]));
  const hasOriginals = [...digests.values()].some(({ original }) => original !== undefined);
  const predicted =
    answer.kind === "valid" ? answer.answer.lines.map(({ file, line }) => ({ file: plainPath(file), line })) : [];
  const marks: Marks = { labelled: labelledLines(labels), predicted };
  const [head, code] = [h("div", {}, sectionHead("Source")), scrollingRegion("Source code")];
  const options = [...digests.keys()].map((file) => ({ value: file, label: fileLabel(file, marks) }));
  let latest = 0;

  const open = async (file: string, line?: number): Promise<HTMLElement | null> => {
    const [request, digest] = [++latest, digests.get(file)];
    const isBeside = hasOriginals && currentChoices().get("original") === "on";
    const onToggle = (isOn: boolean): void => {
      choose({ original: isOn ? "on" : [] }, "replaceState");
      open(file).then(() => element.scrollIntoView({ block: "nearest" }));
    };
    const beside = hasOriginals && toggle("Beside the original", isBeside, onToggle, "original");
    fill(head, sectionHead("Source", beside, picker("file", "File", options, file, open)));
    element.classList.toggle("beside", isBeside);
    fill(code, loadingSign());
    const content =
      digest === undefined
        ? notice(`The sample has no Rust file ${file}.`)
        : await listingOf(digest, file, marks, isBeside);
    if (request !== latest) return null;
    fill(code, content);
    const target =
      line === undefined
        ? (code.querySelector<HTMLElement>(".labelled") ?? code.querySelector(".predicted"))
        : document.getElementById(`line-${line}`);
    code.scrollTop = target ? target.offsetTop - code.clientHeight / 3 : 0;
    return target;
  };
  const element = h(
    "section",
    { class: "source" },
    head,
    files ? [legend(), code] : notice("This run holds no sources, as it came from a log."),
    noOriginal && notice(noOriginal),
  );
  return {
    element,
    async show({ file, line }) {
      ((await open(plainPath(file), line)) ?? code).focus();
    },
    async showFirstMark() {
      const candidates = [...marks.labelled, ...predicted].map(({ file }) => file);
      const file = [...candidates, "src/lib.rs", ...digests.keys()].find((candidate) => digests.has(candidate));
      if (file !== undefined) await open(file);
    },
  };
}

function notice(text: string): HTMLElement {
  return h("p", { class: "notes" }, text);
}

function legend(): HTMLElement {
  const item = (kind: string, letter: string): HTMLElement =>
    h("li", {}, h("span", { class: `flag is-${kind}` }, letter), kind);
  return h(
    "ul",
    { class: "legend" },
    item("labelled", "L"),
    item("predicted", "P"),
    h("li", { class: "if-beside" }, h("span", { class: "flag is-changed" }), "changed by a mutation"),
  );
}

function linesIn(file: string, places: readonly LinePlace[]): Set<number> {
  return new Set(places.filter((place) => place.file === file).map(({ line }) => line));
}

function fileLabel(file: string, marks: Marks): string {
  const counts = Object.entries(marks).flatMap(([kind, places]) => {
    const { size } = linesIn(file, places);
    return size === 0 ? [] : `${size} ${kind}`;
  });
  return counts.length === 0 ? file : `${file} (${counts.join(", ")})`;
}

async function listingOf(
  digests: Readonly<{ text: string; original?: string }>,
  file: string,
  marks: Marks,
  isBeside: boolean,
): Promise<Child> {
  const [labelled, predicted] = [linesIn(file, marks.labelled), linesIn(file, marks.predicted)];
  const flag = (kind: string, letter: string, isSet: boolean): HTMLElement =>
    isSet
      ? h("span", { class: `flag is-${kind}`, role: "img", "aria-label": kind }, letter)
      : h("span", { class: "flag" });
  const row = (content: Child, index: number): HTMLElement => {
    const line = index + 1;
    const classes = ["line", labelled.has(line) && "labelled", predicted.has(line) && "predicted"].filter(Boolean);
    return h(
      "div",
      { id: `line-${line}`, class: classes.join(" "), tabindex: -1 },
      h(
        "span",
        { class: "gutter" },
        flag("labelled", "L", labelled.has(line)),
        flag("predicted", "P", predicted.has(line)),
        h("span", { class: "number" }, String(line)),
      ),
      h("code", {}, content),
    );
  };
  try {
    const text = await loadData<string>(sourcePath(digests.text));
    if (isBeside && digests.original !== undefined) {
      return besideOriginal(await loadData<SiteOriginal>(sourcePath(digests.original)), text, row);
    }
    return [
      isBeside && notice("The mutations did not change this file."),
      h("div", { class: "listing" }, highlightedLines(text).map(row)),
    ];
  } catch (error) {
    return notice(messageOf(error));
  }
}
