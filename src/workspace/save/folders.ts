// Where locks and journals are. Both folders are empty unless a save is under way, or was when its process died.
import { lstatSync, mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cacheFolder } from "../../base/system.ts";
import { messageOf, ToolError } from "../../base/tool-error.ts";
import { escapeLine } from "../../text/escape.ts";

/** The cache comes first, since it outlasts a reboot. */
export const saveFolders = () => [
  join(cacheFolder(), "saving"),
  join(tmpdir(), `pi-hashline-saving-${process.getuid?.() ?? "user"}`),
];

/** Whoever can write a journal can have us write any file. */
function isPrivate(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  return !process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0);
}

export function makeSaveFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isPrivate(folder)) throw new Error(`${folder} is not private to this user`);
}

/** The paths of all locks and journals. */
export function listSaveFolders(): string[] {
  return saveFolders().flatMap((folder) => {
    try {
      return isPrivate(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
    } catch {
      return [];
    }
  });
}

export function noSaveFolder(failures: unknown[]): ToolError {
  const causes = escapeLine(failures.map(messageOf).join("; "));
  return new ToolError("io-error", `A save needs room in the cache folder or the temp folder: ${causes}.`, {
    hint: "Free some space, or set XDG_CACHE_HOME or TMPDIR to a folder that can be written.",
  });
}
