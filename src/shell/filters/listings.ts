import { type Filter, regroup, runs } from "../filter.ts";
import { groupByFolder, indentTree, PATH } from "./paths.ts";

export const find: Filter = {
  name: "find",
  claims: runs("find", /^-(?:exec|execdir|ok|okdir|printf|print0|ls)$/),
  apply: (lines) => groupByFolder(lines, new RegExp(`^${PATH}$`)),
};

const LONG_ROW = /^([-dl][-rwxsStT]{9}[.+@]? +\d+ \S+ +\S+) +([\d.,]+[A-Z]?) (\w{3} [ \d]\d +[\d:]{4,5}) (.+)$/;

/** Puts the rows of a long listing under the mode and owner that they share, and the date if they share that too. */
export function groupLongRows(lines: string[], row: RegExp): string[] {
  return regroup(
    lines,
    row,
    (owner, run) => {
      const date = run.every((match) => match[3] === run[0]?.[3]) ? run[0]?.[3] : undefined;
      const rows = run.map(([, , size, own, name]) => (date ? ` ${size} ${name}` : ` ${size} ${own} ${name}`));
      return [`${owner.replace(/ +/g, " ")}${date ? ` ${date}` : ""}:`, ...rows];
    },
    3,
  );
}

export const ls: Filter = { name: "ls", claims: runs("ls"), apply: (lines) => groupLongRows(lines, LONG_ROW) };

export const tree: Filter = {
  name: "tree",
  claims: runs("tree", /^-[a-zA-Z]*[JXH]/),
  apply: (lines) => indentTree(lines, /^((?:[│| \u00a0][ \u00a0]{3})*(?:[├└]──|[|`]--) )(.+)$/, 4),
};

export const du: Filter = {
  name: "du",
  claims: runs("du"),
  apply(lines) {
    // The lookahead captures the folder first, as `regroup` requires.
    const row = new RegExp(String.raw`^(?=\S+\t${PATH}$)([\d.,]+[A-Z]?)\t`);
    const entry = ([, , name, size]: RegExpExecArray) => `${name} ${size}`;
    return regroup(lines, row, (folder, run) => [`${folder}{${run.map(entry).join(", ")}}`], 3);
  },
};
