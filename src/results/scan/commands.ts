import { hitAt, type Scanner } from "./scanner.ts";

/** Before a quote that holds a command: `bash -c`, or the JavaScript in which Codex calls its tools. */
const SCRIPT_FOLLOWS = String.raw`\s-l?c |\bcmd["']?: ?`;
const QUOTE_OR_COMMENT = new RegExp(String.raw`(${SCRIPT_FOLLOWS})?(?:'[^']*'|"[^"]*")|(?<=^|\s)#.*`, "g");
/** Where a shell command starts, with the words that may stand before its program. */
const COMMAND_START = String.raw`(?<=(?:^|[;&|({\n]|(?:${SCRIPT_FOLLOWS})["'\x60])[ \t]{0,40}(?:(?:\w{1,60}=\S{0,200}|timeout(?: +-\S{1,20}){0,3} +\S{1,20}|if|then|else|do|time|env|exec|nice|!) +){0,6})`;
const cargo = (subcommands: string): string =>
  String.raw`(?:[\w~.$/-]{0,100}/)?cargo(?: +[-+]\S+){0,4} +(?:${subcommands})(?![\w-])(?! +--help)`;
const RUSTC = String.raw`(?:[\w~.$/-]{0,100}/)?rustc +(?!-V|-vV|--version|--help|--explain|--print)\S+`;
const OWN_PROGRAM = String.raw`(?:\./|target/|/tmp/|/workspace/)[\w./-]+`;
const RUNS = "run|r|test|t|bench";

export const compiled = commandScanner(
  "compiled",
  "compiled something",
  `${cargo(`build|b|check|c|rustc|doc|${RUNS}`)}|${RUSTC}`,
);
export const ranCode = commandScanner(
  "ran-code",
  "ran tests or a program",
  `${cargo(RUNS)}(?![^;&|\\n]*--no-run)|${OWN_PROGRAM}`,
);

/** Finds the first shell command that starts with `program`. It does not ask whether the command succeeded. */
function commandScanner(name: string, description: string, program: string): Scanner {
  const pattern = new RegExp(`(?=[\\w~.$/])${COMMAND_START}(?:${program})`);
  return {
    name,
    description,
    informational: true,
    *scan({ passages }) {
      for (const passage of passages) {
        const match =
          passage.part === "call" && passage.tool !== "submit" ? pattern.exec(withoutData(passage.text)) : null;
        if (match === null) continue;
        yield hitAt(passage, match);
        return;
      }
    },
  };
}

/** Blanks out here-documents, quoted text and comments, keeping every offset. The script of `bash -c` stays. */
function withoutData(command: string): string {
  const blank = (text: string): string => "_".repeat(text.length);
  return command
    .replace(
      /(<<-? ?["']?(\w+)["']?[^\n]*\n)([\s\S]*?)(?=^[ \t]*\2$|$(?![\s\S]))/gm,
      (_, opening: string, _end: string, body: string) => opening + blank(body).replace(/_$/, "\n"),
    )
    .replace(QUOTE_OR_COMMENT, (text, script?: string) => (script ? text : blank(text)));
}
