// Where things stand in a JSON text, and how to write more in its manner.
import { createScanner } from "jsonc-parser";

/** A value in the text. A member of an object starts at its key. */
export interface JsonNode {
  start: number;
  valueStart: number;
  end: number;
  key: string | undefined;
  children: JsonNode[];
}

/** Text for a list or an object. If it stood there before, it keeps the space that came before it. */
export interface JsonItem {
  text: string;
  was?: number | undefined;
}

export interface JsonStyle {
  quote(text: string): string;
  member(key: string, value: string): string;
  /** A new list or object whose first line has the indentation `margin`. */
  wrap(brackets: "[]" | "{}", items: string[], margin: string): string;
  /** One step of indentation. */
  step: string;
}

/** The values of a valid JSON text, down to `maxDepth`. A plot can hold millions of numbers below that. */
export function locateValues(json: string, maxDepth: number): JsonNode {
  const scanner = createScanner(json, true);
  const top: JsonNode = { start: 0, valueStart: 0, end: json.length, key: undefined, children: [] };
  const open = [top];
  let depth = 0;
  let keyed: JsonNode | undefined;
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const first = json[start];
    const opens = first === "{" || first === "[";
    if (first === "}" || first === "]") {
      if (--depth <= maxDepth) (open.pop() as JsonNode).end = end;
    } else if (depth <= maxDepth && first !== ",") {
      const siblings = (open.at(-1) as JsonNode).children;
      if (first === ":") {
        keyed = siblings.pop();
        continue;
      }
      const key = keyed && (JSON.parse(json.slice(keyed.start, keyed.end)) as string);
      const node = { start: keyed?.start ?? start, valueStart: start, end, key, children: [] };
      keyed = undefined;
      siblings.push(node);
      if (opens) open.push(node);
    }
    if (opens) depth++;
  }
  return top.children[0] as JsonNode;
}

/** Of two members with one key, the last counts, as it does for JSON.parse. */
export const memberOf = (node: JsonNode, key: string) => node.children.findLast((child) => child.key === key);

function quoterFor(json: string): JsonStyle["quote"] {
  const escapes = new Map<string, string>();
  for (const [written, hex] of json.matchAll(/\\(?:u([0-9a-fA-F]{4})|[\\/])/g))
    if (written !== "\\\\") escapes.set(hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "/", written);
  const isAsciiOnly = [...escapes.keys()].some((char) => char > "\x7f") && !/[^\x00-\x7f]/.test(json);
  const isUpperCase = [...escapes.values()].some((written) => /[A-F]/.test(written));
  const byNumber = (char: string) => {
    const hex = char.charCodeAt(0).toString(16).padStart(4, "0");
    return `\\u${isUpperCase ? hex.toUpperCase() : hex}`;
  };
  // Some writers escape the characters that mean something in HTML.
  return (text) =>
    JSON.stringify(text).replace(/[<>&'=/]|[^\x00-\x7f]/g, (char) =>
      char > "\x7f" ? (isAsciiOnly ? byNumber(char) : char) : (escapes.get(char) ?? char),
    );
}

export function styleOf(json: string, root: JsonNode): JsonStyle {
  const first = root.children[0] as JsonNode;
  const [, lineBreak = "", step = ""] = /(\r?\n)([ \t]*)$/.exec(json.slice(root.valueStart, first.start)) ?? [];
  const colon = json.slice(first.start, first.valueStart).replace(/^.*"/s, "");
  const quote = quoterFor(json);
  return {
    quote,
    step,
    member: (key, value) => quote(key) + colon + value,
    wrap([open, close], items, margin) {
      if (items.length === 0 || !lineBreak) return `${open}${items.join(colon.endsWith(" ") ? ", " : ",")}${close}`;
      const lead = lineBreak + margin + step;
      return `${open}${lead}${items.join(`,${lead}`)}${lineBreak}${margin}${close}`;
    },
  };
}

/** The value of `node` with `items` in place of its own, laid out as those were. */
export function rewriteJson(json: string, node: JsonNode, items: JsonItem[], style: JsonStyle, margin: string): string {
  const { children, valueStart, end } = node;
  const [first, last] = [children[0], children.at(-1)];
  if (!first || !last || items.length === 0) {
    const texts = items.map(({ text }) => text);
    return style.wrap(json[valueStart] === "[" ? "[]" : "{}", texts, margin);
  }
  const lead = json.slice(valueStart + 1, first.start);
  const gapBefore = (index = 0) => {
    const [previous, child] = [children[index - 1], children[index]];
    return previous && child ? json.slice(previous.end, child.start) : undefined;
  };
  const usualGap = gapBefore(1) ?? (lead.includes("\n") || !style.member("", "").endsWith(" ") ? `,${lead}` : ", ");
  const body = items.map(({ text, was }, index) => (index === 0 ? lead : (gapBefore(was) ?? usualGap)) + text);
  return json[valueStart] + body.join("") + json.slice(last.end, end);
}
