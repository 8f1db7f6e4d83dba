import { type Dirent, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createArgumentReader } from "../base/arguments.ts";
import { matchesGlob } from "../search/glob.ts";
import { fileError } from "../text/disk.ts";
import type { FilePath } from "../text/paths.ts";
import { listEntries } from "./entry-list.ts";
import { existingFolder } from "./existing-path.ts";
import type { EntryType, LsValue, ToolResult } from "./values.ts";
import type { Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 500;

function typeOf(entry: Dirent, folder: string, workspace: Workspace): EntryType {
  try {
    const path = join(folder, entry.name);
    const followed = entry.isSymbolicLink() && workspace.allows(path) ? statSync(path) : entry;
    return followed.isDirectory() ? "dir" : "file";
  } catch {
    // A broken link is still an entry.
    return "file";
  }
}

export function listFolder(
  path: FilePath,
  workspace: Workspace,
  limit = DEFAULT_LIMIT,
  glob?: string,
): ToolResult<LsValue> {
  let found: Dirent[];
  try {
    found = readdirSync(path.real, { withFileTypes: true });
  } catch (error) {
    throw fileError(error, path.shown);
  }
  const all = found
    .filter(({ name }) => !glob || matchesGlob(name, glob))
    .map((entry) => ({ name: entry.name, type: typeOf(entry, path.real, workspace), key: entry.name.toLowerCase() }))
    .sort((a, b) =>
      a.type !== b.type ? (a.type === "dir" ? -1 : 1) : a.key < b.key || (a.key === b.key && a.name < b.name) ? -1 : 1,
    )
    .map(({ name, type }) => ({ name, type }));
  const { text, entries, truncated } = listEntries({
    entries: all.slice(0, limit),
    total: all.length,
    pathOf: ({ name }) => workspace.show(join(path.absolute, name)),
    ifNone: glob ? `No entry of ${path.shown} matches.` : `${path.shown} is empty.`,
  });
  return {
    text,
    value: { tool: "ls", ok: true, path: path.absolute, entries, totalEntries: all.length, truncated, warnings: [] },
  };
}

export async function run(input: unknown, workspace: Workspace): Promise<ToolResult<LsValue>> {
  const args = createArgumentReader(input);
  const folder = await existingFolder(args.optional("path"), workspace);
  return listFolder(folder, workspace, args.integer("limit", 1), args.optional("glob"));
}
