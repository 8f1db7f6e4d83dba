import { type Dirent, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { budgetOf } from "../../report/fit.ts";
import { fileError } from "../../text/disk.ts";
import { compileGlob } from "../../text/glob.ts";
import type { FilePath } from "../../text/paths.ts";
import { PAGE } from "../../text/rows.ts";
import type { Files } from "../../workspace/files.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { listEntries } from "../shared/entry-list.ts";
import { existingFolder } from "../shared/existing-path.ts";
import type { ls } from "./declaration.ts";

export interface FolderEntry {
  name: string;
  type: "file" | "dir";
}

const DEFAULT_LIMIT = 500;

function typeOf(entry: Dirent, folder: string, files: Files): FolderEntry["type"] {
  try {
    const path = join(folder, entry.name);
    const followed = entry.isSymbolicLink() && files.allows(path) ? statSync(path) : entry;
    return followed.isDirectory() ? "dir" : "file";
  } catch {
    // A broken link is still an entry.
    return "file";
  }
}

export function entriesOf(folder: FilePath, files: Files): FolderEntry[] {
  try {
    const found = readdirSync(folder.real, { withFileTypes: true });
    return found.map((entry) => ({ name: entry.name, type: typeOf(entry, folder.real, files) }));
  } catch (error) {
    throw fileError(error, folder.shown);
  }
}

export function listFolder(
  path: FilePath,
  found: FolderEntry[],
  files: Files,
  limit = DEFAULT_LIMIT,
  glob?: string,
): Outcome<FieldsOf<typeof ls>> {
  const fits = compileGlob(glob?.replace(/\/$/, "") || "*");
  const deeper = /\/./.test(glob ?? "") ? " ls lists one folder: find looks below it." : "";
  const all = found
    .map((entry) => ({ ...entry, key: entry.name.toLowerCase() }))
    .filter(({ name, type }) => fits([name]) && (type === "dir" || !glob?.endsWith("/")))
    .sort((a, b) =>
      a.type !== b.type ? (a.type === "dir" ? -1 : 1) : a.key < b.key || (a.key === b.key && a.name < b.name) ? -1 : 1,
    )
    .map(({ name, type }) => ({ name, type }));
  const { blocks, value } = listEntries({
    entries: all.slice(0, limit),
    total: all.length,
    pathOf: ({ name }) => files.show(join(path.absolute, name)),
    ifNone: glob ? `No entry of ${path.shown} matches.${deeper}` : `${path.shown} is empty.`,
  });
  const budget = budgetOf({ ...PAGE, maxLines: Infinity });
  return { blocks, budget, value: (delivery) => ({ path: path.absolute, ...value(delivery) }) };
}

export async function run({ path, limit, glob }: InputOf<typeof ls>, { files }: ToolContext) {
  const folder = await existingFolder(path, files);
  return listFolder(folder, entriesOf(folder, files), files, limit, glob);
}
