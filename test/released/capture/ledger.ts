// A session with ledger events of every kind, the project as it left it, and the copies of its versions.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { cacheFolder } from "../../../src/base/system.ts";
import { makeProject } from "../../support/project.ts";
import { anchor, insertAfter, numbered, setLine } from "../../support/rows.ts";
import { withoutMachinePaths } from "../recording.ts";

const NAMES = ["edited.txt", "written.txt", "drifted.txt"];

export async function storeLedger(checkout) {
  const cwd = makeProject(Object.fromEntries(NAMES.map((name) => [name, numbered(12)])));
  const sessionManager = SessionManager.create(cwd, makeProject());
  const pi = await checkout.startPi({ cwd, sessionManager });
  await pi.callAll(NAMES.map((path) => ["read", { path }]));
  await pi.call("edit", { path: "edited.txt", edits: [insertAfter("0", "top")] });
  await pi.call("write", { path: "written.txt", content: numbered(12).replace("line 6\n", "six\nmore\n") });
  pi.put({ "drifted.txt": numbered(12).replace("line 6\n", "theirs\nmore\n") });
  await pi.call("edit", { path: "drifted.txt", edits: [setLine(anchor(1, "line 1"), "one")] });
  const folder = join(cacheFolder(), "versions");
  const copies = readdirSync(folder).map((id) => [id, readFileSync(join(folder, id), "utf8")]);
  const files = NAMES.map((name) => [name, pi.content(name)]);
  const head = JSON.stringify({ files: Object.fromEntries(files), copies: Object.fromEntries(copies) });
  return `${head}\n${withoutMachinePaths(readFileSync(sessionManager.getSessionFile(), "utf8")).replace(/\/[^\s"]*\/node_modules\//g, "<node_modules>/")}`;
}
