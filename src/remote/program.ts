// What pi-server and pi-client share as command-line programs.

import { type ParseArgsConfig, parseArgs } from "node:util";
import { packageVersion, UsageError } from "../base/command-line.ts";
import { errnoOf, messageOf } from "../base/tool-error.ts";
import { plainText } from "./plain-text.ts";

export function parseCommandLine<const Options extends ParseArgsConfig["options"]>(args: string[], options: Options) {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    // Node goes on to advise `--`, which has another use here.
    throw new UsageError(messageOf(error).replace(/ To specify a positional.*/s, ""));
  }
}

/** Answers --help and --version, or runs `main`, and exits with its code. */
export async function runProgram(name: string, help: string, main: (args: string[]) => Promise<number>): Promise<void> {
  const args = process.argv.slice(2);
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  // A reader that has gone is no reason to take a session down.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (errnoOf(error) !== "EPIPE" && errnoOf(error) !== "EIO") throw error;
    });
  }
  let code = 0;
  try {
    if (own.includes("--help") || own.includes("-h") || own[0] === "help") console.log(help);
    else if (own.includes("--version")) console.log(packageVersion());
    else code = await main(args);
  } catch (error) {
    console.error(`${name}: ${plainText(messageOf(error))}`);
    if (error instanceof UsageError) console.error(`Run "${name} --help" for usage.`);
    code = error instanceof UsageError ? 2 : 1;
  }
  // Writes to a pipe are asynchronous, and exiting would cut them short.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit(code);
}
