// Scripts and styles inside Vue, Svelte, Astro and HTML files.

export const HOST_LANGUAGES: ReadonlySet<string> = new Set(["astro", "html", "svelte", "vue"]);

export interface EmbeddedBlock {
  /** `script`, `style`, Astro's `frontmatter`, or Vue's `template`. */
  tag: string;
  /** With its tags. */
  outer: { start: number; end: number };
  inner: { start: number; end: number };
  /** ast-grep's name for its grammar, if it has one. */
  language?: string;
  /** Its `lang` or `type`, as written. */
  dialect?: string;
  unclosed?: true;
}

const FRONTMATTER = /^(\s*---[ \t]*\r?\n)(?:[\s\S]*?\n)??(?=[ \t]*---[ \t]*(?:\r?\n|$))/;
/** A comment, markup in a string of Svelte's, or the start of a tag. After a quote, a tag is part of a string. */
const MARKUP = /<!--|\{@html\s*`[^`]*`|(?<!["'`])<(\/?)([A-Za-z][^\s/<>]*)/g;
const TAG_PART = /=\s*(?:"[^"]*"|'[^']*')|[<>]/g;
const ATTRIBUTE = /(?<![^\s"'])(lang|type)\s*=\s*["']?([^\s"'>;]*)/gi;

const SCRIPTS: Record<string, string> = { ts: "typescript", typescript: "typescript", tsx: "tsx" };
const JAVASCRIPT = /^(?:|jsx?|module|babel|partytown|(?:java|ecma)script)$/;
const STYLES = /^(?:|css|scss|less|postcss|pcss|tailwindcss)$/;

function dialectOf(attributes: string): string {
  const values = new Map(
    [...attributes.matchAll(ATTRIBUTE)].map(([, name = "", value]) => [name.toLowerCase(), value]),
  );
  return (values.get("lang") ?? values.get("type") ?? "").toLowerCase();
}

function grammarOf(host: string, tag: string, dialect: string): string | undefined {
  const name = dialect.replace(/^(?:text|application)\/(?:x-)?/, "");
  if (tag === "style") return STYLES.test(name) ? "css" : undefined;
  if (Object.hasOwn(SCRIPTS, name)) return SCRIPTS[name];
  if (!JAVASCRIPT.test(name)) return undefined;
  return host === "astro" ? "typescript" : "javascript";
}

/** The offset of the `>` that ends a tag, or of the `<` or the end of the text that shows that it was none. */
function tagStop(text: string, from: number): number {
  TAG_PART.lastIndex = from;
  let part = TAG_PART.exec(text);
  while (part?.[0].startsWith("=")) part = TAG_PART.exec(text);
  return part?.index ?? text.length;
}

/** The blocks of a file in one of the `HOST_LANGUAGES`, in order. */
export function embeddedBlocks(text: string, host: string): EmbeddedBlock[] {
  const blocks: EmbeddedBlock[] = [];
  const markup = new RegExp(MARKUP);
  const front = host === "astro" ? FRONTMATTER.exec(text) : null;
  if (front?.[1]) {
    const inner = { start: front[1].length, end: front[0].length };
    markup.lastIndex = text.indexOf("---", inner.end) + 3;
    const outer = { start: text.indexOf("---"), end: markup.lastIndex };
    blocks.push({ tag: "frontmatter", outer, inner, language: "typescript" });
  }
  let template: EmbeddedBlock | undefined;
  let templateDepth = 0;

  for (let match = markup.exec(text); match; match = markup.exec(text)) {
    const [token, slash, name] = match;
    const start = match.index;
    if (token === "<!--") markup.lastIndex = text.indexOf("-->", start + 2) + 1 || text.length;
    if (!name) continue;
    const stop = tagStop(text, markup.lastIndex);
    const end = stop + 1;
    const attributes = text.slice(markup.lastIndex, end);
    markup.lastIndex = stop;
    // In a component, `<Script>` and `<Title>` are other components, and any tag may close itself.
    const tag = host === "html" ? name.toLowerCase() : name;
    if (text[stop] !== ">" || attributes.endsWith("/>")) continue;

    const toTheEnd = { outer: { start, end: text.length }, inner: { start: end, end: text.length } };
    if (host === "vue" && tag === "template") {
      if (!slash && templateDepth++ === 0) {
        template = { tag, ...toTheEnd };
        blocks.push(template);
      } else if (slash && template && templateDepth > 0 && --templateDepth === 0) {
        [template.inner.end, template.outer.end] = [start, end];
      }
    } else if (!slash && /^(?:script|style|textarea)$/.test(tag)) {
      const closer = new RegExp(`</${tag}\\s*>`, "gi");
      closer.lastIndex = end;
      const closed = closer.exec(text);
      markup.lastIndex = closed ? closer.lastIndex : text.length;
      if (tag === "textarea") continue;
      const dialect = dialectOf(attributes);
      const place = closed
        ? { outer: { start, end: closer.lastIndex }, inner: { start: end, end: closed.index } }
        : { ...toTheEnd, unclosed: true as const };
      blocks.push({ tag, ...place, language: grammarOf(host, tag, dialect), dialect });
    }
  }
  return blocks;
}
