import { lstatSync, type Stats, statSync } from "node:fs";
import { relative, sep } from "node:path";
import { runInNewContext } from "node:vm";
import { createPacer } from "../../base/pacer.ts";
import { errnoOf, messageOf, ToolError } from "../../base/tool-error.ts";
import { compileGlob } from "../../text/glob.ts";
import { nameArguments } from "../processes/ripgrep.ts";
import { collectPaths, IGNORED_LOOK_MS } from "./list.ts";
import { type WalkEntry, type WalkOptions, walk } from "./walk.ts";

const REGEX_BATCH = 5000;
const REGEX_TIMEOUT_MS = 1000;
const MAX_IGNORED_LOOKED_AT = 50_000;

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

type Filter = <Entry extends { names: string[] }>(batch: Entry[]) => Entry[];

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
  const subjectOf = ({ names }: { names: string[] }) =>
    pattern.includes("/") ? names.join("/") : (names.at(-1) ?? "");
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

/** What an empty result may have been meant to find: entries that a looser pattern or filter lets through. */
export interface NearEntry {
  cause: "type" | "filters" | "regex" | "case" | "part" | "depth" | "ignored";
  path: string;
}

export interface FoundEntries {
  entries: FoundEntry[];
  /** All that pass, before `limit`. */
  total: number;
  warnings: string[];
  /** Only if there are none. */
  near?: NearEntry | undefined;
}

const filterOf = (pattern: string, { regex, root }: Pick<FindOptions, "regex" | "root">) =>
  regex ? regexFilter(pattern) : globFilter(pattern, root);

function nearByName(all: WalkEntry[], { pattern, regex, root }: FindOptions): NearEntry | undefined {
  const lowered = () => all.map((entry) => ({ ...entry, names: entry.names.map((name) => name.toLowerCase()) }));
  const attempts: [NearEntry["cause"], () => WalkEntry[]][] = [
    ["case", () => (regex ? regexFilter(`(?i)${pattern}`)(all) : globFilter(pattern.toLowerCase(), root)(lowered()))],
    ["depth", () => (!regex && pattern.includes("/") ? globFilter(`**/${pattern}`, root)(all) : [])],
    ["regex", () => (!regex && /[\\^$|+]|\.\*/.test(pattern) ? regexFilter(pattern)(all) : [])],
    ["part", () => (!regex && !pattern.includes("/") ? globFilter(`*${pattern}*`, root)(all) : [])],
  ];
  for (const [cause, attempt] of attempts) {
    try {
      const [entry] = attempt();
      if (entry) return { cause, path: entry.path };
    } catch {
      // No valid pattern, so not what was meant.
    }
  }
  return undefined;
}

async function nearAmongIgnored(ignored: string[], options: FindOptions): Promise<NearEntry | undefined> {
  if (ignored.length === 0) return undefined;
  const { root, signal, pattern, regex, maxDepth = Number.POSITIVE_INFINITY } = options;
  const narrowing = regex ? [] : nameArguments(pattern);
  const look = await collectPaths({ root, signal }, ["--files", "--no-ignore", ...narrowing], {
    limit: MAX_IGNORED_LOOKED_AT,
    timeoutMs: IGNORED_LOOK_MS,
  });
  const entries = [...ignored, ...look.paths.sort()].map((path) => ({ path, names: relative(root, path).split(sep) }));
  const [entry] = filterOf(pattern, options)(entries.filter(({ names }) => names.length <= maxDepth));
  return entry && { cause: "ignored", path: entry.path };
}

/** Lists the entries under a folder that pass every filter. */
export async function findEntries(options: FindOptions): Promise<FoundEntries> {
  const { pattern, sortBy = "name", modifiedSince, minSize, maxSize } = options;
  const type = !options.regex && pattern.endsWith("/") ? "dir" : (options.type ?? "file");
  const filter = filterOf(pattern, options);
  const bySize = minSize !== undefined || maxSize !== undefined;
  const needsStats = bySize || modifiedSince !== undefined || sortBy !== "name";

  const { entries: all, problems: warnings, ignored } = await walk(options);
  const pace = createPacer(options.signal);
  const found: FoundEntry[] = [];
  let near: NearEntry | undefined;
  for (let from = 0; from < all.length; from += REGEX_BATCH) {
    for (const { path, dirent } of filter(all.slice(from, from + REGEX_BATCH))) {
      await pace();
      const isLink = dirent.isSymbolicLink();
      if (isLink && options.allowsLink?.(path) === false) continue;
      const bare: FoundEntry = { path, type: dirent.isDirectory() ? "dir" : "file" };
      const entry = needsStats || isLink ? describe(bare) : bare;
      const { size = Number.NaN, mtimeMs = 0 } = entry;
      const isRecent = !modifiedSince || mtimeMs >= modifiedSince.getTime();
      const fitsSize = !bySize || (size >= (minSize ?? 0) && size <= (maxSize ?? size));
      if (type !== "any" && entry.type !== type) near ??= { cause: "type", path };
      else if (isRecent && fitsSize) found.push(entry);
      else near = { cause: "filters", path };
    }
    await pace();
  }
  if (found.length === 0) {
    near ??= (await nearAmongIgnored(ignored, options)) ?? nearByName(all, options);
    return { entries: [], total: 0, warnings, near };
  }

  const key = sortBy === "size" ? "size" : "mtimeMs";
  if (sortBy !== "name") found.sort((a, b) => (a[key] ?? 0) - (b[key] ?? 0));
  if (options.reverse) found.reverse();
  return { entries: found.slice(0, options.limit).map(describe), total: found.length, warnings };
}
