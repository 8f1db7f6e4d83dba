import { runProgram } from "../base/command-line.ts";
import { plainText } from "./plain-text.ts";

/** Exits once `run` is over, whatever sockets and timers are left. */
export async function runAndExit(name: string, run: () => Promise<unknown>): Promise<void> {
  await runProgram(name, run, plainText);
  // Writes to a pipe are asynchronous, and exiting would cut them short.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit();
}
