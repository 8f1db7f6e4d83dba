const TOKEN = /#[^\n]*|"""|'''|\\\r?\n|[^ \t\f\r\w]|\w+/g;

/** The offset after the string that `quote` opened, or -1 if it never closes. */
function stringEnd(text: string, from: number, quote: string): number {
  for (let at = from; at < text.length; at++) {
    if (text[at] === "\\") at += text[at + 1] === "\r" ? 2 : 1;
    else if (text.startsWith(quote, at)) return at + quote.length;
    else if (text[at] === "\n" && quote.length === 1) break;
  }
  return -1;
}

/** The first place where Python would raise an IndentationError. The tree-sitter grammar lets nearly all pass. */
export function findIndentationProblem(text: string): { at: number; message: string } | undefined {
  const tokens = new RegExp(TOKEN);
  const indents = [""];
  let depth = 0;
  let lineStart: number | undefined = 0;
  let last = "";
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    const at = match.index;
    if (token === "\n" && depth === 0) lineStart = at + 1;
    if (token[0] === "#" || token.endsWith("\n")) continue;

    if (lineStart !== undefined) {
      const indent = /^(?:[ \t]*\f)*([ \t]*)/.exec(text.slice(lineStart, at))?.[1] ?? "";
      const current = indents.at(-1) ?? "";
      const deeper = indent.length > current.length;
      if (deeper !== (last === ":"))
        return { at, message: deeper ? "unexpected indent" : "expected an indented block" };
      if (deeper) indents.push(indent);
      while (indent.length < (indents.at(-1) ?? "").length) indents.pop();
      if (indent !== indents.at(-1)) return { at, message: "the indentation matches no outer block" };
      lineStart = undefined;
    }

    last = token;
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (token[0] === '"' || token[0] === "'") tokens.lastIndex = stringEnd(text, tokens.lastIndex, token);
    // Open strings and brackets are the grammar's to judge: it knows f-strings that nest quotes.
    if (depth < 0 || tokens.lastIndex < 0) return undefined;
  }
  return last === ":" && depth === 0 ? { at: text.length, message: "expected an indented block" } : undefined;
}
