import type { Random } from "../../../base/random.ts";

/** Templates in which `<slot>` stands for any one of that slot's phrases. A phrase may have slots of its own. */
export interface Grammar {
  readonly templates: readonly string[];
  readonly slots: Readonly<Record<string, readonly string[]>>;
}

export function compose(grammar: Grammar, random: Random): string {
  const fill = (text: string): string =>
    text.replace(/<([A-Za-z]+)>/g, (_, slot: string) => {
      // A slot written with a capital starts a sentence.
      const phrase = fill(random.pick(grammar.slots[slot.toLowerCase()] ?? []));
      return /^[A-Z]/.test(slot) ? phrase.charAt(0).toUpperCase() + phrase.slice(1) : phrase;
    });
  return fill(random.pick(grammar.templates));
}

/** Splits a list written with `|` between its phrases, which keeps long word lists short on the page. */
export function phrases(list: string): string[] {
  return list.split("|").map((phrase) => phrase.trim());
}
