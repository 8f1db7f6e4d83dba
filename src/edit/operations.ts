import { type ArgumentReader, createArgumentReader, quote } from "../base/arguments.ts";
import { isRecord } from "../base/guards.ts";
import { ToolError } from "../base/tool-error.ts";

export interface Anchor {
  /** From 1; 0 is the top of the file. */
  line: number;
  hash: string;
  text: string;
}

export interface AnchorRange {
  start: Anchor;
  end: Anchor;
}

export type Operation =
  | { kind: "set_line" | "replace_lines"; range: AnchorRange; text: string }
  | { kind: "insert_after"; after: Anchor; text: string }
  | { kind: "replace"; oldText: string; text: string; all: boolean }
  | { kind: "replace_symbol"; symbol: string; text: string }
  | { kind: "move_lines" | "copy_lines"; range: AnchorRange; after: Anchor; fromPath: string | undefined };

const MAX_OPERATIONS = 10_000;

const STRICT_KINDS = ["set_line", "replace_lines", "insert_after"] as const;
const KINDS = [...STRICT_KINDS, "replace", "replace_symbol", "move_lines", "copy_lines"] as const;

const EXACT_ANCHOR = /^([1-9]\d{0,9}):([0-9a-f]{3})$/;
const SLOPPY_ANCHOR = /^\s*(?:>>>\s*)?0*([1-9]\d{0,9}):([0-9a-f]{3})\s*(?:\|[^\n]*\n?)?$/i;

/** Strict refusals hold no anchors, not even those that the caller sent. */
const quoteGiven = (value: unknown, strict: boolean) =>
  strict ? quote(value).replace(/\d+:[0-9a-f]{3}/g, "…") : quote(value);

function readAnchor(fields: ArgumentReader, name: string, where: string, strict: boolean, mayBeTop = false): Anchor {
  const given = fields.text(name);
  if (mayBeTop && (strict ? given : given.trim()) === "0") return { line: 0, hash: "", text: "0" };
  const [, line, hash] = (strict ? EXACT_ANCHOR : SLOPPY_ANCHOR).exec(given) ?? [];
  if (line && hash) return { line: Number(line), hash: hash.toLowerCase(), text: `${line}:${hash.toLowerCase()}` };
  throw new ToolError("invalid-anchor", `${where}${name} is not an anchor${strict ? "" : `: ${quote(given)}`}.`, {
    hint: `Give exactly the LINE:HASH that stands before "|" in one row${mayBeTop ? ', or "0" for the top' : ""}.`,
  });
}

function parseOperation(item: unknown, position: number, strict: boolean): Operation {
  const allowed: readonly (typeof KINDS)[number][] = strict ? STRICT_KINDS : KINDS;
  const keys = isRecord(item) ? Object.keys(item) : [];
  const named = KINDS.filter((name) => keys.includes(name));
  const kind =
    named.length === 1 && (!strict || keys.length === 1) ? allowed.find((name) => name === named[0]) : undefined;
  if (!kind || !isRecord(item)) {
    const found = keys.length > 0 ? `has ${quote(keys)}` : `is ${quoteGiven(item, strict)}`;
    throw new ToolError("invalid-edit-variant", `Item ${position} must hold exactly one operation, but ${found}.`, {
      hint: `Write {"set_line":{"anchor":…,"new_text":…}}. The operations are ${allowed.join(", ")}.`,
    });
  }
  const where = `Item ${position}: ${kind}.`;
  const fields = createArgumentReader(item[kind], where, "invalid-edit-variant");
  const anchor = (name: string, mayBeTop = false) => readAnchor(fields, name, where, strict, mayBeTop);
  const range = () => ({ start: anchor("start_anchor"), end: anchor("end_anchor") });
  if (strict) {
    const notText = Object.entries(item[kind] ?? {}).find(([, value]) => typeof value !== "string");
    if (notText) throw fields.invalid(notText[0], "a string");
  }
  switch (kind) {
    case "set_line":
      return { kind, range: { start: anchor("anchor"), end: anchor("anchor") }, text: fields.text("new_text") };
    case "replace_lines":
      return { kind, range: range(), text: fields.text("new_text") };
    case "insert_after":
      return { kind, after: anchor("anchor", true), text: fields.text("new_text") };
    case "replace":
      return { kind, oldText: fields.required("old_text"), text: fields.text("new_text"), all: fields.flag("all") };
    case "replace_symbol":
      return { kind, symbol: fields.required("symbol"), text: fields.text("new_body") };
    default:
      return { kind, range: range(), after: anchor("after_anchor", true), fromPath: fields.optional("from_path") };
  }
}

export function parseOperations(items: unknown, strict: boolean): Operation[] {
  if (!Array.isArray(items) || items.length === 0) {
    throw new ToolError(
      "invalid-edit-variant",
      `Expected a list of one or more operations, but got ${quoteGiven(items, strict)}.`,
      {
        hint: 'Send a JSON array such as [{"set_line":{"anchor":…,"new_text":…}}].',
      },
    );
  }
  if (items.length > MAX_OPERATIONS) {
    throw new ToolError("invalid-argument", `A call takes at most ${MAX_OPERATIONS} operations, not ${items.length}.`, {
      hint: "Split them over several calls.",
    });
  }
  return items.map((item, index) => parseOperation(item, index + 1, strict));
}
