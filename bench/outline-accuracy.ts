// Compares symbol ranges with independent parsers: on the code in each folder given, or else on installed code.
// Usage: node bench/outline-accuracy.ts [--files MOST] [--list MOST] [FOLDER...]
import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "acorn";
import { createOutliner } from "../src/outline/outliner.ts";
import { placesOf } from "../src/outline/places.ts";
import { REFERENCES } from "./references/index.ts";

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

/** Each line without its comments. A directive stays only if it belongs to a conditional. */
function codeLines(text) {
  const hidden =
    /\/\*\*\r?\n(?:[ \t]*\*(?!\/).*\r?\n)*[ \t]*\*\/|\/\/.*|\/\*[\s\S]*?\*\/|'"'|"(?:[^"\\\n]|\\.)*"|^[ \t]*#(?![[!]|\s*(?:if|el|endif)).*/gm;
  return text.replace(hidden, (found) => (/^["']/.test(found) ? "x" : found.replace(/.+/g, ""))).split("\n");
}

/** `right`, `missed`, `unsure`, or `wrong` for a wrong range that is called sure. */
function verdictOn({ name, line, first, last }, others, symbols, lines) {
  const bare = (text) => text.replace(/\s/g, "");
  // Ctags names a function after any macro in its head. Then only the range is compared.
  const isMacro = !first && /^[A-Z_][A-Z0-9_]+$/.test(name);
  const isNamed = (ours) => bare(ours.name) === bare(name) || (isMacro && ours.endLine === last);
  const found = symbols.filter((ours) => isNamed(ours) && ours.startLine <= line && line <= ours.endLine);
  if (found.length === 0) return { verdict: "missed" };
  const holdsOther = (from, to) => others.some((other) => from <= other.last && other.last <= to);
  /** A range may go beyond a reference's tokens by comments, and by the branches of an `#if` that it skipped. */
  function isSpare(from, to) {
    const code = lines.slice(from - 1, to).join("\n");
    return (
      !holdsOther(from, to) &&
      !code.replace(/^\s*#\s*(?:if|el)[\s\S]*?(?:#\s*endif|$(?![\s\S]))|#\s*endif/gm, "").trim()
    );
  }
  const startsRight = ({ startLine }) =>
    first ? startLine <= first && isSpare(startLine, first - 1) : !holdsOther(startLine, line - 1);
  const right = found.find((ours) => startsRight(ours) && ours.endLine >= last && isSpare(last + 1, ours.endLine));
  const ours = right ?? found.at(-1);
  return { verdict: ours.unsure ? "unsure" : right ? "right" : "wrong", ours };
}

/** Counts the verdicts on what a reference read, and says where each fault is. */
export async function judge(files) {
  const outliner = createOutliner({ cacheDir: undefined });
  const faults = { missed: [], wrong: [], unsure: [], partial: [], "syntax error": [] };
  for (const { path, declared } of files) {
    const text = readFileSync(path, "utf8").replace(/^\ufeff/, "");
    const outline = await outliner.outline(path, text);
    const symbols = placesOf(outline?.symbols ?? []).map(({ symbol }) => symbol);
    const lines = codeLines(text);
    for (const one of declared) {
      const { verdict, ours } = verdictOn(one, declared, symbols, lines);
      const range = `${one.first ?? ""}-${one.last}${ours ? `, ours ${ours.startLine}-${ours.endLine}` : ""}`;
      faults[verdict]?.push(`${path}:${one.line} ${one.name} ${range}`);
    }
    if (!outline || outline.partial) faults.partial.push(`${path} ${JSON.stringify(outline?.doubtfulLines)}`);
    const problem = outline?.problems.find(({ doubtful }) => !doubtful);
    if (problem) faults["syntax error"].push(`${path}:${problem.line} ${problem.message}`);
  }
  return { files: files.length, symbols: files.flatMap(({ declared }) => declared).length, faults };
}

/** At most `most` of the paths, evenly spread. */
export function sampleOf(paths, most) {
  const step = Math.max(1, paths.length / most);
  return Array.from({ length: Math.min(most, paths.length) }, (_, index) => paths[Math.floor(index * step)]);
}

export function printJudgement(title, { files, symbols, faults }, listed) {
  const counts = Object.entries(faults).map(([name, { length }]) => `${length} ${name}`);
  console.log(`${title}: ${files} files, ${symbols} symbols; ${counts.join(", ")}`);
  for (const [name, rows] of Object.entries(faults)) {
    for (const row of sampleOf(rows, listed)) console.log(`  ${name}: ${row}`);
  }
}

async function reportFolder(folder, mostFiles, listed) {
  const paths = globSync("**/*.*", { cwd: folder }).map((path) => resolve(folder, path));
  const references = REFERENCES.filter(({ files }) => paths.some((path) => files.test(path)));
  if (references.length === 0) throw new Error(`${folder} holds no C, C++, C#, Rust, Go, Java, Kotlin or Swift.`);
  for (const { title, files, read } of references) {
    const sample = sampleOf(paths.filter((path) => files.test(path)).sort(), mostFiles);
    printJudgement(`${folder}, by ${title}`, await judge(read(sample)), listed);
  }
}

async function reportInstalled(listed) {
  for (const [name, { files, symbols, exact, misses, falseErrors }] of Object.entries(await measureOutlineAccuracy())) {
    console.log(`${name}: ${(exact * 100).toFixed(3)}% of ${symbols} ranges exact in ${files} files`);
    console.log(`  ${misses.length} missed; ${falseErrors.length} valid files given a syntax error`);
    for (const line of [...misses.slice(0, listed), ...falseErrors.slice(0, listed)]) console.log(`  ${line}`);
  }
}

if (import.meta.main) {
  const options = { files: { type: "string", default: "100" }, list: { type: "string", default: "10" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length === 0) await reportInstalled(Number(values.list));
  for (const folder of positionals) await reportFolder(folder, Number(values.files), Number(values.list));
}
