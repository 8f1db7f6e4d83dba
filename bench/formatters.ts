// `npm run bench:formatters -- FOLDER...`: edits by old anchors after a real formatter has run, beside Pi's own edit.
import { spawnSync } from "node:child_process";
import { existsSync, globSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { editAsPi } from "../test/ledger/drift/peer.ts";
import { makeProject } from "../test/support/project.ts";
import { createRandom } from "../test/support/random.ts";
import { replaceLines } from "../test/support/rows.ts";
import { shownRows } from "../test/support/shown-rows.ts";
import { openWorkspace } from "../test/support/workspace.ts";
import { isolate, printTable } from "./support.ts";

const FILES = 40;
const CASES = 25;

/** Each formatter as a project runs it, and with another style, as when it is first brought in. */
const FORMATTERS = {
  ".js": { command: ["prettier", "--parser=babel"], restyle: ["--print-width=60", "--no-semi", "--single-quote"] },
  ".py": { command: ["ruff", "format", "--isolated", "-"], restyle: ["--line-length=60"] },
  ".go": { command: ["gofmt"] },
};

function format([program, ...args], input) {
  const { stdout, status, error } = spawnSync(program, args, { input, encoding: "utf8" });
  if (error) throw new Error(`${program} must be on the PATH.`);
  return status === 0 ? stdout : undefined;
}

const linesOf = (text) => text.split("\n").slice(0, -1);
const substanceOf = (text) => text.replace(/[^\p{L}\p{N}{}[\]]/gu, "");

/** A formatter keeps the words and brackets in their order, so a line's place among them is its identity. */
function placesOf(lines) {
  let offset = 0;
  return lines.map((line) => {
    const { length } = substanceOf(line);
    offset += length;
    return length > 0 ? offset - length : undefined;
  });
}

/** Code as it is typed in haste: lines joined, indents lost, blank lines added. */
function untidy(lines, random, keepsIndents) {
  let text = "";
  for (const line of lines) {
    const joins = /[,(]$/.test(line) && !/\/\/|#/.test(line) && random.chance(0.3);
    const bare = text.endsWith(" ") || (!keepsIndents && random.chance(0.03)) ? line.trimStart() : line;
    text += `${bare}${joins ? " " : random.chance(0.02) ? "\n\n\n\n" : "\n"}`;
  }
  return text;
}

async function play(before, after, random, tallies, cwd) {
  const [old, fresh] = [before, after].map(linesOf);
  const [oldPlaces, newPlaces] = [old, fresh].map(placesOf);
  for (let count = 0; count < CASES; count++) {
    const start = random.int(0, old.length - 1);
    const end = Math.min(old.length, start + random.pick([1, 1, 2, 3, 5]));
    if (oldPlaces[start] === undefined) continue;
    const at = newPlaces.indexOf(oldPlaces[start]);
    const isSafe = at !== -1 && old.slice(start, end).every((line, offset) => fresh[at + offset] === line);
    const right = isSafe && `${fresh.toSpliced(at, end - start, "NEW").join("\n")}\n`;
    for (const side of ["hashed", "numbered", "pi"]) {
      let written;
      if (side === "pi") written = await editAsPi(after, old, [start, end], ["NEW"]);
      else {
        const [path, host] = ["file.unparsed", openWorkspace({ "file.unparsed": before }, { cwd, rows: side })];
        const rows = shownRows((await host.call("read", { path, offset: start + 1, limit: end - start })).text);
        host.put({ [path]: after });
        const edits = [replaceLines(rows[0].anchor, rows.at(-1).anchor, "NEW")];
        written = (await host.call("edit", { path, edits }, { dryRun: true })).changes[0]?.after.file.decode();
      }
      tallies[side] ??= { cases: 0, safe: 0, refused: 0, safeRefused: 0, wrong: 0 };
      const tally = tallies[side];
      tally.cases++;
      tally.safe += Number(isSafe);
      tally.refused += Number(written === undefined);
      tally.safeRefused += Number(isSafe && written === undefined);
      // Pi's edit forgives some changes of the lines themselves, so only the place is judged.
      const landed = written && substanceOf(written) === substanceOf(old.toSpliced(start, end - start, "NEW").join(""));
      tally.wrong += Number(written !== undefined && !(side === "pi" ? landed : written === right));
    }
  }
}

const folders = process.argv.slice(2);
if (folders.length === 0) throw new Error("Name folders with JavaScript, Python and Go code.");
if (existsSync("/dev/shm")) process.env.TMPDIR = "/dev/shm";
isolate();
const [cwd, random, rows] = [makeProject(), createRandom(1), []];
const paths = folders.flatMap((folder) =>
  globSync("**/*.{js,py,go}", { cwd: folder, exclude: ["**/node_modules"] }).map((path) => join(folder, path)),
);
for (const [ending, { command, restyle }] of Object.entries(FORMATTERS)) {
  const texts = paths
    .filter((path) => extname(path) === ending)
    .sort()
    .map((path) => readFileSync(path, "utf8"));
  const tallies = { tidying: {}, restyling: {} };
  for (const text of texts.filter((one) => linesOf(one).length > 100).slice(0, FILES)) {
    const tidy = format(command, text);
    for (const [kind, before, flags] of [
      ["tidying", tidy && untidy(linesOf(tidy), random, ending === ".py"), []],
      ["restyling", restyle && tidy, restyle],
    ]) {
      const after = before && format([...command, ...flags], before);
      if (after && after !== before && substanceOf(after) === substanceOf(before))
        await play(before, after, random, tallies[kind], cwd);
    }
  }
  const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
  for (const [kind, sides] of Object.entries(tallies)) {
    const all = Object.values(sides);
    if (all.length === 0) continue;
    const column = (cell) => all.map(cell).join(" / ");
    rows.push([
      `${command[0]}, ${kind}`,
      all[0].cases,
      all[0].safe,
      column(({ wrong }) => wrong),
      column((one) => share(one.refused, one.cases)),
      column((one) => share(one.safeRefused, one.safe)),
    ]);
  }
}
printTable(
  "After a formatter: hashed / numbered / Pi's edit",
  ["Formatter", "Edits", "Safe", "Wrong", "Refused", "Safe but refused"],
  rows,
);
