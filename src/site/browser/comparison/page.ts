import { messageOf } from "../../../base/errors.ts";
import { compareRuns } from "../../../results/compare/compare.ts";
import { effectChart } from "../../charts/effect-chart.ts";
import { entryLabel, type RunEntry, type Site } from "../../scores/entries.ts";
import { EFFECTS_PATH, type SiteEffects } from "../../site-data.ts";
import { choose, currentChoices } from "../address.ts";
import { chartSection } from "../chart-section.ts";
import { noteList, picker, sectionHead } from "../controls.ts";
import { fill, h, loadingSign } from "../dom.ts";
import { loadData } from "../load-data.ts";
import { masthead } from "../masthead.ts";
import { loadRun } from "./load-run.ts";
import { comparisonTables, type Pair } from "./tables.ts";

export async function showComparison(main: HTMLElement, site: Site): Promise<void> {
  const effects = await loadData<SiteEffects>(EFFECTS_PATH);
  const mutations =
    effects.effects.length === 0
      ? undefined
      : chartSection({
          title: "Each mutation",
          name: "mutations",
          notes: noteList(effects.warnings),
          plotOf: (metric) => effectChart(effects, metric),
        });
  const twoRuns = twoRunsSection(site);
  if (!main.isConnected) return;
  document.title = "RustMizan: paired differences";
  fill(main, masthead(site, "comparison"), mutations?.element, twoRuns.element);
  mutations?.draw();
  await twoRuns.draw();
}

function twoRunsSection({ runs }: Site) {
  const result = h("div");
  let latest = 0;
  const draw = async (): Promise<void> => {
    const [request, pair] = [++latest, chosenPair(runs)];
    fill(result, loadingSign());
    try {
      if (pair === undefined || pair.a === pair.b) throw new Error("Choose two different runs.");
      const comparison = await compareRuns(await loadRun(pair.a.run.id), await loadRun(pair.b.run.id));
      if (request === latest) fill(result, comparisonTables(comparison, pair));
    } catch (error) {
      if (request === latest) fill(result, h("p", { role: "alert", class: "alert" }, messageOf(error)));
    }
  };
  const options = runs.map((entry) => ({ value: entry.run.id, label: entryLabel(entry) }));
  const pickers = (["a", "b"] as const).map((side) =>
    picker(side, `Run ${side.toUpperCase()}`, options, chosenPair(runs)?.[side].run.id ?? "", (id) => {
      const pair = chosenPair(runs);
      choose({ a: pair?.a.run.id ?? [], b: pair?.b.run.id ?? [], [side]: id });
      draw();
    }),
  );
  return {
    element: h("section", {}, sectionHead("Two runs"), h("div", { class: "tools sides" }, pickers), result),
    draw,
  };
}

/** Unless the address says otherwise: a model on vanilla, and the same model on another variant. */
function chosenPair(runs: readonly RunEntry[]): Pair | undefined {
  const choices = currentChoices();
  const chosen = (side: string) => runs.find(({ run }) => run.id === choices.get(side));
  const a = chosen("a") ?? runs.find(({ variant }) => variant === "vanilla") ?? runs[0];
  const others = runs.filter((other) => other !== a);
  const alike = others.filter(({ dataset }) => dataset === a?.dataset);
  const b = chosen("b") ?? alike.find(({ model }) => model === a?.model) ?? alike[0] ?? others[0];
  return a && b && { a, b };
}
