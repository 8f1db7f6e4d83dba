import { looksLikeError } from "./error-lines.ts";

/** No progress bar is wider: a longer stretch is data that a progress bar interrupted. */
const MAX_PROGRESS_WIDTH = 240;

function lastState(line: string): string {
  const states = line.split("\r").filter((state) => state.trim() !== "");
  const last = states.pop() ?? "";
  const isMessage = (state: string) => looksLikeError(state) && !/\d%|\d\/\d/.test(state);
  const kept = [...new Set(states)].filter((state) => state.trimEnd().length > MAX_PROGRESS_WIDTH || isMessage(state));
  return [...new Set([...kept, last])].join("\n");
}

/** Reduces each line that was redrawn with carriage returns to its last state. CRLF endings stay. */
export function resolveRedraws(text: string): string {
  if (!/\r(?!\n)/.test(text)) return text;
  return text
    .split("\n")
    .map((line) => (line.slice(0, -1).includes("\r") ? lastState(line) : line))
    .join("\n");
}
