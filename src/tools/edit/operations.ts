import { quote } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Locator, Reference } from "../../ledger/locator.ts";
import type { Policy } from "../../ledger/policy.ts";
import { escapeLine } from "../../text/escape.ts";
import type { EditItem } from "./declaration.ts";

export type Kind = keyof EditItem;
export type AnchorField = "anchor" | "start_anchor" | "end_anchor" | "after_anchor";
type Fields = { [Each in Exclude<Kind, "undo" | "move_file" | "delete_file">]: NonNullable<EditItem[Each]> };

/** One item of a call. */
export interface Operation {
  kind: Kind;
  /** Its position in the call, from 1. */
  item: number;
  fields: Fields["set_line"] & Fields["replace"] & Fields["replace_symbol"] & Fields["move_lines"] & { to?: string };
  /** It, or its text, comes from an earlier call that was refused. */
  kept?: true;
  /** Its anchors, once they have been read. */
  references: Partial<Record<AnchorField, Reference>>;
}

const MAX_OPERATIONS = 10_000;

const EXACT_ANCHOR = /^([1-9]\d{0,9}):([0-9a-f]{3})$/;
const SLOPPY_ANCHOR = /^\s*(?:>>>\s*)?0*([1-9]\d{0,9}):([0-9a-f]{3})\s*(?:\|[^\n]*\n?)?$/i;
const NUMBERED_ANCHOR = /^\s*(?:>>>\s*)?0*([1-9]\d{0,9})(?:[|:\s]\s*([^\r\n]*)\r?\n?)?$/;
const HALF_ANCHOR = /^\s*([0-9a-f]{3})\|\s*([^\r\n]*)\r?\n?$/;
/** Enough to tell lines apart in a message. */
const LABEL_CHARS = 30;

export const whereIs = ({ item, kind }: Operation, field: string) => `EditItem ${item}: ${kind}.${field}`;

export function missing(operation: Operation, field: string, expected = "a string"): ToolError {
  return new ToolError("invalid-edit-variant", `${whereIs(operation, field)} is missing.`, {
    hint: `Give it as ${expected}.`,
  });
}

export const isTransfer = ({ kind }: Operation) => kind === "move_lines" || kind === "copy_lines";

export const hasRange = ({ fields }: Operation) =>
  (fields.symbol ?? fields.anchor ?? fields.start_anchor ?? fields.end_anchor) !== undefined;

export function assertOneRange(operation: Operation): void {
  const { symbol, anchor, start_anchor, end_anchor } = operation.fields;
  if ([symbol, anchor, start_anchor ?? end_anchor].filter((one) => one !== undefined).length < 2) return;
  const field = whereIs(operation, symbol === undefined ? "anchor" : "symbol");
  throw new ToolError("invalid-edit-variant", `${field} stands beside anchors of a range.`, {
    hint: "Give one or the other.",
  });
}

export function typedTextOf({ fields }: Operation): string | undefined {
  return fields.new_text ?? fields.new_body;
}

export function parseAnchor(given: string, locator: Locator, { lenient, rows }: Policy): Reference | undefined {
  const [, line, hash] = (lenient ? SLOPPY_ANCHOR : EXACT_ANCHOR).exec(given) ?? [];
  if (line && hash) return { line: Number(line), hash: hash.toLowerCase(), label: `${line}:${hash.toLowerCase()}` };
  if (!lenient) return undefined;
  if (rows === "numbered") {
    const [, number, words = ""] = NUMBERED_ANCHOR.exec(given) ?? [];
    const start = words.trimEnd();
    if (!number) return undefined;
    // A bar with nothing after it is the anchor of a blank line.
    if (!start && !given.includes("|")) return { line: Number(number), label: number };
    return {
      line: Number(number),
      start,
      label: `${number}|${escapeLine(start.slice(0, LABEL_CHARS).toWellFormed())}`,
    };
  }
  const [, half, words = ""] = HALF_ANCHOR.exec(given) ?? [];
  const [only, other] = half ? locator.withHash(half, words.trimEnd()) : [];
  return only && !other ? { ...only, label: `${only.line}:${only.hash}` } : undefined;
}

/** The line that a field names. Of the anchors that name none, `"0"` and `"end"`, it takes those in `edges`. */
export function referenceOf<Edge extends "0" | "end">(
  operation: Operation,
  field: AnchorField,
  locator: Locator,
  policy: Policy,
  ...edges: Edge[]
): Reference | Edge {
  const given = operation.fields[field];
  const known = operation.references[field];
  if (known) return known;
  if (given === undefined) throw missing(operation, field);
  const edge = edges.find((one) =>
    policy.lenient ? given.trim().toLowerCase() === one : given === one && one === "0",
  );
  if (edge) return edge;
  const reference = parseAnchor(given, locator, policy);
  if (reference) {
    operation.references[field] = reference;
    return reference;
  }
  const form =
    policy.rows === "hashed"
      ? 'exactly the LINE:HASH that stands before "|" in one row'
      : 'a row\'s number and first word, as in "12|return"';
  const others = edges
    .filter((one) => policy.lenient || one === "0")
    .map((one) => (one === "0" ? ', or "0" for the top' : ', or "end"'));
  const shown = policy.lenient ? `: ${escapeLine(quote(given))}` : "";
  throw new ToolError("invalid-anchor", `${whereIs(operation, field)} is not an anchor${shown}.`, {
    hint: `Give ${form}${others.join("")}.`,
  });
}

export function parseOperations(items: EditItem[], { lenient }: Policy): Operation[] {
  if (items.length > MAX_OPERATIONS) {
    throw new ToolError("invalid-argument", `A call takes at most ${MAX_OPERATIONS} operations, not ${items.length}.`, {
      hint: "Split them over several calls.",
    });
  }
  return items.map((given, at) => {
    const entries = Object.entries(given);
    const [[kind, fields] = []] = entries;
    if (entries.length !== 1)
      throw shapeError(
        `EditItem ${at + 1} must hold exactly one operation, but has ${entries.length > 0 ? quote(Object.keys(given)) : "none"}.`,
        lenient,
      );
    const own: Operation["fields"] =
      typeof fields === "object" ? fields : typeof fields === "string" ? { to: fields } : {};
    // The schema has let only its own names through.
    return { kind: own.copy ? "copy_lines" : (kind as Kind), item: at + 1, fields: own, references: {} };
  });
}

export function shapeError(cause: string, lenient: boolean): ToolError {
  const others = lenient
    ? ", replace, replace_symbol, move_lines, copy_lines, indent_lines, move_file, delete_file, undo"
    : "";
  return new ToolError("invalid-edit-variant", cause, {
    hint: `Write [{"set_line":{"anchor":…,"new_text":…}}]. The operations are set_line, replace_lines, insert_after${others}.`,
  });
}
