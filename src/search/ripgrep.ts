import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ToolError } from "../base/tool-error.ts";
import { ripgrepPath } from "./binaries.ts";
import { streamProcess } from "./process.ts";

const NAME_SEARCH_MS = 300;

function isInRepository(path: string): boolean {
  return existsSync(join(path, ".git")) || (dirname(path) !== path && isInRepository(dirname(path)));
}

/** Which files a search under `path` covers: dotfiles, but not .git, nor what ignore files name. */
export function coverageArguments(path: string): string[] {
  // Within a repository the flag would let an outer repository's rules reach into a nested one.
  return ["--no-config", "--hidden", "--glob=!.git", ...(isInRepository(path) ? [] : ["--no-require-git"])];
}

/** Narrows a search by file name. Unlike --glob, a type does not override ignore files. */
export function nameArguments(nameGlob: string): string[] {
  const simple = /^[\w.*?-]*(?:\{[\w.*,-]+\})?[\w.*?-]*$/.test(nameGlob) && !/\*\*|[{,][,}]|^$/.test(nameGlob);
  return simple ? [`--type-add=wanted:${nameGlob}`, "--type=wanted"] : [];
}

/** The paths that a run prints, as far as it gets in `timeoutMs`. */
export async function listPaths(
  args: string[],
  options: { limit: number; timeoutMs: number; signal?: AbortSignal | undefined; keep?(path: string): boolean },
) {
  const { limit, timeoutMs, signal, keep = () => true } = options;
  const paths: string[] = [];
  const onRecord = (record: Buffer) => !keep(record.toString()) || paths.push(record.toString()) < limit;
  try {
    await streamProcess({
      command: ripgrepPath(),
      args: ["--null", ...args],
      separator: 0,
      timeoutMs,
      signal,
      onRecord,
    });
    return { paths: paths.sort(), timedOut: false };
  } catch (error) {
    if (error instanceof ToolError && error.code === "timeout") return { paths: paths.sort(), timedOut: true };
    throw error;
  }
}

/** A quick look for files called `name` under `folder`. */
export async function findByName(folder: string, name: string): Promise<string[]> {
  const filter = /[*?{]/.test(name) ? [] : nameArguments(name);
  if (filter.length === 0) return [];
  const args = [...coverageArguments(folder), ...filter, "--files", "--", folder];
  return (await listPaths(args, { limit: 20, timeoutMs: NAME_SEARCH_MS })).paths;
}
