import { resolve } from "node:path";
import { styleText } from "node:util";
import { DIFF_TOO_LARGE } from "../../change/diff.ts";
import { escapeLine } from "../../text/escape.ts";
import { TOOLS } from "../../tools/index.ts";
import { runTool } from "../../workspace/run.ts";
import { type AddCommands, JSON_OPTION } from "./command.ts";
import { readEditArguments } from "./operations-input.ts";
import { callOf, openStateless, report } from "./shell-host.ts";

const HEADER_LINES = 2;
const COLOURS: Record<string, "green" | "red" | "cyan"> = { "+": "green", "-": "red", "@": "cyan" };

const HELP = `
Stdin holds a JSON array of them, bare or as {"ops": […]}. Each refers to the file as it was before the call.
new_text "" deletes, and the anchors "0" and "end" are the top and the end.
PATH may be a folder or a quoted glob if every operation is a replace with "all".

  {"set_line":       {"anchor", "new_text"}}
  {"replace_lines":  {"start_anchor", "end_anchor", "new_text"}}
  {"insert_after":   {"anchor", "new_text"}}
  {"replace":        {"old_text", "new_text", "all"?, "match"?: "word" | "regex" | "syntax"}}
                    With "symbol", or "start_anchor" and "end_anchor", only within those lines
  {"replace_symbol": {"symbol", "new_body"}}
  {"move_lines":     {"start_anchor", "end_anchor", "after_anchor", "from_path"?}}, or "symbol" for the first two
                    With "reindent": true or "levels", at another depth
  {"copy_lines":     as move_lines}
  {"indent_lines":   {"start_anchor", "end_anchor", "levels"}}, outwards if "levels" is negative
  {"move_file":      "NEW PATH"}, alone: moves the file or folder, and never overwrites
  {"delete_file":    true}, alone: deletes the file or folder for good

One invocation has no ledger of what you were shown, so an anchor is checked only by its hash at its line. That misses
a change inside a range, and a line that has come to stand in the place of its twin. Read just before you edit.

Examples:
  echo '[{"set_line":{"anchor":"12:4f1","new_text":"retries = 5"}}]' | hashline edit src/config.py
  hashline edit src/config.py --dry-run < operations.json`;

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

export const addEdit: AddCommands = (program, signal) => {
  program
    .command("edit")
    .description("Apply all the operations on stdin or none, and print the diff")
    .argument("<PATH>")
    .option("--dry-run", "Print the diff, but write nothing")
    .option("--notebook <cells>", "Edit a Jupyter notebook as cells, and not as its JSON")
    .option(...JSON_OPTION)
    .addHelpText("after", HELP)
    .action(async (path, { dryRun = false, notebook, json }) => {
      const given = await readEditArguments((named) => resolve(named) === resolve(path));
      const input = { ...given, path, notebook: notebook ?? given.notebook };
      const result = await runTool(TOOLS.edit, input, openStateless(), { ...callOf(signal), dryRun });
      report(result, json);
      const coloured = process.stdout.isTTY && process.stdout.hasColors();
      for (const { patch, value } of json ? [] : result.changes) {
        if (patch) process.stdout.write(formatPatch(patch, coloured));
        else if (value?.diff) console.log(`... (${DIFF_TOO_LARGE})`);
      }
    });
};
