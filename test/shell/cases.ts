// The captured runs, and a way to play them through Pi's real bash tool.
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startPi } from "../support/pi-session.ts";
import { makeProject, repoRoot } from "../support/project.ts";

const FIXTURES = join(repoRoot, "test", "fixtures", "command-output");

export const SETS = ["sample", "more-tools", "other-projects"];

export function loadCases(set) {
  return readdirSync(join(FIXTURES, set)).map((name) => ({
    name,
    ...JSON.parse(readFileSync(join(FIXTURES, set, name, "case.json"), "utf8")),
    output: readFileSync(join(FIXTURES, set, name, "output.txt"), "utf8"),
  }));
}

/** The facts that `text` lacks. Short numbers match on digit boundaries; digits in a notice or in the exit status do not count. */
export function missingFacts(text, facts) {
  const shown = text.replace(/^\[.*Full output: .*\]$|^Command exited with code \d+$/gm, "");
  return facts.filter(
    (fact) => !(/^\d{1,6}$/.test(fact) ? new RegExp(`(?<!\\d)${fact}(?!\\d)`).test(shown) : shown.includes(fact)),
  );
}

/** A Pi session whose shell ignores the command and prints a case's output. `options` go to `startPi`. */
export async function startReplay(options = {}) {
  const cwd = makeProject({ replay: '#!/bin/sh\ncat output.txt\nexit "$(cat status.txt)"\n' });
  const shellPath = join(cwd, "replay");
  chmodSync(shellPath, 0o755);
  const pi = await startPi({ ...options, cwd, settings: { shellPath } });
  return {
    cwd,
    play({ command, output, exitCode = 0 }) {
      pi.put({ "output.txt": output, "status.txt": String(exitCode) });
      return pi.call("bash", { command });
    },
  };
}
