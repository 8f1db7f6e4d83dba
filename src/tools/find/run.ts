import { quote } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import { budgetOf } from "../../report/fit.ts";
import { findEntries, type NearEntry } from "../../search/files/find.ts";
import { PAGE } from "../../text/rows.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { listEntries } from "../shared/entry-list.ts";
import { existingFolder } from "../shared/existing-path.ts";
import { searchWarnings } from "../shared/search-listing.ts";
import type { find } from "./declaration.ts";

const DEFAULT_LIMIT = 1000;
const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** What to say of an entry that was nearly found. */
const NEAR: Record<NearEntry["cause"], string> = {
  type: 'is of another type: give type "any"',
  filters: "does, but not its size or age",
  regex: "does with regex:true",
  case: "differs in letter case",
  part: "holds the pattern: put * around it",
  depth: "lies deeper: start the pattern with **/",
  ignored: "is ignored: give its folder as path, or use ls",
};

const invalid = (name: string, given: string, expected: string) =>
  new ToolError("invalid-argument", `${name} is ${quote(given)}.`, { hint: `Give it as ${expected}.` });

function readSize(name: string, given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$/i.exec(given.trim()) ?? [];
  if (!amount) throw invalid(name, given, "a number of bytes, or a size such as 10k or 2MB");
  return Number(amount) * 1024 ** (unit ? "kmg".indexOf(unit.toLowerCase()) + 1 : 0);
}

function readTime(given: string | undefined): Date | undefined {
  if (given === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(given) ?? [];
  const isoDate = /^\d{4}-\d\d-\d\d/.test(given) ? Date.parse(given) : Number.NaN;
  const time = new Date(amount ? Date.now() - Number(amount) * (SECONDS_IN[unit] ?? 0) * 1000 : isoDate);
  if (Number.isNaN(time.getTime()))
    throw invalid("modifiedSince", given, "an ISO date such as 2026-01-31, or an age such as 30m, 12h or 7d");
  return time;
}

export async function run(
  input: InputOf<typeof find>,
  { files, signal }: ToolContext,
): Promise<Outcome<FieldsOf<typeof find>>> {
  const { path, type = "file", limit = DEFAULT_LIMIT, modifiedSince, minSize, maxSize, ...options } = input;
  const bounds = {
    modifiedSince: readTime(modifiedSince?.trim()),
    minSize: readSize("minSize", minSize),
    maxSize: readSize("maxSize", maxSize),
  };
  const root = await existingFolder(path, files);
  const found = await findEntries({
    ...options,
    ...bounds,
    type,
    limit,
    root: root.absolute,
    signal,
    allowsLink: files.allows,
  });
  const { blocks, value } = listEntries({
    entries: found.entries.map((entry) => ({ path: files.show(entry.path), type: entry.type })),
    total: found.total,
    pathOf: (entry) => entry.path,
    ifNone: found.near
      ? `Nothing matches. ${files.show(found.near.path)} ${NEAR[found.near.cause]}.`
      : `Nothing matches${options.maxDepth ? ` within depth ${options.maxDepth}` : ""}. Ignored files are left out.`,
  });
  return {
    blocks: [...blocks, ...searchWarnings(found.warnings)],
    budget: budgetOf({ ...PAGE, maxLines: Infinity }),
    value,
  };
}
