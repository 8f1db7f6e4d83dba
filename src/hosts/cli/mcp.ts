import { existsSync, realpathSync, statSync } from "node:fs";
import { UsageError } from "../../base/command-line.ts";
import { quote } from "../../base/quote.ts";
import { expandHome } from "../../base/system.ts";
import { escapeLine } from "../../text/escape.ts";
import { isWithin } from "../../text/paths.ts";
import { serveMcp } from "../mcp/server.ts";
import { EXIT, type Invocation, parseArguments } from "./command.ts";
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

export async function run({ args, version, signal }: Invocation): Promise<number> {
  const { values } = parseArguments(args, {
    root: { type: "string", multiple: true },
    strict: { type: "boolean" },
    "max-tokens": { type: "string" },
  });
  const maxTokens = readMaxTokens(values["max-tokens"]);
  const here = resolveRoot(".");
  const roots = values.root?.map(resolveRoot) ?? [here];
  const cwd = roots.some((root) => isWithin(root, here)) ? here : (roots[0] ?? here);
  const settings = settingsIn(cwd);
  if (values.strict) settings.edit.strict = true;
  if (process.stdin.isTTY) console.error("hashline: waiting for an MCP client on stdin. Ctrl+C stops.");

  const server = serveMcp({ cwd, roots, settings, version, maxTokens }, ({ message }) =>
    console.error(`hashline: ${escapeLine(message.slice(0, MAX_LOGGED_CHARS))}`),
  );
  signal.addEventListener("abort", server.close);
  await server.closed;
  // If the server hung up first, the open pipe would keep the process alive and the client waiting.
  const clientLeft = process.stdin.readableEnded || !process.stdout.writable;
  process.stdin.destroy();
  return clientLeft ? EXIT.done : EXIT.failed;
}
