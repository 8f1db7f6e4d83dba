// The one line that stands for a call and its result.
import { plural } from "../base/plural.ts";
import { escapeLine } from "../text/escape.ts";
import { countLines } from "../text/count-lines.ts";
import { type Call, textIn } from "./history.ts";

const MAX_SUBJECT_CHARS = 100;
/** A result as short as this says more than its size would, as a user's answer to a question does. */
const MAX_QUOTED_CHARS = 100;
/** These say what a call is about with no need of their names. */
const SUBJECTS = ["command", "pattern", "query", "url", "path"];

/** What the call named. Text that it wrote is left out whole, since models copy a shortened text into files. */
function subjectOf(given: Call["arguments"]): string {
  const named = SUBJECTS.flatMap((key) => (typeof given[key] === "string" ? [given[key]] : []));
  const others = Object.entries(given).flatMap(([key, value]) => {
    const isBrief =
      typeof value === "string" ? /^\S{1,60}$/.test(value) || named.length === 0 : typeof value !== "object";
    return isBrief && value && !SUBJECTS.includes(key) && key !== "content" ? [`${key}=${value}`] : [];
  });
  const subject = [...named, ...others].join(" ");
  const start = subject.slice(0, 2 * MAX_SUBJECT_CHARS).replace(/\s+/g, " ");
  const isCut = start.length > MAX_SUBJECT_CHARS || subject.length > 2 * MAX_SUBJECT_CHARS;
  return isCut ? `${start.slice(0, MAX_SUBJECT_CHARS)}…` : start;
}

function outcomeOf({ result, isError, outcome }: Call): string {
  if (!result) return "no result";
  if (outcome) return outcome;
  const text = textIn(result).trim();
  const pictures = result.filter(({ type }) => type === "image").length;
  const exit = isError && /\bexited with code (\d+)$/.exec(text.slice(-40))?.[1];
  const isQuoted = text.length <= MAX_QUOTED_CHARS && !exit;
  return [
    isError && (exit ? `exit ${exit}` : "failed"),
    isQuoted ? JSON.stringify(text) : plural(countLines(text), "line"),
    pictures > 0 && plural(pictures, "picture"),
  ]
    .filter(Boolean)
    .join(", ");
}

export const callLine = (call: Call) =>
  escapeLine(`${`${call.tool} ${subjectOf(call.arguments)}`.trim()} → ${outcomeOf(call)}`).toWellFormed();
