import { distinct, naturalOrder } from "../../../base/collections.ts";
import { entryLabel, type Site } from "../../scores/entries.ts";
import { leavesOutInvalid, rowsOf } from "../../scores/rows.ts";
import { inVariantOrder } from "../../scores/variant-order.ts";
import { choose, currentChoices } from "../address.ts";
import { checklist, optionsOf, sectionHead, toggle } from "../controls.ts";
import { factList, fill, h, withBreaks } from "../dom.ts";
import { masthead } from "../masthead.ts";
import { chart } from "./chart.ts";
import { contaminationSections } from "./contamination.ts";
import { endingsSection } from "./endings.ts";
import { grid } from "./grid.ts";
import { leaderboard } from "./leaderboard.ts";
import { verifiedSection } from "./verified.ts";

export function showOverview(main: HTMLElement, site: Site): void {
  let rows = rowsOf(site, currentChoices());
  const variants = inVariantOrder(site.runs.map(({ variant }) => variant));
  const sections = [
    leaderboard(() => rows),
    verifiedSection(() => rows, site.index.seed),
    endingsSection(() => rows),
    chart(site, () => rows),
    ...contaminationSections(site.index.contamination),
    grid(() => rows),
  ];
  const drawAll = (): void => {
    for (const section of sections) section.draw();
  };
  const onFilter: typeof choose = (changes) => {
    choose(changes);
    rows = rowsOf(site, currentChoices());
    drawAll();
  };
  document.title = "RustMizan results";
  fill(
    main,
    masthead(site, "overview"),
    filterBar(site, variants, onFilter),
    sections.map(({ element }) => element),
    aboutTheRuns(site),
  );
  drawAll();
  if (currentChoices().has("at")) {
    choose({ at: [] }, "replaceState");
    main.querySelector("#only")?.closest("section")?.scrollIntoView();
    document.getElementById("only")?.focus();
  }
}

function filterBar(
  { runs, index: { samples } }: Site,
  variants: readonly string[],
  onFilter: typeof choose,
): HTMLElement {
  const choices = currentChoices();
  const inOrder = (values: readonly string[]): string[] => distinct(values).sort(naturalOrder);
  const datasets = inOrder(runs.flatMap(({ dataset }) => dataset ?? []));
  const seeds = inOrder(runs.flatMap(({ seed }) => seed?.toString() ?? []));
  const filter = (name: string, title: string, values: readonly string[]): HTMLElement =>
    checklist({
      title,
      // A link may hold a choice that this site lacks. It is listed, so that it can be unticked.
      options: optionsOf(distinct([...values, ...choices.getAll(name)])),
      chosen: choices.getAll(name),
      summarize: ([first = "all", ...others]) => (others.length === 0 ? first : `${others.length + 1} chosen`),
      onChange: (chosen) => onFilter({ [name]: chosen }),
    });
  return h(
    "div",
    { class: "filters", role: "group", "aria-label": "Filters" },
    datasets.length > 0 && filter("dataset", "Dataset", datasets),
    filter("model", "Model", inOrder(runs.map(({ model }) => model))),
    filter("variant", "Variant", variants),
    seeds.length > 0 && filter("seed", "Seed", seeds),
    filter("level", "Level", inOrder(samples.map(({ level }) => level))),
    filter("cwe", "CWE", inOrder(samples.flatMap(({ cweTypes }) => cweTypes))),
    toggle("Leave out invalid JSON", leavesOutInvalid(choices), (isOn) => onFilter({ invalid: isOn ? "out" : [] })),
    toggle("Baselines", choices.get("baselines") !== "off", (isOn) => onFilter({ baselines: isOn ? [] : "off" })),
  );
}

function aboutTheRuns({ runs, index }: Site): HTMLElement {
  const setups = runs.map((entry) =>
    h(
      "details",
      { class: "setup" },
      h("summary", {}, withBreaks(entryLabel(entry))),
      factList(entry.run.setup, "pairs"),
    ),
  );
  const terms = [
    ["CVC accuracy", "The verdict, vulnerable or not, is right. An invalid answer is wrong."],
    ["Refused", "The model or its provider refused to go on. The attempt is scored on the answer that it had left."],
    ["F1", "Overlap with the labelled CWEs, functions or lines, summed over all samples first."],
    ["Success@1", "A vulnerable sample has at least one right guess. Read it beside the number of guesses."],
    ["Strict", "The labels of a sample with an invalid answer count as missed."],
    ["Item", "A function is right however its header is spelled."],
    ["Near line", `A line is right within ${index.lineDistance} lines of a label.`],
    ["Pairs", "The verdicts on a vulnerable sample and on its fixed twin."],
    ["every-unsafe", "A baseline that names every line and item with the keyword unsafe."],
  ] as const;
  return h(
    "footer",
    {},
    h("section", {}, sectionHead("Terms"), factList(terms, "pairs")),
    h("section", {}, sectionHead("How the runs were made"), h("div", { class: "setups" }, setups)),
    h(
      "p",
      { class: "notes" },
      `Written by rustmizan ${index.toolVersion}. `,
      h("a", { href: "licenses.txt" }, "Third-party licences"),
    ),
  );
}
