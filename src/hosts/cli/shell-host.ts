// What the commands that run a tool share.
import { UsageError } from "../../base/command-line.ts";
import { printedText } from "../../report/print.ts";
import { loadSettings, type Settings } from "../../settings/load.ts";
import { type Call, runTool, type ToolResult } from "../../workspace/run.ts";
import type { Tool } from "../../workspace/tool.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { EXIT, printJson } from "./command.ts";

/** The settings in force in `cwd`. What is wrong with them goes to stderr. */
export function settingsIn(cwd: string): Settings {
  const { settings, warnings } = loadSettings({ cwd });
  for (const warning of warnings) console.error(`hashline: ${warning}`);
  return settings;
}

export function openStateless(): Workspace {
  const cwd = process.cwd();
  return new Workspace({ cwd, settings: settingsIn(cwd), stateless: true, readTool: "hashline read" });
}

export const callOf = (signal: AbortSignal): Call => ({ signal, turn: { audience: "script", asOf: 0 } });

export const runOnce = <Name extends string, Fields>(
  tool: Tool<Name, unknown, Fields>,
  input: object,
  signal: AbortSignal,
) => runTool(tool, input, openStateless(), callOf(signal));

/** The tools take one glob. */
export function joinGlobs(globs: string[] = []): string | undefined {
  if (globs.length < 2) return globs[0];
  const excluding = globs.filter((glob) => glob.startsWith("!"));
  if (excluding.length === 0) return `{${globs.join(",")}}`;
  if (excluding.length === globs.length) return `!{${globs.map((glob) => glob.slice(1)).join(",")}}`;
  throw new UsageError("Globs can select files or leave them out, but not both. Narrow the path for the one.");
}

/** Prints a result. A failure's text goes to stderr, where no pipe takes it for rows. */
export function report({ text, value }: { text: string; value: { ok: boolean } }, json?: boolean): void {
  if (json) printJson(value);
  else if (value.ok) console.log(text);
  else console.error(text);
  if (!value.ok) process.exitCode = EXIT.failed;
}

/** For a look. Every argument came from the command line, so a bad one is wrong usage. */
export function reportLook(result: ToolResult<{ ok: true }>, json?: boolean): void {
  report(result, json);
  if (!result.value.ok && result.value.error.code === "invalid-argument") process.exitCode = EXIT.usage;
}

/** Prints a path a line, and all remarks on stderr, so that a pipe gets only paths. */
export function reportList(result: ToolResult<{ ok: true }>, json?: boolean): void {
  if (json || !result.value.ok) return void reportLook(result, json);
  const listed = result.lines.flatMap(({ kind, text }) => (kind === "list" ? text : []));
  const remarks = printedText(result.lines.filter(({ kind }) => kind !== "list"));
  if (listed.length > 0) console.log(listed.join("\n"));
  if (remarks) console.error(remarks);
}
