// Completion for `@file`.
import { LRUCache } from "lru-cache";
import { ripgrepPath } from "../../../search/processes/binaries.ts";
import { streamProcess } from "../../../search/processes/process.ts";
import type { Requests } from "../../protocol/frames.ts";

const MAX_PATHS = 200_000;
const LISTING_MS = 3000;
const SUGGESTIONS = 50;
const ARGUMENTS = [
  "--no-config",
  "--files",
  "--hidden",
  "--no-require-git",
  "--glob=!.git",
  "--path-separator=/",
  "--null",
];

interface Listing {
  paths: string[];
  /** The folder holds more than was listed. */
  cut: boolean;
}

async function listPaths(cwd: string): Promise<Listing> {
  const paths = new Set<string>();
  const deadline = Date.now() + LISTING_MS;
  const { stopped } = await streamProcess({
    command: ripgrepPath(),
    args: ARGUMENTS,
    cwd,
    separator: 0,
    timeoutMs: 5 * LISTING_MS,
    onRecord(record) {
      const path = record.toString();
      for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) paths.add(path.slice(0, end + 1));
      return paths.add(path).size < MAX_PATHS && Date.now() < deadline;
    },
  });
  return { paths: [...paths], cut: stopped };
}

/** One listing serves the keystrokes of one name. */
const listings = new LRUCache<string, Listing>({
  max: 4,
  ttl: 5000,
  ttlAutopurge: true,
  fetchMethod: listPaths,
  ignoreFetchAbort: true,
});

function hasInOrder(path: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) {
    from = path.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}

/** Lower is better. Both are in lower case. */
function rankOf(path: string, query: string): number | undefined {
  if (path === query && path.endsWith("/")) return undefined;
  const nameAt = path.lastIndexOf("/", path.length - 2) + 1;
  if (path.startsWith(query) && nameAt <= query.length) return 0;
  if (path.startsWith(query, nameAt)) return 1;
  if (path.includes(query, nameAt)) return 2;
  if (path.includes(query)) return 3;
  return hasInOrder(path, query) ? 4 : undefined;
}

export async function completeFile(cwd: string, typed: string): Promise<Requests["files"]["data"]> {
  const { paths, cut } = await listings.forceFetch(cwd);
  const query = typed.replace(/^\.\//, "").toLowerCase();
  const ranks: string[][] = [[], [], [], [], []];
  for (const path of paths) ranks[rankOf(path.toLowerCase(), query) ?? -1]?.push(path);
  const best: string[] = [];
  for (const rank of ranks) {
    if (best.length > SUGGESTIONS) break;
    best.push(...rank.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(0, SUGGESTIONS + 1));
  }
  return { paths: best.slice(0, SUGGESTIONS), more: cut || best.length > SUGGESTIONS };
}
