// `/hashline jobs` and `/hashline stop`, for the person.
import { quote } from "../../../base/quote.ts";
import { escapeText } from "../../../text/escape.ts";
import type { SessionState } from "../session/state.ts";
import { jobsOfSession, type ListedJob } from "./jobs.ts";

function rowOf({ id, command, startedAt }: ListedJob): string {
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  return `  ${id}  ${command}  (${seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`})`;
}

async function answer(words: string, running: ListedJob[]): Promise<string[]> {
  if (running.length === 0) return ["No job is running."];
  const list = ["Running jobs", ...running.map(rowOf), "Stop one with /hashline stop NUMBER, or /hashline stop all."];
  const [verb, ...named] = words.split(/[\s,]+/);
  if (verb === "jobs" || (named.length === 0 && running.length > 1)) return list;
  const unknown = named.find((word) => word !== "all" && !running.some(({ id }) => `${id}` === word));
  if (unknown !== undefined) return [`No job ${quote(unknown)} is running, so none was stopped.`, ...list];
  const chosen = running.filter(({ id }) => named.length === 0 || named.includes("all") || named.includes(`${id}`));
  await Promise.all(chosen.map(({ job }) => job.stop("by the user")));
  return chosen.map(({ id, command }) => `Stopped job ${id}: ${command}`);
}

export async function runJobsCommand(words: string, state: SessionState): Promise<string> {
  return escapeText((await answer(words, jobsOfSession.get(state)?.running ?? [])).join("\n"));
}
