import { MAX_GROUP, regroup } from "../filter.ts";

/** Captures a path's folder and name. A path with a space or list punctuation is never regrouped. */
export const PATH = String.raw`([^\s{},]*/)([^\s{},/]+/?)`;

/** Writes neighbours in one folder as `folder/{a, b}`. `pattern` captures what they share, then the name. */
export const groupByFolder = (lines: string[], pattern: RegExp) =>
  regroup(lines, pattern, (folder, run) => [`${folder}{${run.map((match) => match[2]).join(", ")}}`]);

/** As `groupByFolder`, for lists in which `folder/` comes just before its entries and says nothing more. */
export function groupEntries(lines: string[]): string[] {
  const entry = new RegExp(`^${PATH}$`);
  const isImplied = (line: string, next = "") => line.endsWith("/") && entry.exec(next)?.[1] === line;
  return groupByFolder(
    lines.filter((line, index) => !isImplied(line, lines[index + 1])),
    entry,
  );
}

/** Quotes a name that would read as two in a list. */
export const listed = (name: string) => (/[,"]/.test(name) ? JSON.stringify(name) : name);

/** Redraws a tree with indentation, neighbouring leaves on one line. `branch` captures the drawing and the name. */
export function indentTree(lines: string[], branch: RegExp, step: number): string[] {
  const nodes = lines.map((line) => {
    const [, drawing, name] = branch.exec(line) ?? [];
    return drawing && name ? { depth: Math.round(drawing.length / step), name } : undefined;
  });
  const result: string[] = [];
  let leafDepth: number | undefined;
  for (const [index, node] of nodes.entries()) {
    const isLeaf = node !== undefined && (nodes[index + 1]?.depth ?? 0) <= node.depth;
    if (!node) result.push(lines[index] ?? "");
    else if (isLeaf && node.depth === leafDepth && index % MAX_GROUP !== 0)
      result.push(`${result.pop()}, ${listed(node.name)}`);
    else result.push(`${" ".repeat(node.depth)}${listed(node.name)}${isLeaf ? "" : ":"}`);
    leafDepth = isLeaf ? node.depth : undefined;
  }
  return result;
}
