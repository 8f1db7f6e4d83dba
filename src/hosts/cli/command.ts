import type { Command } from "@commander-js/extra-typings";
import { escapeLine } from "../../text/escape.ts";

export const EXIT = { failed: 1, usage: 2 } as const;

/** Adds commands to the program. `signal` aborts when the process is told to stop. */
export type AddCommands = (program: Command, signal: AbortSignal) => void;

export const JSON_OPTION = ["--json", "Print the structured value"] as const;

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

/** JSON leaves some terminal controls as they are. Escaped, they parse to the same value. */
export function printJson(value: unknown): void {
  console.log(escapeLine(JSON.stringify(value)));
}
