// What hashline, pi-server and pi-client share.
import { Command, CommanderError } from "@commander-js/extra-typings";
import { packageVersion } from "./package-version.ts";
import { errnoOf, messageOf } from "./tool-error.ts";

/** The command line is wrong: exit code 2. */
export class UsageError extends Error {}

export function createProgram(name: string, description: string) {
  const outputError = (text: string) => {
    throw new UsageError(text.replace(/^error: /, "").trim());
  };
  const program = new Command(name).description(description).version(packageVersion(), "--version");
  return program.exitOverride().configureOutput({ outputError });
}

/** Reports what `run` throws, and sets the exit code. `clean` makes a message safe for a terminal. */
export async function runProgram(name: string, run: () => Promise<unknown>, clean: (text: string) => string) {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    // A reader that has had enough, such as `head`, or a terminal that has closed, is no failure.
    if (errnoOf(error) === "EPIPE" || (errnoOf(error) === "EIO" && process.stdout.isTTY)) return;
    console.error(`${name}: cannot write the output: ${error.message}`);
    process.exit(1);
  });
  await run().catch((error) => {
    // Commander has printed the help or the version.
    if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
    else {
      console.error(`${name}: ${clean(messageOf(error))}`);
      if (error instanceof UsageError) console.error(`Run "${name} --help" for usage.`);
      process.exitCode = error instanceof UsageError ? 2 : 1;
    }
  });
}
