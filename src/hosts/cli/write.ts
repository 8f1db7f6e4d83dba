import { byteOrderMarkOf } from "../../base/byte-order-mark.ts";
import { TOOLS } from "../../tools/index.ts";
import { type AddCommands, examples, JSON_OPTION } from "./command.ts";
import { report, runOnce } from "./shell-host.ts";
import { readStdin, refuse } from "./stdin.ts";

/** PowerShell pipes UTF-16, or adds a byte order mark. Neither says anything about the file. */
const decode = (bytes: Buffer) => new TextDecoder(byteOrderMarkOf(bytes)?.name, { fatal: true }).decode(bytes);

async function contentOnStdin(): Promise<string> {
  const content = await readStdin(decode);
  // A failed command before the pipe, or no pipe at all, must not empty a file.
  if (content === "") throw refuse("Give the content on stdin. For an empty file, pass --content ''.");
  return content;
}

export const addWrite: AddCommands = (program, signal) => {
  program
    .command("write")
    .summary("Create or overwrite a file with stdin")
    .description(
      "Create or overwrite a file, and any folders above it. An old file keeps its encoding, line endings and permissions. Stdin is UTF-8, or UTF-16 with a byte order mark. Empty stdin is refused.",
    )
    .argument("<PATH>")
    .option("--content <TEXT>", "Write this, which may be empty, and do not read stdin")
    .option(...JSON_OPTION)
    .addHelpText("after", examples("generate-schema | hashline write src/schema.json"))
    .action(async (path, { content, json }) => {
      report(await runOnce(TOOLS.write, { path, content: content ?? (await contentOnStdin()) }, signal), json);
    });
};
