// Loaded when code is first shown: it is most of the page's size over again.
import hljs from "highlight.js/lib/common";

/** Past this, colours would keep the page from answering. */
const MAX_CHARACTERS = 100_000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

export interface ColouredToken {
  text: string;
  /** Its class, such as `hljs-keyword`. */
  scope?: string;
}

/** The tokens of each line, or of none. The library writes HTML, which is only ever read here, and never by the browser. */
export function colour(lines: string[], language: string): ColouredToken[][] {
  if (!hljs.getLanguage(language)) return [];
  const source = lines.join("\n");
  const fitting =
    source.length > MAX_CHARACTERS ? source.slice(0, source.lastIndexOf("\n", MAX_CHARACTERS) + 1) : source;
  const { value } = hljs.highlight(fitting, { language, ignoreIllegals: true });
  const [tokens, scopes]: [ColouredToken[][], string[]] = [[[]], []];
  for (const [piece, scope] of value.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) scopes.push(scope);
    else if (piece === "</span>") scopes.pop();
    else if (piece === "\n") tokens.push([]);
    else {
      const text = piece.replace(/&([^;]+);/g, (entity, name) => ENTITIES[name] ?? entity);
      tokens.at(-1)?.push({ text, scope: scopes.at(-1) });
    }
  }
  return tokens;
}
