// The jobs of one session: who is told of them, and when they end.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { JOBS_CHANNEL, JOBS_STATUS, type RunningJob } from "../../../base/jobs.ts";
import { isEnding, type Job, type JobStatus } from "../../../shell/jobs/job.ts";
import { escapeLine } from "../../../text/escape.ts";
import type { SessionState } from "../session/state.ts";
import { warn } from "../warn.ts";
import { ANSWER_AGAIN, lastCallFor, nameOfJob, newsOf } from "./wording.ts";

export interface ListedJob extends RunningJob {
  job: Job;
  /** As `tool_call` hooks left it. */
  commandAsRun: string;
  /** The status that the model knows. */
  told: JobStatus;
  hadLastCall?: true;
}

const MAX_RUNNING = 16;
/** Between two messages of the user's. A server that crashes each time that the model restarts it must not run up a bill. */
const MAX_WAKES = 3;
const MAX_COMMAND_CHARS = { kept: 200, inStatus: 32 };
const RETRY_MS = 500;

function shorten(command: string, most: number): string {
  const line = command.trim().replace(/\s+/g, " ");
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}

/** Set from a session's first command on. */
export const jobsOfSession = new WeakMap<SessionState, Jobs>();

export class Jobs {
  readonly #listed: ListedJob[] = [];
  readonly #pi: ExtensionAPI;
  readonly #context: ExtensionContext;
  /** The last run came to its own end, on this branch. */
  #mayWake = false;
  #wakes = 0;
  #isClosing = false;
  #retry: NodeJS.Timeout | undefined;

  constructor(pi: ExtensionAPI, context: ExtensionContext, isLastOfReply: (callId: string) => boolean) {
    [this.#pi, this.#context] = [pi, context];
    const holdStill = () => {
      this.#mayWake = false;
    };
    pi.on("agent_start", holdStill);
    pi.on("session_tree", holdStill);
    pi.on("agent_settled", ({ aborted }) => void (aborted && holdStill()));
    pi.on("message_start", ({ message }) => {
      if (message.role === "user") this.#wakes = 0;
    });
    // Another request follows anyway, and no call is left that could say the same.
    pi.on("message_end", ({ message }) => {
      if (message.role === "toolResult" && isLastOfReply(message.toolCallId)) this.#send(this.#takeNews(), false);
    });
    // Pi skips this for a run that was stopped.
    pi.on("agent_before_settle", ({ outcome }) => {
      this.#mayWake = outcome === "completed";
      if (context.hasUI) this.#tellNews();
      else this.#makeLastCall();
    });
    pi.on("session_shutdown", () => this.#close());
  }

  get running(): ListedJob[] {
    return this.#listed.filter(({ job }) => !isEnding(job.status));
  }

  get(id: number): ListedJob {
    const listed = this.#listed[id - 1];
    if (listed) return listed;
    throw new Error(`There is no job ${id}. ${this.#nameRunning()} Jobs do not outlast a restart or a reload of Pi.`);
  }

  checkRoom(): void {
    if (this.running.length < MAX_RUNNING) return;
    throw new Error(`Not run: at most ${MAX_RUNNING} jobs run at once. Stop one first. ${this.#nameRunning()}`);
  }

  add(job: Job, told: JobStatus, commandAsWritten: string, commandAsRun: string): ListedJob {
    const command = shorten(commandAsWritten, MAX_COMMAND_CHARS.kept);
    const listed = { id: this.#listed.length + 1, command, startedAt: job.startedAt, job, commandAsRun, told };
    this.#listed.push(listed);
    job.unref();
    job.on("status", () => this.#onChange());
    this.#show();
    return listed;
  }

  #nameRunning(): string {
    return this.running.length > 0 ? `Running: ${this.running.map(nameOfJob).join(", ")}.` : "None is running.";
  }

  #show(): void {
    const jobs = this.running.map(({ id, command, startedAt }): RunningJob => ({ id, command, startedAt }));
    const named = jobs.map(({ id, command }) => `job ${id}: ${shorten(command, MAX_COMMAND_CHARS.inStatus)}`);
    const text = `${jobs.length > 2 ? `${jobs.length} jobs` : named.join(", ")} (/hashline stop)`;
    this.#context.ui.setStatus(JOBS_STATUS, jobs.length > 0 ? escapeLine(text) : undefined);
    this.#pi.events.emit(JOBS_CHANNEL, jobs);
  }

  #onChange(): void {
    this.#whileOpen(() => {
      // The news goes first, so that nobody sees the session idle between the job and the run that it starts.
      this.#tellWhenIdle();
      this.#show();
    });
  }

  #tellWhenIdle(): void {
    clearTimeout(this.#retry);
    // With nobody there, an idle Pi is about to print its last message, which must be the model's.
    if (this.#isClosing || !this.#context.hasUI || this.#news.length === 0) return;
    if (this.#context.isIdle()) this.#tellNews();
    else this.#retry = setTimeout(() => this.#whileOpen(() => this.#tellWhenIdle()), RETRY_MS).unref();
  }

  /** A program that embeds Pi can drop a session without a word. Pi then throws at any use of it. */
  #whileOpen(act: () => void): void {
    try {
      act();
    } catch {
      for (const { job } of this.running) void job.stop();
    }
  }

  get #news(): ListedJob[] {
    return this.#listed.filter(({ job, told }) => job.status !== told);
  }

  #takeNews(): string[] {
    const news = this.#news;
    for (const listed of news) listed.told = listed.job.status;
    return news.map(newsOf);
  }

  get #canWake(): boolean {
    return this.#mayWake && this.#wakes < MAX_WAKES;
  }

  #tellNews(): void {
    const wakes = this.#canWake && this.#news.some(({ job }) => job.status.state !== "stopped");
    this.#send(this.#takeNews(), wakes);
  }

  /** Print mode exits when the run ends, and the model may have ended it in order to wait. */
  #makeLastCall(): void {
    if (!this.#canWake) return;
    const running = this.running.filter(({ job, hadLastCall }) => job.status.state === "running" && !hadLastCall);
    for (const listed of running) listed.hadLastCall = true;
    const lines = [...this.#takeNews(), ...(running.length > 0 ? [lastCallFor(running)] : [])];
    if (lines.length > 0) this.#send([...lines, ANSWER_AGAIN], true);
  }

  #send(lines: string[], triggerTurn: boolean): void {
    if (lines.length === 0) return;
    if (triggerTurn) this.#wakes++;
    this.#pi.sendMessage({ customType: "hashline-job", content: lines.join("\n"), display: true }, { triggerTurn });
  }

  async #close(): Promise<void> {
    this.#isClosing = true;
    const { running } = this;
    await Promise.all(running.map(({ job }) => job.stop("as the session closed")));
    for (const { job } of this.#listed) job.backlog.clear();
    // After a resume, the model would take them for running.
    this.#send(this.#takeNews(), false);
    warn(this.#context, running.map(newsOf));
  }
}
