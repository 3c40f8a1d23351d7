const ESCAPES: Readonly<Record<string, string>> = {
  "\\": "\\textbackslash{}",
  "^": "\\textasciicircum{}",
  "~": "\\textasciitilde{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "`": "\\textasciigrave{}",
  // Some languages of babel make this one a command.
  '"': "\\texttt{\\char34}",
  // After the end of a row, these would be read as its options.
  "[": "{[}",
  "]": "{]}",
  "*": "{*}",
};

/** pdfLaTeX stops at a character that its fonts lack. These it has with any font encoding. */
const SETTABLE = /[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]/;
/** A float cannot break across pages. */
const ROWS_OF_A_PAGE = 24;
/** A longer name is wrapped, so that the table fits the page of an article. */
const LONGEST_NAME = 22;

/** Any text as LaTeX that sets just that text. */
export function latexText(text: string): string {
  const escaped = (character: string): string => {
    if (!SETTABLE.test(character)) return `{[}U+${character.codePointAt(0)?.toString(16).toUpperCase()}{]}`;
    return ESCAPES[character] ?? character.replace(/[{}$&#_%]/, "\\$&");
  };
  // Two hyphens in a row would be joined to a dash.
  return [...text.normalize().replace(/\s+/g, " ")]
    .map(escaped)
    .join("")
    .replace(/-(?=-)/g, "-{}");
}

/** All is plain text. The first column is flush left, and a header has two lines. */
export interface Table {
  readonly caption: string;
  readonly header: readonly (readonly [top: string, bottom: string])[];
  /** Rows of one `group` stand under its name. */
  readonly rows: readonly Readonly<{ group: string; cells: readonly string[] }>[];
  readonly notes: readonly string[];
}

/** `table` floats that need no package. They have booktabs' rules in a document that loads it. */
export function latexTable({ caption, header, rows, notes }: Table): string {
  const line = (cells: readonly string[]): string => `${cells.join(" & ")} \\\\`;
  const figure = (cell: string): string => latexText(cell).replace(/-(?=\d)/g, "$-$");
  const nameCell = (name: string): string =>
    name.length > LONGEST_NAME
      ? `\\parbox[t]{0.27\\linewidth}{\\raggedright ${latexText(name)}\\strut}`
      : latexText(name);
  const floats: string[] = [];
  for (let start = 0; start < rows.length; start += ROWS_OF_A_PAGE) {
    const body = rows
      .slice(start, start + ROWS_OF_A_PAGE)
      .flatMap(({ group, cells: [name = "", ...figures] }, index, all) => [
        ...(group === all[index - 1]?.group
          ? []
          : ["\\midrule", line([`\\multicolumn{${header.length}}{l}{\\textbf{${latexText(group)}}}`])]),
        line([nameCell(name), ...figures.map(figure)]),
      ]);
    const isLast = start + ROWS_OF_A_PAGE >= rows.length;
    floats.push(
      [
        "\\begin{table}",
        ["toprule", "midrule", "bottomrule"].map((rule) => `\\providecommand{\\${rule}}{\\hline}`).join(""),
        `\\caption{${latexText(caption)}${start > 0 ? " (Continued.)" : ""}}`,
        "\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}",
        `\\begin{tabular}{l${"r".repeat(header.length - 1)}}`,
        "\\toprule",
        line(header.map(([top]) => latexText(top))),
        line(header.map(([, bottom]) => latexText(bottom))),
        ...body,
        "\\bottomrule",
        "\\end{tabular}",
        ...(isLast && notes.length > 0 ? ["\\par\\smallskip\\raggedright", ...notes.map(latexText), "\\par"] : []),
        "\\end{table}\n",
      ].join("\n"),
    );
  }
  return floats.join("\n");
}
