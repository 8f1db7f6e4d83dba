import { lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { errnoOf, ToolError } from "../base/tool-error.ts";
import { codePointName } from "./encoding.ts";
import { escapeLine, unescapeLine } from "./escape.ts";

export interface FilePath {
  absolute: string;
  /** With symlinks resolved: the file's identity. */
  real: string;
  /** Safe to print, and good as the next call's `path`. */
  shown: string;
  /** It stands for a notebook's cells, and not for its JSON. `ending` is that of files in its language. */
  cells?: { ending: string | undefined };
}

export const isNotebook = (path: string) => /\.ipynb$/i.test(path);
export const cellsKeyOf = (real: string) => `${real}\0cells`;
/** What the ledger knows the file by. No path holds a NUL. */
export const ledgerKeyOf = ({ real, cells }: FilePath) => (cells ? cellsKeyOf(real) : real);
export const realOfKey = (key: string) => key.replace(/\0cells$/, "");

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;
const MAX_LINK_DEPTH = 40;
const MAX_PATH_CHARS = 4096;

export function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

export function expandPath(path: string, cwd: string): string {
  if (path.startsWith("file://")) return fileURLToPath(path);
  if (path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`)) return join(homedir(), path.slice(1));
  const drive = process.platform === "win32" ? /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)(.*)/i.exec(path) : null;
  return drive ? resolve(`${drive[1]}:/${drive[2]}`) : resolve(cwd, path);
}

/** What a name looks like: people and models cannot tell these characters apart, or type only one of them. */
function lookOf(name: string): string {
  return name.normalize("NFC").replace(UNICODE_SPACES, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

function lookAlikes(folder: string, name: string): string[] {
  if (!/[ '"]|[^\x00-\x7f]/.test(name)) return [];
  const look = lookOf(name);
  try {
    return readdirSync(folder).filter((entry) => lookOf(entry) === look);
  } catch {
    return [];
  }
}

function ambiguity(candidates: string[], cwd: string): ToolError {
  const described = candidates.sort().map((path) => {
    const odd = new Set(basename(path).match(/[^\x00-\x7f]/gu));
    return `${showPath(path, cwd)} (${odd.size > 0 ? `with ${[...odd].map(codePointName).join(" ")}` : "plain ASCII"})`;
  });
  return new ToolError("ambiguous-match", `The path fits names that look alike: ${described.join(", ")}.`, {
    hint: "Give one of them exactly.",
  });
}

/** `path` with each part spelled as on disk. A part that is not there gets plain spaces, as Pi's tools give it. */
function respell(path: string, cwd: string): string {
  if (exists(path) || dirname(path) === path) return path;
  const [folder, name] = [respell(dirname(path), cwd), basename(path)];
  if (exists(join(folder, name))) return join(folder, name);
  const candidates = lookAlikes(folder, name).map((entry) => join(folder, entry));
  if (candidates.length > 1) throw ambiguity(candidates, cwd);
  return candidates[0] ?? join(folder, name.replace(UNICODE_SPACES, " "));
}

/** Whether the first part of a typed path is there. A line or a symbol may follow a file's name. */
function startsOnDisk(input: string, cwd: string): boolean {
  const [first = ""] = /^(?:file:\/\/)?\/*[^/]*/.exec(input.replaceAll(sep, "/")) ?? [];
  return [first, unescapeLine(first), first.replace(/(?<=[^/])[:#][^/]*$/, "")].some((spelling) => {
    const path = expandPath(spelling, cwd);
    return exists(path) || lookAlikes(dirname(path), basename(path)).length > 0;
  });
}

/**
 * A leading `@` is part of the name, unless only the path without it starts on disk: then it marks a mention. What
 * this gives has no leading `@`, so it means the same to those who strip one and to those who do not.
 */
export function settleMention(input: string, cwd: string): string {
  if (!input.startsWith("@")) return input;
  const meant = !startsOnDisk(input, cwd) && startsOnDisk(input.slice(1), cwd) ? input.slice(1) : input;
  return meant.startsWith("@") ? `./${meant}` : meant;
}

/**
 * The one way from a typed path to a file, for reading and writing alike. It takes what Pi's tools take, and the names
 * that we print. An exact name wins; else quotes, spaces and accents may be spelled otherwise in any part.
 */
export function resolveInput(input: string, cwd: string): string {
  if (input.includes("\0")) throw new ToolError("invalid-argument", "The path holds a NUL character. Remove it.");
  if (input.length > MAX_PATH_CHARS)
    throw new ToolError("invalid-argument", `A path has at most ${MAX_PATH_CHARS} characters.`);
  const meant = settleMention(input, cwd);
  const spellings = [...new Set([meant, unescapeLine(meant)])].map((spelling) => expandPath(spelling, cwd));
  const exact = spellings.find(exists);
  if (exact) return exact;
  const respelled = spellings.map((path) => respell(path, cwd));
  return respelled.find(exists) ?? (respelled[0] as string);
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
