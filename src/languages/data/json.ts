import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { plural } from "../../base/plural.ts";
import type { Declaration, Parser } from "../findings.ts";
import { itemDeclaration, keyDeclaration, LABEL_KEYS } from "./data.ts";

/** Files whose readers are known to accept trailing commas. Comments pass everywhere, as so many tools allow them. */
const LENIENT = /\.jsonc$|(?:[tj]sconfig[^/\\]*|devcontainer|deno|\.(?:vscode|zed)[/\\][^/\\]*)\.json$/i;

function labelOf({ children = [] }: Node): string | undefined {
  const valueAt = (key: string) => children.find((pair) => pair.children?.[0]?.value === key)?.children?.[1]?.value;
  return LABEL_KEYS.map(valueAt)
    .find((value) => value !== undefined)
    ?.toString();
}

function collect(parent: Node, declarations: Declaration[]): void {
  for (const [index, node] of (parent.children ?? []).entries()) {
    const extent = { start: node.offset, end: node.offset + node.length };
    const [key, value] = node.type === "property" ? (node.children ?? []) : [undefined, node];
    if (key) declarations.push(keyDeclaration(String(key.value), extent));
    else if (node.type === "object") declarations.push(itemDeclaration(index, labelOf(node), extent));
    if (value) collect(value, declarations);
  }
}

export const parse: Parser = ({ path, text }) => {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: LENIENT.test(path), allowEmptyContent: true });
  const declarations: Declaration[] = [];
  if (root) collect(root, declarations);
  const problems = errors.map(({ error, offset }) => ({
    at: offset,
    message: printParseErrorCode(error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase(),
  }));
  return {
    declarations,
    problems,
    note: root?.type === "array" ? plural(root.children?.length ?? 0, "item") : undefined,
  };
};
