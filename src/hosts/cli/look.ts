// The commands that only look. Each flag is an argument of its tool, or is turned into one here.
import { UsageError } from "../../base/command-line.ts";
import { textOf } from "../../report/print.ts";
import { TOOLS } from "../../tools/index.ts";
import { runTool, type ToolResult } from "../../workspace/run.ts";
import type { Tool } from "../../workspace/tool.ts";
import { EXIT, type Invocation, parseArguments } from "./command.ts";
import { callOf, openWorkspace, report } from "./shell-host.ts";

const on = { type: "boolean" } as const;
const one = { type: "string" } as const;
const many = { type: "string", multiple: true } as const;

/** Flags under the names of the tools' arguments: `--ignore-case` is `ignoreCase`. */
const argumentsOf = (flags: object) =>
  Object.fromEntries(
    Object.entries(flags).map(([flag, value]) => [flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), value]),
  );

/** The tools take one glob. */
function joinGlobs(globs: string[]): string | undefined {
  if (globs.length < 2) return globs[0];
  const excluding = globs.filter((glob) => glob.startsWith("!"));
  if (excluding.length === 0) return `{${globs.join(",")}}`;
  if (excluding.length === globs.length) return `!{${globs.map((glob) => glob.slice(1)).join(",")}}`;
  throw new UsageError("Globs can select files or leave them out, but not both. Narrow the path for the one.");
}

/** Every argument came from the command line, so a bad one is wrong usage. */
function finish(result: Pick<ToolResult<{ ok: true }>, "text" | "value">, json = false): number {
  const code = report(result, json);
  return !result.value.ok && result.value.error.code === "invalid-argument" ? EXIT.usage : code;
}

/** Prints a path a line, and all remarks on stderr, so that a pipe gets only paths. */
function finishList(result: ToolResult<{ ok: true }>, json = false): number {
  if (json || !result.value.ok) return finish(result, json);
  const listed = result.lines.flatMap(({ kind, text }) => (kind === "list" ? text : []));
  const remarks = textOf(result.lines.filter(({ kind }) => kind !== "list"));
  if (listed.length > 0) console.log(listed.join("\n"));
  if (remarks) console.error(remarks);
  return EXIT.done;
}

function open(signal: AbortSignal) {
  const workspace = openWorkspace();
  const call = <Name extends string, Fields>(tool: Tool<Name, unknown, Fields>, input: object) =>
    runTool(tool, input, workspace, callOf(signal));
  return { call, files: workspace.files };
}

export async function read({ args, signal }: Invocation): Promise<number> {
  const options = {
    offset: one,
    limit: one,
    symbol: many,
    bundle: one,
    map: on,
    rev: one,
    "char-offset": one,
    notebook: one,
    json: on,
  };
  const { values, positionals: paths } = parseArguments(args, options, ["PATH..."]);
  const { json, symbol, ...flags } = values;
  const { call, files } = open(signal);
  let worst: number = EXIT.done;
  // A call for each, so that the flags hold for all and none shortens another's page.
  for (const path of paths) {
    const result = await call(TOOLS.read, { path, symbol: symbol?.join(", "), ...argumentsOf(flags) });
    if (paths.length > 1 && result.value.ok && !json) console.log(files.show(result.value.path));
    worst = Math.max(worst, finish(result, json));
    if (worst === EXIT.usage) break;
  }
  return worst;
}

const GREP_OPTIONS = {
  regexp: { ...many, short: "e" },
  glob: { ...many, short: "g" },
  include: many,
  literal: { ...on, short: "F" },
  "ignore-case": { ...on, short: "i" },
  "word-regexp": { ...on, short: "w" },
  multiline: { ...on, short: "U" },
  context: { ...one, short: "C" },
  "after-context": { ...one, short: "A" },
  "before-context": { ...one, short: "B" },
  "files-with-matches": { ...on, short: "l" },
  summary: { ...on, short: "c" },
  scope: one,
  notebook: one,
  limit: one,
  json: on,
  // What these ask for always holds.
  "line-number": { ...on, short: "n" },
  recursive: { ...on, short: "r" },
  "with-filename": { ...on, short: "H" },
  "extended-regexp": { ...on, short: "E" },
} as const;

export async function grep({ args, signal }: Invocation): Promise<number> {
  const { values, positionals } = parseArguments(args, GREP_OPTIONS, ["[PATTERN]", "[PATH...]"]);
  const [pattern, ...patterns] = values.regexp ?? positionals.splice(0, 1);
  if (pattern === undefined) throw new UsageError("PATTERN is missing.");
  const [path, ...also] = positionals;
  const { literal, multiline, scope, limit, notebook, json, "files-with-matches": namesOnly } = values;
  // A side that is named overrides -C, even with 0, which the tool takes for no value.
  const [before, after] = [values["before-context"] ?? values.context, values["after-context"] ?? values.context];
  const result = await open(signal).call(TOOLS.grep, {
    ...{ pattern, patterns, path, also, literal, multiline, scope, limit, notebook, namesOnly },
    ...(before === after ? { context: before } : { before, after }),
    glob: joinGlobs([...(values.glob ?? []), ...(values.include ?? [])]),
    ignoreCase: values["ignore-case"],
    word: values["word-regexp"],
    summary: values.summary,
  });
  return namesOnly ? finishList(result, json) : finish(result, json);
}

export async function astSearch({ args, signal }: Invocation): Promise<number> {
  const options = { lang: one, glob: { ...many, short: "g" }, scope: one, notebook: one, limit: one, json: on };
  const { values, positionals } = parseArguments(args, options, ["PATTERN", "[PATH]"]);
  const [[pattern, path], { json, glob = [], ...flags }] = [positionals, values];
  return finish(await open(signal).call(TOOLS.ast_search, { pattern, path, glob: joinGlobs(glob), ...flags }), json);
}

export async function ls({ args, signal }: Invocation): Promise<number> {
  const options = { glob: { ...many, short: "g" }, limit: one, json: on };
  const { values, positionals } = parseArguments(args, options, ["[PATH]"]);
  const { json, glob = [], limit } = values;
  return finishList(await open(signal).call(TOOLS.ls, { path: positionals[0], glob: joinGlobs(glob), limit }), json);
}

const FIND_OPTIONS = {
  type: one,
  "max-depth": one,
  regex: on,
  "sort-by": one,
  reverse: on,
  "modified-since": one,
  "min-size": one,
  "max-size": one,
  limit: one,
  json: on,
};

export async function find({ args, signal }: Invocation): Promise<number> {
  const { values, positionals } = parseArguments(args, FIND_OPTIONS, ["PATTERN", "[PATH]"]);
  const [[pattern, path], { json, ...flags }] = [positionals, values];
  return finishList(await open(signal).call(TOOLS.find, { pattern, path, ...argumentsOf(flags) }), json);
}
