import type { Occurrence, RustSymbol } from "./symbol.ts";

export interface Variable extends RustSymbol {
  readonly occurrences: [Occurrence, ...Occurrence[]];
  obstacle: string | undefined;
  isCertain: boolean;
}

/** The variables in scope at the point that a walk has reached. */
export class Scopes {
  /** Every variable declared so far, in order. */
  readonly variables: Variable[] = [];
  readonly #byName = new Map<string, Variable[]>();
  readonly #inScope: Variable[] = [];

  /** What `walk` declares is out of scope afterwards. */
  within(walk: () => void): void {
    const outer = this.#inScope.length;
    walk();
    for (const { name } of this.#inScope.splice(outer)) this.#byName.get(name)?.pop();
  }

  declare(name: string, definition: Occurrence): Variable {
    const variable: Variable = { name, occurrences: [definition], obstacle: undefined, isCertain: true };
    const namesakes = this.#byName.get(name) ?? [];
    this.#byName.set(name, namesakes);
    namesakes.push(variable);
    this.#inScope.push(variable);
    this.variables.push(variable);
    return variable;
  }

  find(name: string): Variable | undefined {
    return this.#byName.get(name)?.at(-1);
  }

  /** Keeps the variable of this name, if one is in scope, from being renamed. */
  pin(name: string, obstacle: string): void {
    const variable = this.find(name);
    if (variable !== undefined) variable.obstacle ??= obstacle;
  }

  pinAll(obstacle: string, isAffected = (_name: string) => true): void {
    for (const variable of this.#inScope) if (isAffected(variable.name)) variable.obstacle ??= obstacle;
  }
}
