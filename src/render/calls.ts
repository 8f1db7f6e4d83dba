import { plural } from "../base/plural.ts";
import { type Fields, fieldsOf, stringOf } from "./fields.ts";
import { clean, type Pen } from "./pen.ts";

// Arguments arrive in pieces and before any validation, so any of them may be missing or of any type.
const isGiven = (value: unknown) => value !== undefined && value !== null && value !== false && value !== "";

function pathOf(pen: Pen, path: unknown, fallback = "…"): string {
  return typeof path === "string" && path !== "" ? pen.path(path) : pen.paint("muted", fallback);
}

function rangeOf({ offset, limit }: Fields): string {
  const first = Math.max(1, Number(clean(offset ?? 1)));
  const last = first + Number(clean(limit ?? 0)) - 1;
  if (!Number.isInteger(last) || Number(clean(offset)) < 0 || !(isGiven(offset) || isGiven(limit))) return "";
  return last >= first ? `:${first}-${last}` : `:${first}`;
}

function operationsOf({ edits }: Fields): string {
  if (!Array.isArray(edits) || edits.length === 0) return "";
  const sources = edits.flatMap((edit) => Object.values(fieldsOf(edit)).map((fields) => fieldsOf(fields).from_path));
  const source = sources.find(isGiven);
  if (edits.some((edit) => fieldsOf(edit).undo === true)) return " (undo)";
  const { move_file, delete_file } = fieldsOf(edits[0]);
  if (isGiven(move_file) || delete_file === true)
    return isGiven(move_file) ? ` (move to ${clean(move_file)})` : " (delete)";
  return ` (${plural(edits.length, "change")}${source ? `, from ${clean(source)}` : ""})`;
}

/** The other arguments: a flag by its name, anything else with its value. */
function optionsOf(pen: Pen, args: Fields, ...shown: string[]): string {
  const options = Object.entries(args)
    .filter(([name, value]) => !shown.includes(name) && isGiven(value))
    .map(([name, value]) => (value === true ? name : `${name} ${clean(value)}`));
  return options.length > 0 ? pen.paint("muted", ` (${options.join(", ")})`) : "";
}

function search(pen: Pen, args: Fields, quote = ""): string {
  const pattern = pen.paint("accent", isGiven(args.pattern) ? quote + clean(args.pattern) + quote : "…");
  const place = stringOf(args.path) && pen.paint("muted", " in ") + pathOf(pen, args.path);
  return pattern + place + optionsOf(pen, args, "pattern", "path");
}

/** What follows the tool's name on the line of its call. */
export function describeCall(name: string, pen: Pen, args: Fields): string {
  if (name === "read")
    return (
      pathOf(pen, args.path) +
      pen.paint("warning", rangeOf(args)) +
      optionsOf(pen, args, "path", ...(rangeOf(args) ? ["offset", "limit"] : []))
    );
  if (name === "edit") return pathOf(pen, args.path) + pen.paint("muted", operationsOf(args));
  if (name === "write") return pathOf(pen, args.path);
  if ("pattern" in args) return search(pen, args, name === "grep" ? "/" : "");
  return pathOf(pen, args.path, name === "ls" ? "." : "…") + optionsOf(pen, args, "path");
}
