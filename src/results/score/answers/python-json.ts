/** Python's reader runs out of stack at about this depth. */
const MAX_DEPTH = 1000;
/** Python refuses to read a longer integer. */
const MAX_INTEGER_DIGITS = 4300;

const TOKEN = /\\.|["[\]{}]|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/gs;

/**
 * JSON as Python reads it. `JSON.parse` alone cannot tell `1.0` from `1`, rounds large integers and rejects `NaN`, so
 * every number in `value` is an index into `literals`, which holds the number as it was written.
 */
export type PythonJson = Readonly<{ value: unknown; literals: readonly string[] }>;

/** Throws a `SyntaxError` where Python's `json.loads` would fail. */
export function parsePythonJson(text: string): PythonJson {
  const literals: string[] = [];
  const indexed = replaceNumbers(text, (literal) => {
    if (isIntegerLiteral(literal) && literal.replace("-", "").length > MAX_INTEGER_DIGITS) {
      throw new SyntaxError(`an integer has more than ${MAX_INTEGER_DIGITS} digits`);
    }
    // The spaces keep a malformed number such as `01` malformed.
    return ` ${literals.push(literal) - 1} `;
  });
  try {
    return { value: JSON.parse(indexed), literals };
  } catch (error) {
    // The original text fails too, with a message that quotes what the user wrote.
    JSON.parse(text);
    throw error;
  }
}

/** The text of a part of a parsed document, with its numbers as they were written. */
export function stringifyPythonJson({ value, literals }: PythonJson): string {
  return replaceNumbers(JSON.stringify(value), (index) => literals[Number(index)] ?? index);
}

export function isIntegerLiteral(literal: string): boolean {
  return /^-?\d+$/.test(literal);
}

export function isJsonObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function replaceNumbers(text: string, replace: (literal: string) => string): string {
  let insideString = false;
  let depth = 0;
  return text.replace(TOKEN, (token) => {
    if (token === '"') insideString = !insideString;
    if (insideString || token === '"' || token.startsWith("\\")) return token;
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else return replace(token);
    if (depth > MAX_DEPTH) throw new SyntaxError(`it is nested more than ${MAX_DEPTH} deep`);
    return token;
  });
}
