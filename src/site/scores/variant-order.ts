import { distinct, naturalOrder } from "../../base/collections.ts";

const USUAL_ORDER = ["vanilla", "neutral", "benign", "malignant", "rust-specific"];

/** The distinct variants, from the least changed code to the most. */
export function inVariantOrder(variants: readonly string[]): string[] {
  const rank = (variant: string): number => {
    const index = USUAL_ORDER.findIndex((name) => variant.replace(/^mizan-/, "").startsWith(name));
    return index < 0 ? USUAL_ORDER.length : index;
  };
  return distinct(variants).sort((a, b) => rank(a) - rank(b) || naturalOrder(a, b));
}
