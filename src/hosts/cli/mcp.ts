import { existsSync, realpathSync, statSync } from "node:fs";
import { UsageError } from "../../base/command-line.ts";
import { packageVersion } from "../../base/package-version.ts";
import { quote } from "../../base/quote.ts";
import { expandHome } from "../../base/system.ts";
import { escapeLine } from "../../text/escape.ts";
import { isWithin } from "../../text/paths.ts";
import { type AddCommands, collect, EXIT, examples } from "./command.ts";
import { settingsIn } from "./shell-host.ts";

const MAX_LOGGED_CHARS = 300;
/** The least holds a long line of dense text. The most stays under the 10 MiB at which the official client hangs up. */
const TOKENS = { least: 5000, usual: 10_000, most: 250_000 };

function readMaxTokens(given = String(TOKENS.usual)): number {
  const tokens = /^\d+$/.test(given) ? Number(given) : 0;
  if (tokens >= TOKENS.least && tokens <= TOKENS.most) return tokens;
  throw new UsageError(`--max-tokens is ${quote(given)}. Give a whole number from ${TOKENS.least} to ${TOKENS.most}.`);
}

function resolveRoot(given: string): string {
  // Clients start a server without a shell, so nothing has expanded this yet.
  const path = expandHome(given);
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync.native(path);
  throw new UsageError(`--root ${quote(given)} is not a folder.`);
}

async function serve(
  values: { root?: string[]; strict?: boolean; maxTokens?: string },
  signal: AbortSignal,
): Promise<void> {
  const maxTokens = readMaxTokens(values.maxTokens);
  const here = resolveRoot(".");
  const roots = values.root?.map(resolveRoot) ?? [here];
  const cwd = roots.some((root) => isWithin(root, here)) ? here : (roots[0] ?? here);
  const settings = settingsIn(cwd);
  if (values.strict) settings.edit.strict = true;
  if (process.stdin.isTTY) console.error("hashline: waiting for an MCP client on stdin. Ctrl+C stops.");

  const { serveMcp } = await import("../mcp/server.ts");
  const server = serveMcp({ cwd, roots, settings, version: packageVersion(), maxTokens }, ({ message }) =>
    console.error(`hashline: ${escapeLine(message.slice(0, MAX_LOGGED_CHARS))}`),
  );
  signal.addEventListener("abort", server.close);
  await server.closed;
  // If the server hung up first, the open pipe would keep the process alive and the client waiting.
  const clientLeft = process.stdin.readableEnded || !process.stdout.writable;
  process.stdin.destroy();
  if (!clientLeft) process.exitCode = EXIT.failed;
}

export const addMcp: AddCommands = (program, signal) => {
  program
    .command("mcp")
    .summary("Serve the tools to an agent over stdio")
    .description(
      "Serve read_file, edit_file, write_file, grep, ast_search, ls and find to an MCP client, over stdin and stdout. Relative paths start at the working folder or, if that is in no root, at the first root.",
    )
    .option("--root <DIR>", "Allow paths in this folder. May be repeated. Default: the working folder", collect)
    .option("--strict", "Accept only line edits by exact anchor, with a read between edits of a file")
    .option(
      "--max-tokens <N>",
      `Keep each result under N tokens, from ${TOKENS.least} to ${TOKENS.most} (default ${TOKENS.usual}). Stay within the client's own limit`,
    )
    .addHelpText(
      "after",
      examples("claude mcp add hashline -- hashline mcp", "hashline mcp --root ~/app --root ~/shared-lib --strict"),
    )
    .action((values) => serve(values, signal));
};
