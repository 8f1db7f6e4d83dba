import { type BigIntStats, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { lazy } from "../../base/lazy.ts";
import { nearestNames } from "../../base/nearest.ts";
import { ToolError } from "../../base/tool-error.ts";
import { statPath } from "../../text/disk.ts";
import { exists, type FilePath, isWithin } from "../../text/paths.ts";
import type { Files } from "../../workspace/files.ts";

const MAX_SUGGESTIONS = 4;
const MAX_NAMES_COMPARED = 20_000;

const loadSearch = lazy(() => import("../../search/files/list.ts"));

/** Paths that differ from `path` by a slip in its first missing part. */
function misspellings(path: string): string[] {
  const rest: string[] = [];
  let missing = path;
  for (; !exists(dirname(missing)) && dirname(missing) !== missing; missing = dirname(missing))
    rest.unshift(basename(missing));
  const folder = dirname(missing);
  const names = nearestNames(basename(missing), readdirSync(folder).slice(0, MAX_NAMES_COMPARED));
  return names.map((name) => [join(folder, name, ...rest), join(folder, name)].find(exists) ?? folder);
}

async function nearMatches({ absolute }: FilePath, files: Files): Promise<string[]> {
  const attempts = await Promise.allSettled([
    Promise.resolve(absolute).then(misspellings),
    isWithin(files.cwd, absolute)
      ? loadSearch().then((search) => search.findByName(files.cwd, basename(absolute)))
      : [],
  ]);
  const found = new Set(attempts.flatMap((attempt) => (attempt.status === "fulfilled" ? attempt.value : [])));
  found.delete(absolute);
  return [...found]
    .filter((path) => files.allows(path))
    .slice(0, MAX_SUGGESTIONS)
    .map(files.show);
}

/** The state of a path that must exist. If it does not, the error names what may have been meant. */
export async function statExisting(path: FilePath, files: Files): Promise<BigIntStats> {
  try {
    return statPath(path);
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== "file-not-found") throw error;
    if (path.shown.includes("*"))
      throw new ToolError(error.code, error.message, {
        hint: "A path takes no wildcards. Name a file or a folder; searches take a glob apart.",
      });
    const place = files.movedTo(path.real);
    if (place && files.allows(place))
      throw new ToolError(error.code, error.message, { hint: `It has moved to ${files.show(place)}` });
    const near = await nearMatches(path, files);
    throw near.length > 0
      ? new ToolError(error.code, error.message, { hint: `Did you mean: ${near.join(", ")}` })
      : error;
  }
}

export async function existingFolder(input: string | undefined, files: Files): Promise<FilePath> {
  const path = files.resolve(input ?? ".");
  if ((await statExisting(path, files)).isDirectory()) return path;
  throw new ToolError("not-a-directory", `${path.shown} is not a folder.`, { hint: "Name the folder that holds it." });
}
