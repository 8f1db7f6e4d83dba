import { ToolError } from "../../base/tool-error.ts";
import { textOf } from "../../report/print.ts";
import { TOOLS } from "../../tools/index.ts";
import { fail, runTool } from "../../workspace/run.ts";
import { type Invocation, parseArguments } from "./command.ts";
import { callOf, openWorkspace, report } from "./shell-host.ts";

export async function run({ args, signal }: Invocation): Promise<number> {
  const { values, positionals } = parseArguments(args, { json: { type: "boolean" } }, ["PATH"]);
  const [workspace, call, json] = [openWorkspace(), callOf(signal), values.json === true];
  // A read gives at least one row, and then the map.
  const result = await runTool(TOOLS.read, { path: positionals[0], map: true, limit: 1 }, workspace, call);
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
  return report({ text: textOf(lines.filter(({ kind }) => kind === "map" || kind === "warning")), value: alone }, json);
}
