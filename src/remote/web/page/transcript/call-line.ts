// A tool call in one line: what it is about, and what came of it. All of it is from arguments and structured values.

import { isRecord } from "../../../../base/guards.ts";
import { plural } from "../../../../base/plural.ts";
import { type Fields, fieldsOf, stringOf } from "../../../../render/fields.ts";
import type { StoredBlock } from "../../../../report/stored.ts";
import { callInWords } from "../../../client/wording.ts";
import type { StreamingToolCall } from "../../../protocol/live.ts";

const EARLY_ARGUMENT = /"(path|command|pattern)"\s*:\s*("(?:[^"\\]|\\.)*")/;
const EARLY_CHARACTERS = 2000;

/** While the model still writes them, only the one that names the call is looked for. */
export function argumentsOf(call: StreamingToolCall): Fields {
  if (!call.partialJson) return fieldsOf(call.arguments);
  const [, name, quoted] = EARLY_ARGUMENT.exec(call.partialJson.slice(0, EARLY_CHARACTERS)) ?? [];
  return name && quoted ? { [name]: quoted.slice(1, -1) } : {};
}

export function subjectOf(name: string, args: Fields, cwd: string): string {
  const given = stringOf(args.path);
  const path = given.startsWith(`${cwd}/`) ? given.slice(cwd.length + 1) : given;
  switch (name) {
    case "bash":
    case "nu":
      return stringOf(args.command);
    case "read":
      return [path, [args.symbol].flat().map(stringOf).join(", ")].filter(Boolean).join(" › ");
    case "edit": {
      const to = [args.edits]
        .flat()
        .map((one) => stringOf(fieldsOf(one).move_file))
        .find(Boolean);
      return to ? `${path} → ${to}` : path;
    }
    case "write":
      return path;
    case "ls":
      return path || ".";
    case "grep":
    case "find":
    case "ast_search":
      return stringOf(args.pattern) + (path && ` in ${path}`);
    default:
      return callInWords("", args).trim();
  }
}

/** A few words on a success. */
export function outcomeInWords(value: Fields, blocks: StoredBlock[]): string {
  const { totalMatches, totalEntries, complete, range, noop, also, entry } = value;
  const { startLine, endLine, totalLines } = fieldsOf(range);
  if (noop) return "no change";
  if (isRecord(entry)) return entry.to === undefined ? "deleted" : entry.from === undefined ? "brought back" : "moved";
  if (Array.isArray(also)) return plural(also.length + 1, "place");
  if (typeof totalMatches === "number") return plural(totalMatches, "match", "matches") + (complete ? "" : ", partial");
  if (typeof totalEntries === "number") return plural(totalEntries, "entry", "entries");
  if (typeof totalLines !== "number") return "";
  if (!blocks.some(({ kind }) => kind === "rows")) return blocks.some(({ kind }) => kind === "map") ? "map" : "";
  return startLine === 1 && endLine === totalLines
    ? plural(totalLines, "line")
    : `${startLine}–${endLine} of ${totalLines}`;
}
