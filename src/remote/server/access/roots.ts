import { realpathSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { expandHome } from "../../../base/system.ts";
import type { Requests } from "../../protocol/frames.ts";
import { Rejection } from "../../protocol/rejection.ts";

const LISTED_FOLDERS = 1000;

/** The folder with its symlinks resolved, or undefined if there is no such folder. */
export function realFolder(path: string): string | undefined {
  try {
    const real = realpathSync.native(path);
    return statSync(real).isDirectory() ? real : undefined;
  } catch {
    return undefined;
  }
}

function isWithin(root: string, folder: string): boolean {
  const way = relative(root, folder);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The real folder of `path`, if it is a root or lies below one. */
export function folderUnder(roots: string[], path: string): string | undefined {
  const real = isAbsolute(path) ? realFolder(path) : undefined;
  return real !== undefined && roots.some((root) => isWithin(root, real)) ? real : undefined;
}

/** One answer for a folder that is missing and one that is outside, so that it says nothing of what lies outside. */
export function checkFolder(roots: string[], path: string): string {
  const folder = folderUnder(roots, expandHome(path));
  if (folder !== undefined) return folder;
  throw new Rejection(
    "FORBIDDEN_FOLDER",
    `${path} is not a folder under the server's roots (${roots.join(", ") || "it has none"}). To add a root, stop the server and start it with --root.`,
  );
}

export async function listFolders(roots: string[], path: string): Promise<Requests["folders"]["data"]> {
  const parent = checkFolder(roots, path);
  const entries = await readdir(parent, { withFileTypes: true }).catch((error: Error) => {
    throw new Rejection("FORBIDDEN_FOLDER", `The server cannot read that folder (${error.message}).`);
  });
  const folders = entries
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && folderUnder(roots, join(parent, entry.name))))
    .map(({ name }) => join(parent, name))
    .sort((a, b) => a.localeCompare(b));
  return { folders: folders.slice(0, LISTED_FOLDERS), more: folders.length > LISTED_FOLDERS };
}
