import { byteOrderMarkOf } from "../../base/byte-order-mark.ts";
import { TOOLS } from "../../tools/index.ts";
import { runTool } from "../../workspace/run.ts";
import { type Invocation, parseArguments } from "./command.ts";
import { callOf, openWorkspace, report } from "./shell-host.ts";
import { readStdin, refuse } from "./stdin.ts";

/** PowerShell pipes UTF-16, or adds a byte order mark. Neither says anything about the file. */
const decode = (bytes: Buffer) => new TextDecoder(byteOrderMarkOf(bytes)?.name, { fatal: true }).decode(bytes);

async function contentOnStdin(): Promise<string> {
  const content = await readStdin(decode);
  // A failed command before the pipe, or no pipe at all, must not empty a file.
  if (content === "") throw refuse("Give the content on stdin. For an empty file, pass --content ''.");
  return content;
}

export async function run({ args, signal }: Invocation): Promise<number> {
  const options = { content: { type: "string" }, json: { type: "boolean" } } as const;
  const { values, positionals } = parseArguments(args, options, ["PATH"]);
  const input = { path: positionals[0], content: values.content ?? (await contentOnStdin()) };
  return report(await runTool(TOOLS.write, input, openWorkspace(), callOf(signal)), values.json === true);
}
