// What the commands that run a tool share.
import { loadSettings, type Settings } from "../../settings/load.ts";
import type { Call } from "../../workspace/run.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { EXIT, printJson } from "./command.ts";

/** The settings in force in `cwd`. What is wrong with them goes to stderr. */
export function settingsIn(cwd: string): Settings {
  const { settings, warnings } = loadSettings({ cwd });
  for (const warning of warnings) console.error(`hashline: ${warning}`);
  return settings;
}

export function openWorkspace(): Workspace {
  const cwd = process.cwd();
  return new Workspace({ cwd, settings: settingsIn(cwd), stateless: true, readTool: "hashline read" });
}

export const callOf = (signal: AbortSignal): Call => ({ signal, turn: { audience: "script", asOf: 0 } });

/** Prints a result, and gives the exit code. A failure's text goes to stderr, where no pipe takes it for rows. */
export function report({ text, value }: { text: string; value: { ok: boolean } }, json: boolean): number {
  if (json) printJson(value);
  else if (value.ok) console.log(text);
  else console.error(text);
  return value.ok ? EXIT.done : EXIT.failed;
}
