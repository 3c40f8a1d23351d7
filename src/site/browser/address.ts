/** All that the reader has chosen lives in the address, so that a link shows others the same view. */
export type Choices = URLSearchParams;
type Changes = Readonly<Record<string, string | readonly string[]>>;

export function currentChoices(): Choices {
  return new URLSearchParams(location.hash.slice(1));
}

/** The present address with some choices replaced. An empty list removes one. */
export function linkWith(changes: Changes): string {
  const choices = currentChoices();
  for (const [name, values] of Object.entries(changes)) {
    choices.delete(name);
    for (const value of [values].flat()) choices.append(name, value);
  }
  return `#${choices}`;
}

/** Changes the address without a step in the history, and without loading the page anew. */
export function choose(changes: Changes): void {
  history.replaceState(history.state, "", linkWith(changes));
}
