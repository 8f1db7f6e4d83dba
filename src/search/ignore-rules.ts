import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { expandHome } from "../base/system.ts";
import { compilePath } from "./glob.ts";

/** Strongest first, as in ripgrep. */
const IGNORE_FILES = [".rgignore", ".ignore", ".gitignore"];
const GIT_RANK = IGNORE_FILES.indexOf(".gitignore");
const MAX_FILE_BYTES = 1024 * 1024;

/** The rules of one ignore file, last line first. */
interface RuleFile {
  rank: number;
  /** How many names the path of its folder has. */
  depth: number;
  rules: { test(names: readonly string[]): boolean; keeps: boolean; foldersOnly: boolean }[];
}

/** The ignore files that apply in a folder, strongest first. */
export type IgnoreRules = readonly RuleFile[];

export function namesOf(path: string): string[] {
  return path.split(sep).filter(Boolean);
}

function readSmallFile(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path, "utf8").replace(/^\ufeff/, "") : "";
  } catch {
    return "";
  }
}

function readRules(path: string, folder: string, rank: number): RuleFile {
  const lines = readSmallFile(path).split(/\r?\n/);
  const rules = lines
    .map((line) => (line.endsWith("\\ ") ? line : line.trimEnd()))
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => ({
      test: compilePath(line.replace(/^!|\/$/g, "")),
      keeps: line.startsWith("!"),
      foldersOnly: line.endsWith("/"),
    }));
  return { rank, depth: namesOf(folder).length, rules: rules.reverse() };
}

function globalExcludesPath(): string {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const config = [join(homedir(), ".gitconfig"), join(folder, "config")].map(readSmallFile).join("\n");
  const path = /^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"\r\n]+)/im.exec(config)?.[1]?.trim();
  return path ? expandHome(path) : join(folder, "ignore");
}

/** In a worktree or submodule `.git` is a file that points to the real folder. */
function gitFolderOf(repository: string): string {
  const dotGit = join(repository, ".git");
  const own = resolve(repository, /^gitdir: (.+)/.exec(readSmallFile(dotGit))?.[1] ?? dotGit);
  return resolve(own, readSmallFile(join(own, "commondir")).trim());
}

/** The rules inside `folder`, given those around it. A repository drops the git rules from outside itself. */
export function rulesInside(folder: string, outer: IgnoreRules, holds: (name: string) => boolean): IgnoreRules {
  const own = IGNORE_FILES.flatMap((name, rank) => (holds(name) ? [readRules(join(folder, name), folder, rank)] : []));
  const isRepository = holds(".git");
  if (own.length === 0 && !isRepository) return outer;
  if (isRepository) {
    const excludes = [join(gitFolderOf(folder), "info", "exclude"), globalExcludesPath()];
    own.push(...excludes.map((path) => readRules(path, folder, GIT_RANK)));
  }
  const inherited = outer.filter(({ rank }) => !isRepository || rank < GIT_RANK);
  return [...own, ...inherited].sort((a, b) => a.rank - b.rank);
}

/** The rules that `folder` inherits from the folders above it. */
export function rulesAround(folder: string): IgnoreRules {
  const parent = dirname(folder);
  return parent === folder ? [] : rulesInside(parent, rulesAround(parent), (name) => existsSync(join(parent, name)));
}

/** Judges the entry itself and not its parents, so a walk that starts inside an ignored folder still finds files. */
export function isIgnored(files: IgnoreRules, names: readonly string[], isFolder: boolean): boolean {
  for (const { depth, rules } of files) {
    const relative = names.slice(depth);
    const rule = rules.find(({ test, foldersOnly }) => (isFolder || !foldersOnly) && test(relative));
    if (rule) return !rule.keeps;
  }
  return false;
}
