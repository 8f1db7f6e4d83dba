// What the model is told of jobs. None of it holds a job's output, which must pass the hooks on `bash`.
import type { RunningJob } from "../../../base/jobs.ts";
import { quote } from "../../../base/quote.ts";
import type { AwaitedLine } from "../../../shell/jobs/awaited-line.ts";
import { isEnding, type Job, type JobStatus } from "../../../shell/jobs/job.ts";
import { formatSize } from "../../../text/disk.ts";
import { escapeLine } from "../../../text/escape.ts";

export interface JobOutcome {
  /** Undefined if the command never became a job. */
  id: number | undefined;
  status: JobStatus;
  /** The call started the command. */
  isNew: boolean;
  isBackground: boolean;
  seconds: number;
  line: AwaitedLine | undefined;
  hasUnfinishedLine: boolean;
}

function wordsFor(status: JobStatus): string {
  switch (status.state) {
    case "running":
      return "is running";
    case "lingering":
      return `is still running, though its shell exited with code ${status.code}`;
    case "exited":
      return `exited with code ${status.code}`;
    case "timed out":
      return `timed out after ${status.seconds} s`;
    case "stopped":
      return `was stopped${status.cause ? ` ${status.cause}` : ""}`;
    case "overflowed":
      return `was stopped, as there was no room for its output: ${status.cause}`;
    default:
      return "was stopped";
  }
}

/** The line below a result's output. Empty for an ordinary command, and where Pi's own last line says it all. */
export function noteOn(outcome: JobOutcome, wakes: boolean): string {
  const { id, status, isNew, isBackground, seconds, line } = outcome;
  if (status.state === "exited" && (status.code !== 0 || (isNew && !isBackground))) return "";
  const starts = isNew && !isEnding(status);
  return [
    starts && !isBackground && status.state === "running" && `Not done after ${seconds} s.`,
    `${id ? `Job ${id}` : "It"} ${wordsFor(status)}.`,
    line?.outcome === "too slow" && `${quote(line.source)} takes too long to match: use a simpler regex.`,
    line && line.outcome !== "too slow" && `${line.outcome ? "A" : "No"} new line matched ${quote(line.source)}.`,
    outcome.hasUnfinishedLine && "Its last line is unfinished, and comes when it is whole.",
    starts && `{job: ${id}} gives its new output. Add until, or timeout: SECONDS, to wait; neither kills it.`,
    starts && (wakes ? "You are told when it ends." : "It is stopped when you finish, so wait for it if it matters."),
  ]
    .filter(Boolean)
    .join(" ");
}

type Named = Pick<RunningJob, "id" | "command">;

export const nameOfJob = ({ id, command }: Named) => `${id} (${escapeLine(quote(command))})`;

export function newsOf(listed: Named & { job: Job }): string {
  const { status, backlog } = listed.job;
  const unread =
    backlog.bytes > 0 ? ` bash {job: ${listed.id}} gives its ${formatSize(backlog.bytes)} of new output.` : "";
  return `Job ${nameOfJob(listed)} ${wordsFor(status)}.${unread}`;
}

export const lastCallFor = (running: Named[]) =>
  `Still running, and stopped if you finish now: job ${running.map(nameOfJob).join(", job ")}. If you need one to end, wait with bash {job, timeout}.`;

/** Print mode prints nothing else. */
export const ANSWER_AGAIN = "Then give your whole answer again: only your last message is shown.";
