import { escapeLine } from "../text/escape.ts";
import type { Warning } from "./values.ts";

const MAX_NAMED = 3;

export function joinLines(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

export function formatWarnings(warnings: Warning[]): string[] {
  return warnings.map(({ message }) => `Warning: ${message}`);
}

/** What a search could not cover, the first few by name. */
export function searchWarnings(problems: string[]): Warning[] {
  const rest = problems.length - MAX_NAMED;
  const messages = [...problems.slice(0, MAX_NAMED), ...(rest > 0 ? [`and ${rest} more such problems`] : [])];
  return messages.map((message) => ({ code: "incomplete-search", message: escapeLine(message) }));
}
