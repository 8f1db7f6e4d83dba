// Calls and results come unchecked, and another package's tool may bear one of our names. This file also runs in the browser.
import { isRecord } from "../base/guards.ts";
import { escapeText } from "../text/escape.ts";
import { stripTerminalCodes } from "../text/terminal.ts";

export type Fields = Record<string, unknown>;

const MAX_OUTPUT_CHARS = 256 * 1024;

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");

export function contentText(content: unknown): string {
  const blocks = Array.isArray(content) ? content.map(fieldsOf) : [];
  return blocks.flatMap(({ type, text }) => (type === "text" ? [stringOf(text)] : [])).join("\n");
}

/** Of a line that redraws itself, as a progress bar does, only the last state is kept. */
export function printable(output: string): string {
  const tail = output.length > MAX_OUTPUT_CHARS ? `…${output.slice(-MAX_OUTPUT_CHARS)}` : output;
  const lines = stripTerminalCodes(tail).split("\n");
  return escapeText(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}
