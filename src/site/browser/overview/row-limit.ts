import { choose, currentChoices } from "../address.ts";
import { type Child, h } from "../dom.ts";

/** Each row of the leaderboard takes a bootstrap for each of its figures, so a long table starts with its top. */
const FIRST_ROWS = 50;

/** The rows to draw, and the button that brings the others. `choice` is its name in the address. */
export function limitRows<T>(rows: readonly T[], choice: string, redraw: () => void): [readonly T[], Child] {
  if (rows.length <= FIRST_ROWS) return [rows, undefined];
  const showsAll = currentChoices().get(choice) === "all";
  const onclick = (): void => {
    choose({ [choice]: showsAll ? [] : "all" });
    redraw();
  };
  const label = showsAll ? `Show the first ${FIRST_ROWS} rows` : `Show all ${rows.length} rows`;
  const button = h("button", { type: "button", id: choice, class: "more", onclick }, label);
  return [showsAll ? rows : rows.slice(0, FIRST_ROWS), button];
}
