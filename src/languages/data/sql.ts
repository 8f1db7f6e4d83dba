import type { Declaration, Lead, Parser } from "../findings.ts";
import { shorten } from "../signature.ts";

const TOKEN = /--.*|\/\*|\$(?:[A-Za-z_]\w*)?\$|[\p{L}_@][\p{L}\p{N}_]*|\S/gu;
const IDENTIFIER = String.raw`(?:"[^"\n]+"|\x60[^\x60\n]+\x60|\[[^\]\n]+\]|[\p{L}\p{N}_$#]+)`;
const OBJECTS = "table|view|index|function|procedure|proc|trigger|type|schema|sequence|domain|policy|package|event";
const DEFINITION = new RegExp(
  String.raw`^(?<verb>create|alter)\s+(?:[^\s(;]+\s+){0,8}?(?<kind>${OBJECTS})\s+` +
    String.raw`(?:(?:if|not|exists|concurrently|only|body|on)\s+)*(?:(?<owner>${IDENTIFIER})\.)*(?<name>${IDENTIFIER})`,
  "iu",
);
const HAS_BODY = /^(?:function|proc|procedure|trigger|package|event)$/i;
/** `END IF` and the like close something that was not counted as opened. */
const UNCOUNTED_END = /^\s+(?:if|loop|while|repeat|for)\b/i;

function unquote(name: string | undefined): string | undefined {
  return name?.replace(/^["`[]|["`\]]$/g, "");
}

/** The offset after the string or comment that `token` opens. */
function skipQuoted(text: string, from: number, token: string, backslashes: boolean): number {
  const closer = token === "/*" ? "*/" : token;
  for (let at = from; at < text.length; at++) {
    if (text.startsWith(closer, at)) return at + closer.length;
    if (backslashes && token === "'" && text[at] === "\\") at++;
  }
  return text.length;
}

/** Finds `CREATE` and `ALTER` statements. Dialects differ too much to report errors. */
export const parse: Parser = ({ text }) => {
  const declarations: Declaration[] = [];
  const leads: Lead[] = [];
  const tokens = new RegExp(TOKEN);
  const isMySql = /\bENGINE\s*=|^DELIMITER /im.test(text);
  let delimiter = ";";
  let current: Declaration | undefined;
  let inStatement = false;
  let blocks = 0;

  function begin(start: number): void {
    const match = DEFINITION.exec(text.slice(start, start + 500));
    const { verb, kind, owner, name } = match?.groups ?? {};
    inStatement = true;
    blocks = 0;
    current = undefined;
    if (!match || !kind) return;
    current = {
      kind: verb?.toLowerCase() === "alter" && !HAS_BODY.test(kind) ? "alter" : kind.toLowerCase(),
      name: unquote(name) ?? "",
      owner: unquote(owner),
      signature: shorten(match[0].replace(/^create\s+(?:or\s+replace\s+)?|if\s+not\s+exists/gi, "")),
      start,
      end: start,
    };
    declarations.push(current);
  }

  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const start = match.index;
    const word = match[0].toLowerCase();
    const ahead = () => text.slice(start + word.length, start + word.length + 40);
    const startsLine = start === 0 || text[start - 1] === "\n";
    const endsStatement = text.startsWith(delimiter, start) && (blocks <= 0 || delimiter !== ";");
    if (!endsStatement && /^(?:['"`]|\/\*|\$.*\$)$/.test(word)) {
      const backslashes = isMySql || /\We$/i.test(text.slice(Math.max(0, start - 2), start));
      tokens.lastIndex = skipQuoted(text, tokens.lastIndex, match[0], backslashes);
    }
    if (word.startsWith("--") || word === "/*") {
      leads.push({ start, end: tokens.lastIndex, role: "doc" });
    } else if (endsStatement) {
      tokens.lastIndex = start + delimiter.length;
      if (inStatement && current) current.end = tokens.lastIndex;
      inStatement = false;
    } else if (startsLine && (word === "go" || word === "/") && /^[ \t]*(?:\r?\n|$)/.test(ahead())) {
      inStatement = false;
    } else if (startsLine && !inStatement && (word === "delimiter" || word === "\\")) {
      if (word === "delimiter") delimiter = /\S+/.exec(ahead())?.[0] ?? ";";
      tokens.lastIndex = skipQuoted(text, start, "\n", false);
    } else {
      if (!inStatement || (startsLine && word === "create" && blocks <= 0)) begin(start);
      if (!current) continue;
      if (HAS_BODY.test(current.kind) && word === "end" && !UNCOUNTED_END.test(ahead())) {
        blocks--;
        tokens.lastIndex += /^\s+case\b/i.exec(ahead())?.[0].length ?? 0;
      } else if (HAS_BODY.test(current.kind) && (word === "case" || (word === "begin" && !/^\s+tran/i.test(ahead())))) {
        blocks++;
      }
      current.end = tokens.lastIndex;
    }
  }
  return { declarations, leads };
};
