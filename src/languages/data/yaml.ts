import { isCollection, isMap, isNode, isPair, isScalar, isSeq, parseAllDocuments, type YAMLMap } from "yaml";
import type { Declaration, Findings, Parser } from "../findings.ts";
import { itemDeclaration, keyDeclaration, LABEL_KEYS } from "./data.ts";
import type { YamlDocument } from "./yaml-events.ts";

/** The library's own check for repeated keys takes quadratic time, so `collect` does that. */
const OPTIONS = { uniqueKeys: false, prettyErrors: false, schema: "failsafe" } as const;
/** From this length on, a second parser saves more time than loading it costs. */
const LARGE = 50_000;
/** Helm and Jinja templates become YAML only once they are rendered. */
const TEMPLATE = /(?<!\$)\{\{|\{%/;

/** Where a value's last token ends. A block's own range also takes in the comments after it. */
function endOf(node: unknown): number {
  if (isPair(node)) return Math.max(endOf(node.key), endOf(node.value));
  if (isCollection(node) && !node.flow && node.items.length > 0) return endOf(node.items.at(-1));
  return isNode(node) ? (node.range?.[1] ?? 0) : 0;
}

function labelOf(map: YAMLMap): string | undefined {
  return LABEL_KEYS.map((key) => map.get(key)).find((value) => typeof value === "string");
}

function collect(node: unknown, text: string, findings: Required<Pick<Findings, "declarations" | "problems">>): void {
  if (isSeq(node)) {
    for (const [index, item] of node.items.entries()) {
      if (isMap(item) && item.range) {
        const start = node.flow ? item.range[0] : text.lastIndexOf("-", item.range[0] - 1);
        findings.declarations.push(itemDeclaration(index, labelOf(item), { start, end: endOf(item) }));
      }
      collect(item, text, findings);
    }
  }
  if (!isMap(node)) return;
  const seen = new Set<string>();
  for (const pair of node.items) {
    if (!isScalar(pair.key) || !pair.key.range) continue;
    const key = String(pair.key.value ?? "");
    const [start] = pair.key.range;
    if (seen.has(key) && key !== "<<") findings.problems.push({ at: start, message: `the key "${key}" is repeated` });
    seen.add(key);
    findings.declarations.push(keyDeclaration(key, { start, end: endOf(pair) }));
    collect(pair.value, text, findings);
  }
}

export const parse: Parser = async ({ text }) => {
  const declarations: Declaration[] = [];
  const problems: NonNullable<Findings["problems"]> = [];
  const valid = text.length > LARGE ? (await import("./yaml-events.ts")).readValidYaml(text) : undefined;
  const documents: YamlDocument[] =
    valid ??
    parseAllDocuments(text, OPTIONS).map(({ contents, errors, range }) => {
      for (const { pos, message } of errors) problems.push({ at: pos[0], message });
      return { contents, start: range[0] };
    });
  for (const [index, { contents, start }] of documents.entries()) {
    if (documents.length > 1 && isMap(contents)) {
      const title = [contents.get("kind"), contents.getIn(["metadata", "name"])].filter(
        (part) => typeof part === "string",
      );
      const extent = { start, end: endOf(contents) + 1 };
      declarations.push({ ...itemDeclaration(index, title.join(" ") || labelOf(contents), extent), kind: "document" });
    }
    collect(contents, text, { declarations, problems });
  }
  if (problems.length > 0 && TEMPLATE.test(text)) for (const problem of problems) problem.doubtful = true;
  return { declarations, problems };
};
