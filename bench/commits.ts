// `npm run bench:commits -- REPOSITORY...`: how often the checks on new text stop an honest change.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { structuredPatch } from "diff";
import { makeProject } from "../test/support/project.ts";
import { anchor, insertAfter, replaceLines } from "../test/support/rows.ts";
import { openWorkspace } from "../test/support/workspace.ts";
import { isolate, printTable } from "./support.ts";

const MAX_BYTES = 150_000;
const MAX_FILES = 5;

const { values, positionals } = parseArgs({
  options: { commits: { type: "string", default: "1000" } },
  allowPositionals: true,
});
if (positionals.length === 0)
  throw new Error("Name one or more git repositories. --commits N takes the last N of each.");
if (existsSync("/dev/shm")) process.env.TMPDIR = "/dev/shm";
isolate();
const cwd = makeProject();

/** The text files that each commit added or changed. */
function* commitsOf(repository) {
  const git = (args, input) => execFileSync("git", ["-C", repository, ...args], { input, maxBuffer: 2 ** 30 });
  const log = git([
    "log",
    "--no-merges",
    "--no-renames",
    "--raw",
    "--no-abbrev",
    "--format=%x00%h",
    `-${values.commits}`,
  ]);
  for (const entry of log.toString().split("\0").slice(1)) {
    const changed = [...entry.matchAll(/^:\d+ 100\d+ (\w+) (\w+) [AM]\t([^"\n].*)$/gm)].slice(0, MAX_FILES);
    let rest = git(["cat-file", "--batch"], changed.map(([, old, fresh]) => `${old}\n${fresh}\n`).join(""));
    function next() {
      const end = rest.indexOf(10);
      const size = Number(rest.toString("latin1", 0, end).split(" ")[2] ?? -1);
      const blob = size === -1 ? undefined : rest.subarray(end + 1, end + 1 + size);
      rest = rest.subarray(end + size + 2);
      return blob;
    }
    const isText = (blob) =>
      blob && blob.length < MAX_BYTES && !blob.includes(0) && Buffer.from(blob.toString()).equals(blob);
    const files = changed.map(([, , , path]) => ({ path, before: next(), after: next() }));
    yield {
      id: entry.split("\n")[0],
      files: files.filter(({ before, after }) => isText(after) && (!before || isText(before))),
    };
  }
}

function editsOf(before, after) {
  const old = before.replace(/^\ufeff/, "").split(/\r?\n/);
  const at = (line) => anchor(line, old[line - 1]);
  return structuredPatch("", "", before, after, "", "", { context: 0 }).hunks.map(({ oldStart, oldLines, lines }) => {
    const text = lines.flatMap((line) => (line[0] === "+" ? `${line.slice(1)}\n` : [])).join("");
    return oldLines > 0
      ? replaceLines(at(oldStart), at(oldStart + oldLines - 1), text)
      : insertAfter(oldStart > 1 ? at(oldStart - 1) : "0", text);
  });
}

/** Reads the whole file as a model would, and plans the call. */
async function replay(path, before, tool, args) {
  const host = openWorkspace(before ? { [path]: before } : {}, { cwd });
  for (
    let offset = 1, page;
    before?.length > 0 && offset;
    offset = Number(/Next: offset=(\d+)\]$/m.exec(page.text)?.[1])
  ) {
    page = await host.call("read", { path, offset, limit: 100_000 });
    for (const { line, raw } of page.value.lines ?? [])
      for (let charOffset = 2000; charOffset < raw.length; charOffset += 2000)
        await host.call("read", { path, offset: line, limit: 1, charOffset });
  }
  const result = await host.call(tool, { path, ...args }, { dryRun: true });
  rmSync(join(cwd, path), { force: true });
  return result;
}

const rows = [];
for (const repository of positionals) {
  const tally = { commits: 0, edit: 0, write: 0, editStopped: 0, writeStopped: 0 };
  for (const { id, files } of commitsOf(repository)) {
    tally.commits += Number(files.length > 0);
    for (const { path, before, after } of files) {
      // No parser runs for such a name, and no check on new text needs one.
      const name = /\.(?:diff|patch|rej)$/.test(path) ? basename(path) : "file.unparsed";
      const edits = before ? editsOf(before.toString(), after.toString()) : [];
      for (const [tool, args] of [
        ["write", { content: after.toString() }],
        ...(edits.length > 0 ? [["edit", { edits }]] : []),
      ]) {
        const { isError, text } = await replay(name, before, tool, args);
        tally[tool]++;
        tally[`${tool}Stopped`] += Number(isError);
        if (isError) console.error(`${id} ${path}, ${tool}: ${text.split("\n")[0].slice(0, 200)}`);
      }
    }
  }
  rows.push([repository, tally.commits, tally.edit, tally.editStopped, tally.write, tally.writeStopped]);
}
printTable("Real commits, replayed", ["Repository", "Commits", "Edits", "Stopped", "Writes", "Stopped"], rows);
