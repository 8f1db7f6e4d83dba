import { type ArgumentReader, createArgumentReader } from "../base/arguments.ts";
import { findEntries } from "../search/file-walk.ts";
import { listEntries } from "./entry-list.ts";
import { existingFolder } from "./existing-path.ts";
import type { FindValue, ToolResult } from "./values.ts";
import { formatWarnings, joinLines, searchWarnings } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

const DEFAULT_LIMIT = 1000;
const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function readSize(args: ArgumentReader, name: string): number | undefined {
  const given = args.optional(name);
  if (given === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$/i.exec(given.trim()) ?? [];
  if (!amount) throw args.invalid(name, "a number of bytes, or a size such as 10k or 2MB");
  return Number(amount) * 1024 ** (unit ? "kmg".indexOf(unit.toLowerCase()) + 1 : 0);
}

function readTime(args: ArgumentReader, name: string): Date | undefined {
  const given = args.optional(name)?.trim();
  if (given === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(given) ?? [];
  const isoDate = /^\d{4}-\d\d-\d\d/.test(given) ? Date.parse(given) : Number.NaN;
  const time = new Date(amount ? Date.now() - Number(amount) * (SECONDS_IN[unit] ?? 0) * 1000 : isoDate);
  if (Number.isNaN(time.getTime()))
    throw args.invalid(name, "an ISO date such as 2026-01-31, or an age such as 30m, 12h or 7d");
  return time;
}

export async function run(input: unknown, workspace: Workspace, { signal }: Call): Promise<ToolResult<FindValue>> {
  const args = createArgumentReader(input);
  const query = {
    pattern: args.required("pattern"),
    regex: args.flag("regex"),
    type: args.choice("type", ["file", "dir", "any"]) ?? "file",
    maxDepth: args.integer("maxDepth", 1),
    sortBy: args.choice("sortBy", ["name", "mtime", "size"]),
    reverse: args.flag("reverse"),
    modifiedSince: readTime(args, "modifiedSince"),
    minSize: readSize(args, "minSize"),
    maxSize: readSize(args, "maxSize"),
    limit: args.integer("limit", 1) ?? DEFAULT_LIMIT,
  };
  const root = await existingFolder(args.optional("path"), workspace);
  const found = await findEntries({ ...query, root: root.absolute, signal, allowsLink: workspace.allows });
  const { text, entries, truncated } = listEntries({
    entries: found.entries.map(({ path, type }) => ({ path: workspace.show(path), type })),
    total: found.total,
    pathOf: ({ path }) => path,
    ifNone: "Nothing matches. Ignored files are left out.",
  });
  const warnings = searchWarnings(found.warnings);
  return {
    text: joinLines(text, ...formatWarnings(warnings)),
    value: { tool: "find", ok: true, entries, totalEntries: found.total, truncated, warnings },
  };
}
