// What the commands that run a tool share.
import { loadSettings, type Settings } from "../settings/load.ts";
import type { ToolResult } from "../tools/values.ts";
import { createWorkspace, type Workspace } from "../tools/workspace.ts";
import { EXIT, printJson } from "./command.ts";

/** The settings in force in `cwd`. What is wrong with them goes to stderr. */
export function settingsIn(cwd: string): Settings {
  const { settings, warnings } = loadSettings({ cwd });
  for (const warning of warnings) console.error(`hashline: ${warning}`);
  return settings;
}

export function openWorkspace(): Workspace {
  const cwd = process.cwd();
  return createWorkspace({ cwd, settings: settingsIn(cwd), trustHashes: true, readTool: "hashline read" });
}

/** Prints a result, and gives the exit code. A failure's text goes to stderr, where no pipe takes it for rows. */
export function report({ text, value }: ToolResult, json: boolean): number {
  if (json) printJson(value);
  else if (value.ok) console.log(text);
  else console.error(text);
  return value.ok ? EXIT.done : EXIT.failed;
}
