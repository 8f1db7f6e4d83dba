// What pi-server and pi-client share as command-line programs.

import { Command, CommanderError } from "@commander-js/extra-typings";
import { packageVersion, UsageError } from "../base/command-line.ts";
import { errnoOf, messageOf } from "../base/tool-error.ts";
import { plainText } from "./plain-text.ts";

export function createProgram(name: string, description: string) {
  const outputError = (text: string) => {
    throw new UsageError(text.replace(/^error: /, "").trim());
  };
  const program = new Command(name).description(description).version(packageVersion(), "--version");
  return program.exitOverride().configureOutput({ outputError });
}

/** Exits, once `run` is over, with `process.exitCode`. */
export async function runProgram(name: string, run: () => Promise<unknown>): Promise<void> {
  // A reader that has gone is no reason to take a session down.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (errnoOf(error) !== "EPIPE" && errnoOf(error) !== "EIO") throw error;
    });
  }
  await run().catch((error) => {
    // Commander has printed the help or the version.
    if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
    else {
      console.error(`${name}: ${plainText(messageOf(error))}`);
      if (error instanceof UsageError) console.error(`Run "${name} --help" for usage.`);
      process.exitCode = error instanceof UsageError ? 2 : 1;
    }
  });
  // Writes to a pipe are asynchronous, and exiting would cut them short.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit();
}
