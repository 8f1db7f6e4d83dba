import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { errnoOf, ToolError } from "../base/tool-error.ts";
import { escapeLine, unescapeLine } from "./escape.ts";

export interface FilePath {
  absolute: string;
  /** With symlinks resolved: the file's identity. */
  real: string;
  /** Safe to print, and good as the next call's `path`. */
  shown: string;
}

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;
const MAX_LINK_DEPTH = 40;

export function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

function expand(path: string, cwd: string): string {
  if (path.startsWith("file://")) return fileURLToPath(path);
  if (path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`)) return join(homedir(), path.slice(1));
  const drive = process.platform === "win32" ? /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)(.*)/i.exec(path) : null;
  return drive ? resolve(`${drive[1]}:/${drive[2]}`) : resolve(cwd, path);
}

/**
 * Resolves a path as Pi's tools do. Names that those rules would miss, and that we print, are found too.
 * `lenient` adds the spellings of macOS screenshots, which Pi tries only when it reads.
 */
export function resolveInput(input: string, cwd: string, lenient: boolean): string {
  if (input.includes("\0")) throw new ToolError("invalid-argument", "The path holds a NUL character. Remove it.");
  const bare = input.replace(/^@/, "");
  const usual = expand(bare.replace(UNICODE_SPACES, " "), cwd);
  const candidates = new Set([expand(bare, cwd), usual, expand(input, cwd), expand(unescapeLine(bare), cwd)]);
  if (lenient) {
    const curly = usual.replaceAll("'", "\u2019");
    const spellings = [
      usual.replace(/ (AM|PM)\./gi, "\u202f$1."),
      usual.normalize("NFD"),
      curly,
      curly.normalize("NFD"),
    ];
    for (const spelling of spellings) candidates.add(spelling);
  }
  return [...candidates].find(exists) ?? usual;
}

/** Where a write to `path` would land, also if the file, its folders or a link's target do not exist yet. */
export function realPathOf(path: string, depth = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT" || depth > MAX_LINK_DEPTH || dirname(path) === path) throw error;
  }
  const folder = realPathOf(dirname(path), depth);
  const entry = join(folder, basename(path));
  if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
  return realPathOf(resolve(folder, readlinkSync(entry)), depth + 1);
}

export function isWithin(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== ".." && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

export function showPath(absolute: string, cwd: string): string {
  const path = (isWithin(cwd, absolute) ? relative(cwd, absolute) || "." : absolute).split(sep).join("/");
  // Without "./", these would be read as a mention, the home folder, a footer or a row.
  return escapeLine(/^(?:[@~[\s]|\d+:)/.test(path) ? `./${path}` : path);
}
