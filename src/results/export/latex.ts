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
/** A float cannot break across pages. This many lines leave room for the caption and the notes. */
const LINES_OF_A_PAGE = 36;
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
  /** Ours, for `\ref`. */
  readonly label: string;
  readonly header: readonly (readonly [top: string, bottom: string])[];
  /** Rows of one `group` stand under its name. */
  readonly rows: readonly Readonly<{ group: string; cells: readonly string[] }>[];
  readonly notes: readonly string[];
}

/** `table` floats that need no package. They have booktabs' rules in a document that loads it. */
export function latexTable({ caption, label, header, rows, notes }: Table): string {
  const line = (cells: readonly string[]): string => `${cells.join(" & ")} \\\\`;
  const figure = (cell: string): string => latexText(cell).replace(/-(?=\d)/g, "$-$");
  const nameCell = (name: string): string =>
    name.length > LONGEST_NAME
      ? `\\parbox[t]{0.27\\linewidth}{\\raggedright ${latexText(name)}\\strut}`
      : latexText(name);
  const floats: string[] = [];
  const pages = pagesOf(rows);
  for (const page of pages) {
    const body = page.flatMap(({ group, cells: [name = "", ...figures] }, index, all) => [
      ...(group === all[index - 1]?.group
        ? []
        : ["\\midrule", line([`\\multicolumn{${header.length}}{l}{\\textbf{${latexText(group)}}}`])]),
      line([nameCell(name), ...figures.map(figure)]),
    ]);
    const [isFirst, isLast] = [page === pages[0], page === pages.at(-1)];
    floats.push(
      [
        "\\begin{table}",
        ["toprule", "midrule", "bottomrule"].map((rule) => `\\providecommand{\\${rule}}{\\hline}`).join(""),
        `\\caption{${latexText(caption)}${isFirst ? `}\\label{tab:mizan-${label}}` : " (Continued.)}"}`,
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

function pagesOf(rows: Table["rows"]): Table["rows"][] {
  const pages: Table["rows"][number][][] = [];
  let lines = Infinity;
  for (const [index, row] of rows.entries()) {
    const height = Math.ceil((row.cells[0]?.length || 1) / LONGEST_NAME) + Number(row.group !== rows[index - 1]?.group);
    lines += height;
    if (lines > LINES_OF_A_PAGE) {
      pages.push([]);
      lines = height;
    }
    pages.at(-1)?.push(row);
  }
  return pages;
}
