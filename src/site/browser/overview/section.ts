/** A part of the first page. It keeps its controls, and draws the rest anew whenever the filters change. */
export type Section = Readonly<{ element: HTMLElement; draw(): void }>;
