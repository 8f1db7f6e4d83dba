import { isRecord } from "../../../base/guards.ts";
import { escapeText } from "../../../text/escape.ts";
import { stripTerminalCodes } from "../../../text/terminal.ts";

const MAX_DEPTH = 64;

function clean(value: unknown, depth: number): unknown {
  if (typeof value === "string") return escapeText(stripTerminalCodes(value).replace(/\r\n?/g, "\n"));
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((element) => clean(element, depth + 1));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [clean(key, 0), clean(field, depth + 1)]));
}

/** A copy in which no string can drive the terminal. All that comes from the server passes here to be drawn. */
export function displayable<T>(value: T): T {
  return clean(value, 0) as T;
}

export const oneLine = (text: string) => displayable(text).replace(/\s+/g, " ");
