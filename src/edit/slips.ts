import { isRecord } from "../base/guards.ts";

function parseIfJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function withoutNulls(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

function repairItem(given: unknown): unknown {
  const parsed = parseIfJson(given);
  if (!isRecord(parsed)) return given;
  const item = withoutNulls(parsed);
  const { op, type, ...rest } = item;
  const kind = op ?? type;
  if (typeof kind === "string" && !(kind in rest)) return { [kind]: rest };
  const oldText = item.oldText ?? item.old_text;
  if (oldText === undefined || Object.values(item).some(isRecord)) return item;
  return {
    replace: withoutNulls({
      old_text: oldText,
      new_text: item.newText ?? item.new_text ?? null,
      all: item.all ?? null,
    }),
  };
}

/** Puts `edit` arguments whose meaning is plain into the declared shape. Anything else is left for the parser. */
export function repairEditArguments(input: unknown): unknown {
  if (!isRecord(input)) return input;
  const { oldText, newText, old_text, new_text, ...rest } = input;
  const edits = parseIfJson(input.edits);
  const items = Array.isArray(edits) ? [...edits] : isRecord(edits) ? [edits] : [];
  if (typeof edits === "string") return input;
  if ((oldText ?? old_text) != null)
    items.push({ oldText: oldText ?? old_text, newText: newText ?? new_text, all: input.all });
  return { ...rest, edits: items.map(repairItem) };
}
