import { resolve } from "node:path";
import { styleText } from "node:util";
import { DIFF_TOO_LARGE } from "../../change/diff.ts";
import { escapeLine } from "../../text/escape.ts";
import { TOOLS } from "../../tools/index.ts";
import { runTool } from "../../workspace/run.ts";
import { type Invocation, parseArguments } from "./command.ts";
import { readEditArguments } from "./operations-input.ts";
import { callOf, openWorkspace, report } from "./shell-host.ts";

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
  const options = { "dry-run": { type: "boolean" }, notebook: { type: "string" }, json: { type: "boolean" } } as const;
  const { values, positionals } = parseArguments(args, options, ["PATH"]);
  const [path = ""] = positionals;
  const input = await readEditArguments((named) => resolve(named) === resolve(path));

  const call = { ...callOf(signal), dryRun: values["dry-run"] === true };
  const result = await runTool(
    TOOLS.edit,
    { ...input, path, notebook: values.notebook ?? input.notebook },
    openWorkspace(),
    call,
  );
  const code = report(result, values.json === true);
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  for (const { patch, value } of values.json ? [] : result.changes) {
    if (patch) process.stdout.write(formatPatch(patch, coloured));
    else if (value?.diff) console.log(`... (${DIFF_TOO_LARGE})`);
  }
  return code;
}
