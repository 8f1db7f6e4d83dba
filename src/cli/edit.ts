import { resolve } from "node:path";
import { styleText } from "node:util";
import { escapeLine } from "../text/escape.ts";
import { run as editFile } from "../tools/edit.ts";
import { runTool } from "../tools/run-tool.ts";
import type { Call } from "../tools/workspace.ts";
import { type Invocation, parseArguments } from "./command.ts";
import { readOperations } from "./operations-input.ts";
import { openWorkspace, report } from "./shell-host.ts";

const HEADER_LINES = 2;
const COLOURS: Record<string, "green" | "red" | "cyan"> = { "+": "green", "-": "red", "@": "cyan" };

/** Escapes also for a pipe, which may end at a terminal. Line endings stay, so that the patch applies. */
function formatPatch(patch: string, coloured: boolean): string {
  const lines = patch.split(/(?<=\n)/).map((line, at) => {
    const ending = /\r?\n$/.exec(line)?.[0] ?? "";
    const text = escapeLine(line.slice(0, line.length - ending.length));
    const style = at < HEADER_LINES ? "bold" : COLOURS[text.charAt(0)];
    return (coloured && style ? styleText(style, text) : text) + ending;
  });
  return lines.join("");
}

export async function run({ args, signal }: Invocation): Promise<number> {
  const options = { "dry-run": { type: "boolean" }, json: { type: "boolean" } } as const;
  const { values, positionals } = parseArguments(args, options, ["PATH"]);
  const [path = ""] = positionals;
  const edits = await readOperations((named) => resolve(named) === resolve(path));

  const workspace = openWorkspace();
  const call: Call = { signal, issuedAt: 0, dryRun: values["dry-run"] === true };
  const sourcePatches: string[] = [];
  const result = await runTool("edit", { path, edits }, workspace, {
    ...call,
    // A move changes its source too, and the tool's own patch is only that of the target.
    async editThroughHost(input, beforeWrite) {
      const { text, patch = "" } = await editFile(input, workspace, { ...call, beforeWrite });
      sourcePatches.unshift(patch);
      return text;
    },
  });

  const code = report(result, values.json === true);
  if (values.json || !result.value.ok || result.value.tool !== "edit") return code;
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  // A change too large for a patch has a diff that says so.
  if (!result.patch && result.value.diff) console.log(result.value.diff.trim());
  for (const patch of [result.patch ?? "", ...sourcePatches]) process.stdout.write(formatPatch(patch, coloured));
  return code;
}
