/** Half-open, in UTF-16 code units: the offsets that `String.slice` takes. */
export type Span = Readonly<{ start: number; end: number }>;

/**
 * Replaces `span` of the original text by `parts`. Edits may nest but not cross. An empty span inserts; insertions at
 * one offset appear in the order in which they were proposed.
 */
export interface Edit {
  /** Relative to the crate's folder, with `/` between the parts. */
  readonly file: string;
  readonly span: Span;
  /**
   * A string is new text. A span is original text, with the edits inside it applied. A `Respelling` is new text that
   * stands for old text, as a new name does for the old one, and so inherits its labels.
   */
  readonly parts: readonly (string | Span | Respelling)[];
}

export type Respelling = Readonly<{ text: string; replaces: Span }>;
