// C0 (but tab), DEL and C1 drive terminals; the separators break a row in two; bidi overrides disguise code.
const UNSAFE_IN_LINE = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** One line as it is safe to show: each control character becomes `\uXXXX`. */
export function escapeLine(line: string): string {
  return line.replace(UNSAFE_IN_LINE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Undoes `escapeLine`, for text that was copied from a row. */
export function unescapeLine(line: string): string {
  return line.replace(/\\u([0-9a-f]{4})/g, (written, hex: string) => {
    const char = String.fromCharCode(Number.parseInt(hex, 16));
    return escapeLine(char) === written ? char : written;
  });
}

/** Like `escapeLine`, for text whose line breaks stay. */
export function escapeText(text: string): string {
  return text.split(/\r?\n/).map(escapeLine).join("\n");
}
