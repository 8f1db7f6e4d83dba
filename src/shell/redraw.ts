import { looksLikeError } from "./error-lines.ts";

/** No progress bar is wider: a longer stretch is data that a progress bar interrupted. */
const MAX_PROGRESS_WIDTH = 240;
/** A share, a count, a size, a clock, a bar, a spinner or trailing dots; or no words and no separators at all. */
const PROGRESS = /\d ?(?:%|[kKMG]i?B|\/ ?\d|:\d\d)|\.\.\.|[=#-]{3}|[…\u2500-\u259f\u2800-\u28ff]|^[^\p{L},;\t]*$/u;

const firstWord = (state = "") => /^\W*([a-z]{3,}) /i.exec(state)?.[1];

function lastState(line: string): string {
  const states = line.split("\r").filter((state) => state.trim() !== "");
  // A carriage return also ends the lines of old Mac files, so only what looks like progress is dropped.
  const isProgress = (state: string, index: number) => {
    if (state.trimEnd().length > MAX_PROGRESS_WIDTH || (looksLikeError(state) && !/\d%|\d\/\d/.test(state)))
      return false;
    const word = firstWord(state);
    return (
      PROGRESS.test(state.trimEnd()) ||
      (word !== undefined && [states[index - 1], states[index + 1]].some((other) => firstWord(other) === word))
    );
  };
  const kept = states.filter((state, index) => index === states.length - 1 || !isProgress(state, index));
  return kept.filter((state, index) => state !== kept[index + 1]).join("\n");
}

/** Reduces each line that was redrawn with carriage returns to its last state. CRLF endings stay. */
export function resolveRedraws(text: string): string {
  if (!/\r(?!\n)/.test(text)) return text;
  return text
    .split("\n")
    .map((line) => (line.slice(0, -1).includes("\r") ? lastState(line) : line))
    .join("\n");
}
