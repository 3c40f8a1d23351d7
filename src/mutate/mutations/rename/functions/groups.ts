import type { FunctionDefinition } from "../../../../rust/symbols/functions.ts";
import type { Mention } from "../../../../rust/symbols/mentions.ts";

/** Functions that must keep one name, with the tokens that the compiler reported as their uses. */
export interface Group {
  readonly functions: [FunctionDefinition, ...FunctionDefinition[]];
  readonly uses: Set<Mention>;
}

/** Joins the functions that one token of a macro calls, and alternatives under `cfg` that share a scope. */
export function groupNamesakes(
  functions: readonly FunctionDefinition[],
  usesOf: (definition: FunctionDefinition) => readonly Mention[],
  homesWithAlternatives: ReadonlySet<string>,
): Group[] {
  const groups = new Set<Group>();
  const owners = new Map<Mention | string, Group>();
  const tiesOf = ({ functions, uses }: Group): (Mention | string)[] => [
    ...functions.map(({ home }) => home).filter((home) => homesWithAlternatives.has(home)),
    ...uses,
  ];
  for (const definition of functions) {
    const own: Group = { functions: [definition], uses: new Set(usesOf(definition)) };
    const [kept = own, ...absorbed] = new Set([...tiesOf(own).flatMap((tie) => owners.get(tie) ?? []), own]);
    for (const other of absorbed) {
      kept.functions.push(...other.functions);
      for (const use of other.uses) kept.uses.add(use);
      groups.delete(other);
    }
    for (const tie of [own, ...absorbed].flatMap(tiesOf)) owners.set(tie, kept);
    groups.add(kept);
  }
  return [...groups];
}
