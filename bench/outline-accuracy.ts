// Compares symbol ranges with independent parsers on installed code. Usage: node bench/outline-accuracy.ts
import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "acorn";
import { createOutliner } from "../src/outline/outliner.ts";
import { placesOf } from "../src/outline/places.ts";

export const PI_DIST = join(import.meta.dirname, "../node_modules/@earendil-works/pi-coding-agent/dist");

const PYTHON_REFERENCE = `
import ast, json, pathlib, sys, sysconfig
paths = sorted(p for p in pathlib.Path(sysconfig.get_path("stdlib")).rglob("*.py") if "site-packages" not in p.parts)
for path in paths[::int(sys.argv[1])]:
    try:
        tree = ast.parse(path.read_text("utf-8-sig"))
    except (SyntaxError, ValueError):
        continue
    nodes = [n for n in ast.walk(tree) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))]
    ranges = [f"{n.name} {min(d.lineno for d in [n, *n.decorator_list])}-{n.end_lineno}" for n in nodes]
    print(json.dumps({"path": str(path), "ranges": ranges}))
`;

export function pythonReference(every) {
  const args = ["-W", "ignore", "-c", PYTHON_REFERENCE, String(every)];
  const output = execFileSync("python3", args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  return output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Functions, classes, methods and functions held by a variable, each with its `export` and doc comment. */
export function acornRanges(text) {
  const comments = [];
  const program = parse(text, { ecmaVersion: "latest", sourceType: "module", locations: true, onComment: comments });
  const byEndLine = new Map(comments.map((comment) => [comment.loc.end.line, comment]));
  const lines = text.split("\n");
  const ranges = [];
  function add(name, { loc }) {
    let start = loc.start.line;
    const standsAlone = ({ line, column }) => !lines[line - 1].slice(0, column).trim();
    let above = standsAlone(loc.start) ? byEndLine.get(start - 1) : undefined;
    for (; above && standsAlone(above.loc.start); above = byEndLine.get(above.loc.start.line - 1)) {
      if (text.startsWith("/**", above.start)) start = above.loc.start.line;
    }
    ranges.push(`${name} ${start}-${loc.end.line}`);
  }
  function visit(node, parent) {
    const outer = parent?.type.startsWith("Export") ? parent : node;
    if (/^(Function|Class)Declaration$/.test(node.type)) add(node.id?.name ?? "default", outer);
    if (node.type === "MethodDefinition" && !node.computed) add(text.slice(node.key.start, node.key.end), node);
    if (node.declarations?.length === 1 && /Function/.test(node.declarations[0].init?.type)) {
      add(node.declarations[0].id.name, outer);
    }
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") visit(child, node);
  }
  visit(program, undefined);
  return ranges;
}

/** The minified bundle is left out: there every range is the same few lines. */
export function scriptReference(every) {
  return globSync("**/*.js", { cwd: PI_DIST })
    .filter((path) => !/^bundle|\.min\.js$/.test(path))
    .sort()
    .filter((_, index) => index % every === 0)
    .map((path) => ({ path: join(PI_DIST, path), ranges: acornRanges(readFileSync(join(PI_DIST, path), "utf8")) }));
}

export async function compareWith(reference) {
  const outliner = createOutliner({ cacheDir: undefined });
  const misses = [];
  const falseErrors = [];
  let symbols = 0;
  for (const { path, ranges } of reference) {
    const outline = await outliner.outline(path, readFileSync(path, "utf8").replace(/^\ufeff/, ""));
    const places = placesOf(outline?.symbols ?? []);
    const ours = new Set(places.map(({ symbol }) => `${symbol.name} ${symbol.startLine}-${symbol.endLine}`));
    symbols += ranges.length;
    misses.push(...ranges.filter((range) => !ours.has(range)).map((range) => `${path}: ${range}`));
    const problem = outline?.problems.find(({ doubtful }) => !doubtful);
    if (problem) falseErrors.push(`${path}:${problem.line} ${problem.message}`);
  }
  return { files: reference.length, symbols, exact: 1 - misses.length / symbols, misses, falseErrors };
}

/** `every` thins the files: 10 takes each tenth. */
export async function measureOutlineAccuracy(every = 1) {
  return { python: await compareWith(pythonReference(every)), javascript: await compareWith(scriptReference(every)) };
}

if (import.meta.main) {
  for (const [name, { files, symbols, exact, misses, falseErrors }] of Object.entries(await measureOutlineAccuracy())) {
    console.log(`${name}: ${(exact * 100).toFixed(3)}% of ${symbols} ranges exact in ${files} files`);
    console.log(`  ${misses.length} missed; ${falseErrors.length} valid files given a syntax error`);
    for (const line of [...misses.slice(0, 10), ...falseErrors.slice(0, 10)]) console.log(`  ${line}`);
  }
}
