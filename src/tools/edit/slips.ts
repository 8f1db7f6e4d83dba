import { isRecord } from "../../base/guards.ts";
import { nameFor } from "../../workspace/aliases.ts";
import { parseIfJson } from "../../workspace/input.ts";

type Fields = Record<string, unknown>;

const REPLACE_FIELDS = ["old_text", "new_text", "all", "match"];

const means = (name: string, ours: string[]) => nameFor(name, ours) !== undefined;

/** Gathers the fields of a text replacement that stand loose, as other agents' edit tools have them. */
function gatherReplace(fields: Fields): { replace: Fields | undefined; rest: Fields } {
  const entries = Object.entries(fields);
  if (!entries.some(([name, value]) => means(name, ["old_text"]) && value !== null && value !== ""))
    return { replace: undefined, rest: fields };
  const { own = [], rest = [] } = Object.groupBy(entries, ([name]) => (means(name, REPLACE_FIELDS) ? "own" : "rest"));
  return { replace: Object.fromEntries(own), rest: Object.fromEntries(rest) };
}

/** With any field, a deletion may mean lines. */
const isBare = (kind: string, fields: Fields) => kind === "delete_file" && Object.keys(fields).length === 0;

function repairItem(given: unknown, path: unknown): unknown {
  const parsed = parseIfJson(given);
  if (!isRecord(parsed)) return given;
  // An item may repeat the call's path.
  const item = Object.fromEntries(
    Object.entries(parsed).filter(([name, value]) => value !== path || !means(name, ["path"])),
  );
  const { op, type, ...fields } = item;
  const kind = op ?? type;
  if (typeof kind === "string")
    return kind in fields ? fields : { [kind]: kind === "undo" || isBare(kind, fields) || fields };
  if (isRecord(item.undo) && Object.keys(item).length === 1) return { undo: true };
  const holdsOperation = Object.values(item).some((value) => isRecord(value) && Object.values(value).some(Boolean));
  const { replace, rest } = gatherReplace(item);
  return replace && !holdsOperation ? { ...rest, replace } : item;
}

/** Puts `edit` arguments whose meaning is plain into the declared shape. Anything else is left for the check. */
export function repairEditArguments(input: Fields): Fields {
  const { replace, rest } = gatherReplace(input);
  const { undo, move_file, delete_file, ...others } = rest;
  const name = Object.keys(others).find((key) => means(key, ["edits"]) && others[key] !== null) ?? "edits";
  const edits = parseIfJson(others[name]);
  if (typeof edits === "string" && edits !== "") return input;
  const items: unknown[] = Array.isArray(edits) ? edits : isRecord(edits) ? [edits] : [];
  const loose = Object.entries({ replace, undo, move_file, delete_file }).flatMap(([kind, fields]) =>
    fields ? { [kind]: fields } : [],
  );
  return { ...others, [name]: [...items.map((item) => repairItem(item, input.path ?? input.file_path)), ...loose] };
}
