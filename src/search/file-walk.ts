import { lstatSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import { runInNewContext } from "node:vm";
import { errnoOf, messageOf, ToolError } from "../base/tool-error.ts";
import { compileGlob } from "./glob.ts";
import { createPacer } from "./pacer.ts";
import { type WalkEntry, type WalkOptions, walk } from "./walk.ts";

const REGEX_BATCH = 5000;
const REGEX_TIMEOUT_MS = 1000;

export interface FindOptions extends WalkOptions {
  /** Without a slash it is matched against the base name, with one against the path from the root. */
  pattern: string;
  regex?: boolean;
  /** Default: `file`; a glob that ends in a slash means `dir`. A symlink has the type of its target. */
  type?: "file" | "dir" | "any";
  /** Ascending. Default: `name`, which is the order of the paths. */
  sortBy?: "name" | "mtime" | "size";
  reverse?: boolean;
  modifiedSince?: Date;
  /** In bytes. A size filter leaves out folders. */
  minSize?: number;
  maxSize?: number;
  limit: number;
  /** A link is described by its target, so one that leads to a forbidden place is left out. */
  allowsLink?(path: string): boolean;
}

export interface FoundEntry {
  path: string;
  type: "file" | "dir";
  size?: number;
  mtimeMs?: number;
}

type Filter = (batch: WalkEntry[]) => WalkEntry[];

function regexFilter(pattern: string): Filter {
  let regex: RegExp;
  try {
    regex = new RegExp(
      pattern.replace(/^\(\?i\)/, ""),
      (pattern.startsWith("(?i)") ? "i" : "") + (/\\p\{/i.test(pattern) ? "u" : ""),
    );
  } catch (error) {
    throw new ToolError("invalid-pattern", `${messageOf(error)}.`, {
      hint: "For a glob such as *.ts, leave out regex.",
    });
  }
  const subjectOf = ({ names }: WalkEntry) => (pattern.includes("/") ? names.join("/") : (names.at(-1) ?? ""));
  return (batch) => {
    const run = () => batch.filter((entry) => regex.test(subjectOf(entry)));
    try {
      // Only a vm timeout can interrupt a regular expression that backtracks without end.
      return runInNewContext("run()", { run }, { timeout: REGEX_TIMEOUT_MS });
    } catch (error) {
      if (errnoOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      throw new ToolError("invalid-pattern", "The regular expression takes too long to match.", {
        hint: "Remove nested repetition such as (a+)+.",
      });
    }
  };
}

function globFilter(pattern: string, root: string): Filter {
  const prefix = `${root.split(sep).join("/")}/`;
  const glob = pattern.startsWith(prefix) ? `./${pattern.slice(prefix.length)}` : pattern.replace(/(?<=.)\/$/, "");
  const test = compileGlob(glob || "*");
  return (batch) => batch.filter(({ names }) => test(names));
}

/** A broken link is described as itself; an entry that has vanished is not described. */
function statsOf(path: string): Stats | undefined {
  for (const stat of [statSync, lstatSync]) {
    try {
      return stat(path);
    } catch {}
  }
  return undefined;
}

function describe({ path, type }: FoundEntry): FoundEntry {
  const stats = statsOf(path);
  if (!stats) return { path, type };
  return stats.isDirectory()
    ? { path, type: "dir", mtimeMs: stats.mtimeMs }
    : { path, type, size: stats.size, mtimeMs: stats.mtimeMs };
}

/** Lists the entries under a folder that pass every filter. `total` counts them all, before `limit`. */
export async function findEntries(
  options: FindOptions,
): Promise<{ entries: FoundEntry[]; total: number; warnings: string[] }> {
  const { pattern, sortBy = "name", modifiedSince, minSize, maxSize } = options;
  const type = !options.regex && pattern.endsWith("/") ? "dir" : (options.type ?? "file");
  const filter = options.regex ? regexFilter(pattern) : globFilter(pattern, options.root);
  const bySize = minSize !== undefined || maxSize !== undefined;
  const needsStats = bySize || modifiedSince !== undefined || sortBy !== "name";

  const named: (FoundEntry & { isLink: boolean })[] = [];
  const batch: WalkEntry[] = [];
  function flush(): void {
    for (const { path, dirent } of filter(batch.splice(0))) {
      named.push({ path, type: dirent.isDirectory() ? "dir" : "file", isLink: dirent.isSymbolicLink() });
    }
  }
  const { problems: warnings } = await walk(options, (entry) => {
    if (batch.push(entry) === REGEX_BATCH) flush();
  });
  flush();

  const pace = createPacer(options.signal);
  const found: FoundEntry[] = [];
  for (const candidate of named) {
    await pace();
    if (candidate.isLink && options.allowsLink?.(candidate.path) === false) continue;
    const entry = needsStats || candidate.isLink ? describe(candidate) : candidate;
    if (type !== "any" && entry.type !== type) continue;
    if (modifiedSince && (entry.mtimeMs ?? 0) < modifiedSince.getTime()) continue;
    if (bySize && (entry.size === undefined || entry.size < (minSize ?? 0) || entry.size > (maxSize ?? entry.size)))
      continue;
    found.push(entry);
  }

  const key = sortBy === "size" ? "size" : "mtimeMs";
  if (sortBy !== "name") found.sort((a, b) => (a[key] ?? 0) - (b[key] ?? 0));
  if (options.reverse) found.reverse();
  return { entries: found.slice(0, options.limit).map(describe), total: found.length, warnings };
}
