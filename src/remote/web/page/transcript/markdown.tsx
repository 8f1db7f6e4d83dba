// Markdown becomes elements, never HTML: whatever a model or a file says can only be text.
import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useColours } from "../code/colours.tsx";
import { IconButton } from "../parts.tsx";

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const COPIED_MS = 1500;

const parser = MarkdownIt({ html: false, linkify: true });
// Or every README.md and setup.py would be a link to a host of that name.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

function Code({ text, language }: { text: string; language: string }) {
  const [copied, setCopied] = useState(false);
  const lines = text.split("\n").map((line) => ({ text: line, language: /^[\w+#-]*/.exec(language)?.[0] }));
  const draw = useColours(lines);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return (
    <div class="code box">
      <div class="code-head beside minor">
        <span class="fill">{language}</span>
        {isSecureContext && (
          <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : "Copy"} onClick={copy} />
        )}
      </div>
      <pre tabIndex={0}>{lines.map((_, at) => [at > 0 && "\n", draw(at)])}</pre>
    </div>
  );
}

function link(address: unknown, children: ComponentChild): ComponentChild {
  if (typeof address !== "string" || address === "") return children;
  // Such as a file of the project.
  if (!SAFE_LINK.test(address))
    return [children, " (", <code key="address">{parser.normalizeLinkText(address)}</code>, ")"];
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  const { tag, hidden } = token;
  if (hidden) return children;
  if (tag === "a") return link(token.attrGet("href"), children);
  if (tag === "table") return h("div", { class: "table", tabIndex: 0 }, h(tag, null, children));
  if (tag === "ol") return h(tag, { start: Number(token.attrGet("start") ?? 1) }, children);
  // An answer's headings rank below the page's own, whatever their size.
  if (/^h\d$/.test(tag)) return h("h3", { class: tag }, children);
  return h(tag, { style: { textAlign: /right|center/.exec(String(token.attrGet("style")))?.[0] } }, children);
}

function leaf(token: Token): ComponentChild {
  const { type, content, info } = token;
  switch (type) {
    case "inline":
      return elements(token.children ?? []);
    case "code_inline":
      return <code>{content}</code>;
    case "fence":
    case "code_block":
      return <Code text={content.replace(/\n$/, "")} language={info.trim()} />;
    case "image":
      // Loading it would tell its host whatever the address holds.
      return link(token.attrGet("src"), `[Image: ${content || "no description"}]`);
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return content;
  }
}

function elements(tokens: Token[]): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    const parent = token.nesting < 0 ? open.pop() : undefined;
    if (parent) {
      parent.siblings.push(container(parent.token, children));
      children = parent.siblings;
    } else if (token.nesting > 0) {
      open.push({ token, siblings: children });
      children = [];
    } else children.push(leaf(token));
  }
  return children;
}

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{elements(parser.parse(text, {}))}</div>, [text]);
}
