import { dropNoise, type Filter, regroup, runs } from "../filter.ts";
import { groupByFolder, listed } from "./paths.ts";

export const GIT = "git (?:-[Cc] \\S+ |--no-pager )*";

const NOISE = [
  /^(?:remote: )?(?:Enumerating|Counting|Compressing|Writing|Receiving|Unpacking) objects: .*, done\. *$/,
  /^(?:remote: )?(?:Resolving deltas|Updating files|Checking connectivity): .*, (?:done|completed with .*)\. *$/,
  /^(?:remote: )?(?:Total \d+ \(delta \d+\), reused |Delta compression using up to \d+ threads)/,
  // Hints on how to go on with a merge or a rebase are not among these.
  /^ {2}\(use "git (?:add|add\/rm|restore|restore --staged|rm --cached) <file>\.\.\." to (?!mark)/,
];

export const git: Filter = {
  name: "git",
  ownWordsOnly: true,
  claims: runs(
    `${GIT}(?:status|add|commit|push|pull|fetch|clone|merge|rebase|checkout|switch|restore|reset|cherry-pick|init|branch|gc|rev-parse|stash(?! show)|submodule update)`,
    /^(?:-vv?|-p|-z|--patch)$/,
  ),
  apply(lines) {
    const changes = regroup(
      dropNoise(lines, { noise: NOISE }),
      /^\t(modified|new file|deleted|both modified): +(\S.*)$/,
      (change, run) => [`\t${change}: ${run.map((row) => listed(row[2] ?? "")).join(", ")}`],
    );
    return groupByFolder(changes, /^( (?:create|delete) mode \d{6} [^\s{},]*\/)([^\s{},/]+)$/);
  },
};

/** Enough to be unique in the largest repositories. */
const HASH_DIGITS = 12;

/** Puts a commit's hash, author and date on one line. An author's address is given once. */
function joinCommitHeaders(lines: string[]): string[] {
  const addresses = new Map<string, string>();
  const result: string[] = [];
  let inMessage = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const [, hash, refs] = /^commit ([0-9a-f]{40,64})( \(.*\))?$/.exec(line) ?? [];
    const merge = hash && /^Merge: [0-9a-f ]+$/.exec(lines[index + 1] ?? "")?.[0];
    const authorAt = index + (merge ? 2 : 1);
    const [, name, address = ""] = (hash && /^Author: ([^<]*) (<.*>)$/.exec(lines[authorAt] ?? "")) || [];
    const date = name && /^Date: {3}(\S.*)$/.exec(lines[authorAt + 1] ?? "")?.[1];
    if (hash && name && date) {
      const author = addresses.get(name) === address ? name : `${name} ${address}`;
      addresses.set(name, address);
      result.push(`${hash.slice(0, HASH_DIGITS)}${refs ?? ""} ${author}, ${date}${merge ? `, ${merge}` : ""}`);
      [index, inMessage] = [authorAt + 1, true];
      continue;
    }
    inMessage &&= line === "" || line.startsWith("    ");
    if (!inMessage || line.trim() !== "") result.push(line);
  }
  return result;
}

/** Drops the lines before a file's first hunk that only repeat its `diff --git` line, and its blob hashes unless they come with an unusual mode. */
function dropRepeatedHeaders(lines: string[]): string[] {
  let header: string | undefined;
  const namesFile = (index: number) =>
    lines[index]?.startsWith("--- ") && header === `diff --git ${lines[index]?.slice(4)} ${lines[index + 1]?.slice(4)}`;
  return lines.filter((line, index) => {
    if (line.startsWith("diff --git ")) header = line;
    else if (line.startsWith("@@")) header = undefined;
    if (header === undefined) return true;
    return !/^index [0-9a-f]+\.\.[0-9a-f]+(?: 100644)?$/.test(line) && !namesFile(index) && !namesFile(index - 1);
  });
}

export const gitHistory: Filter = {
  name: "git-history",
  claims: runs(
    `${GIT}(?:log|diff|show(?! (?:\\S+ )*\\S*:))`,
    /^(?:-[puzL]|--(?:patch|pretty|raw|binary|full-index|no-abbrev|word-diff|color-words))/,
  ),
  quotesContent: true,
  apply: (lines) => dropRepeatedHeaders(joinCommitHeaders(lines)),
};
