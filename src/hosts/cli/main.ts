import { constants } from "node:os";
import { createProgram, runProgram } from "../../base/command-line.ts";
import { escapeText } from "../../text/escape.ts";
import { examples } from "./command.ts";
import { addDoctor } from "./doctor.ts";
import { addEdit } from "./edit.ts";
import { addLists } from "./list.ts";
import { addMcp } from "./mcp.ts";
import { addReads } from "./read.ts";
import { addSearches } from "./search.ts";
import { addWrite } from "./write.ts";

const EXAMPLES = examples(
  "hashline grep -F 'retries = 3' src",
  `echo '[{"set_line":{"anchor":"12:4f1","new_text":"retries = 5"}}]' | hashline edit src/config.py`,
);

/** Being stopped by a handler, not by the system, lets a write finish and ends a search's process. */
function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.once(name, () => {
      controller.abort();
      process.exit(128 + constants.signals[name]);
    });
  }
  return controller.signal;
}

export function main(): Promise<void> {
  const program = createProgram("hashline", "Read, search and edit files by LINE:HASH anchors.")
    .enablePositionalOptions()
    .addHelpText("after", `${EXAMPLES}\n\nExit codes: 0 done, 1 refused or failed, 2 wrong usage.`);
  const signal = abortOnSignals();
  for (const add of [addReads, addSearches, addLists, addEdit, addWrite, addMcp, addDoctor]) add(program, signal);
  return runProgram("hashline", () => program.parseAsync(), escapeText);
}
