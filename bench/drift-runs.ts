import { setImmediate } from "node:timers/promises";
import { emptyTally } from "../test/ledger/drift/oracle.ts";
import { editAsPi } from "../test/ledger/drift/peer.ts";
import { playTrial, shrink } from "../test/ledger/drift/trial.ts";
import { makeProject } from "../test/support/project.ts";
import { openWorkspace } from "../test/support/workspace.ts";
import { sumOf } from "./bill.ts";
import { printTable } from "./support.ts";

const HOSTS = ["mcp", "pi"];

let cwd;
function open(files, options) {
  cwd ??= makeProject();
  return openWorkspace(files, { ...options, cwd });
}

/** Gives a tally for each row format and host. */
export async function measureDrift({
  edits,
  trials = Infinity,
  seed: first = 1,
  formats = ["hashed", "numbered"],
  signal,
  isCareless,
}) {
  const runs = [];
  for (const rows of formats) {
    const tallies = HOSTS.map(emptyTally);
    for (let seed = first; seed < first + trials && sumOf(tallies, "edits") < edits && !signal?.aborted; seed++) {
      const { wrong } = await playTrial({
        seed,
        rows,
        host: HOSTS[seed % 2],
        open,
        tally: tallies[seed % 2],
        isCareless,
        peer: seed % 8 < 2 ? editAsPi : undefined,
      });
      if (wrong.at(-1)?.seed === seed) console.error(`Seed ${seed}, ${rows}: ${wrong.at(-1).cause}`);
      // A trial may never wait for I/O, and a signal is handled only between turns of the event loop.
      await setImmediate();
    }
    runs.push(...HOSTS.map((host, at) => ({ rows, host, tally: tallies[at] })).reverse());
  }
  return runs.filter(({ tally }) => tally.edits > 0);
}

export async function printDrift(runs, stories = 1) {
  const wrong = runs.flatMap(({ tally }) => tally.wrong);
  for (const trial of wrong.slice(0, stories)) {
    console.log(`\n# Seed ${trial.seed}, ${trial.rows}, ${trial.host}\n\n${await shrink({ ...trial, open })}`);
  }
  const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
  printTable(
    "Edits on drifting, repetitive code",
    [
      "Rows",
      "Host",
      "Edits",
      "Applied",
      "Undos",
      "Wrong landings",
      "On a copy",
      "Like a retry",
      "Safe edits",
      "Refused",
      "Of the unshifted",
      "No tool could accept",
      "Outdated",
    ],
    runs.map(({ rows, host, tally }) => [
      ...[
        rows,
        host,
        tally.edits,
        tally.applied,
        tally.undone,
        tally.wrong.length,
        tally.copies,
        tally.retries,
        tally.safe,
      ],
      ...[share(tally.safeRefused, tally.safe), share(tally.unshiftedRefused, tally.unshifted)],
      ...[share(tally.ambiguous, tally.unshifted), tally.outdated],
    ]),
  );
  printTable(
    "Beside Pi's own edit: landings anywhere else than was meant",
    ["Rows", "Host", "Cases", "Ours", "Pi's"],
    runs.map(({ rows, host, tally: { beside } }) => [rows, host, beside.cases, beside.ours, beside.pi]),
  );
}
