import { ToolError } from "../../base/tool-error.ts";
import { printedText } from "../../report/print.ts";
import { TOOLS } from "../../tools/index.ts";
import { fail, runTool } from "../../workspace/run.ts";
import { type AddCommands, collect, EXIT, examples, JSON_OPTION } from "./command.ts";
import { callOf, openStateless, report, reportLook } from "./shell-host.ts";

async function printMap(path: string, json: boolean | undefined, signal: AbortSignal): Promise<void> {
  const [workspace, call] = [openStateless(), callOf(signal)];
  // A read gives at least one row, and then the map.
  const result = await runTool(TOOLS.read, { path, map: true, limit: 1 }, workspace, call);
  const { value, lines } = result;
  if (!value.ok) return report(result, json);
  if (!value.map) {
    const error = value.entries
      ? new ToolError("path-is-directory", `${workspace.files.show(value.path)} is a folder.`, {
          hint: 'Name a file, or use "hashline read --map".',
        })
      : new ToolError("unknown-language", value.warnings[0]?.message ?? "It has no map.");
    return report(fail(TOOLS.read, error, workspace, call), json);
  }
  const alone = { ...value, range: { ...value.range, startLine: 0, endLine: 0 }, lines: [], continuation: null };
  report({ text: printedText(lines.filter(({ kind }) => kind === "map" || kind === "warning")), value: alone }, json);
}

export const addReads: AddCommands = (program, signal) => {
  program
    .command("read")
    .summary("Print files as LINE:HASH|text rows")
    .description(
      "Print files as LINE:HASH|text rows, or list a folder. Of a large file, print the start and a map. A path may end in :10-40 or #symbol. The options hold for every path.",
    )
    .argument("<PATH...>")
    .option("--offset <N>", "Start at line N; -N counts from the end")
    .option("--limit <N>", "Print at most N lines")
    .option(
      "--symbol <NAMES>",
      "Print symbols: name, Class.method or 'parse_*, main'. In a folder, find their definitions",
      collect,
    )
    .option("--bundle <local>", "With --symbol, add what it uses from the same file")
    .option("--map", "Add the file's map. Of a folder, print its files and their main symbols")
    .option("--rev <REVISION>", "Read the path as it is in a git commit. Its rows have no anchors")
    .option("--char-offset <N>", "Go on within the clipped line at --offset")
    .option("--notebook <cells>", "Show a Jupyter notebook as cells, and not as its JSON")
    .option("--json", "Print the structured value, a line for each path")
    .addHelpText(
      "after",
      examples(
        "hashline read src/server.ts --offset 120 --limit 40",
        "hashline read src/server.ts#Server.listen README.md:1-20",
        "hashline read src/server.ts#Server.listen --rev HEAD~3",
      ),
    )
    .action(async (paths, { json, symbol, ...flags }) => {
      const workspace = openStateless();
      // A call for each, so that the flags hold for all and none shortens another's page.
      for (const path of paths) {
        const result = await runTool(
          TOOLS.read,
          { path, symbol: symbol?.join(", "), ...flags },
          workspace,
          callOf(signal),
        );
        if (paths.length > 1 && result.value.ok && !json) console.log(workspace.files.show(result.value.path));
        reportLook(result, json);
        if (process.exitCode === EXIT.usage) break;
      }
    });

  program
    .command("map")
    .summary("Print a file's symbols and their lines")
    .description("Print a file's symbols and their lines. Fails for a kind of file that has no map.")
    .argument("<PATH>")
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples("hashline map src/server.ts", "hashline map src/server.ts --json | jq -r '.map.symbols[].name'"),
    )
    .action((path, { json }) => printMap(path, json, signal));
};
