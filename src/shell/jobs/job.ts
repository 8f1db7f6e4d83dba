// A running shell, which can outlast the call that started it.
import type { ChildProcess } from "node:child_process";
import { EventEmitter } from "node:events";
import { Socket } from "node:net";
import { constants } from "node:os";
import { messageOf } from "../../base/tool-error.ts";
import type { AwaitedLine } from "./awaited-line.ts";
import { Backlog } from "./backlog.ts";
import { killTree, processGroupsOf, signalGroup } from "./process-tree.ts";

export type Ending =
  | { state: "exited"; code: number }
  | { state: "timed out"; seconds: number }
  | { state: "stopped"; cause?: string }
  | { state: "overflowed"; cause: string }
  | { state: "aborted" }
  | { state: "failed"; error: Error };

/** While it lingers, the shell has ended and something that it started has not. */
export type JobStatus = { state: "running" } | { state: "lingering"; code: number } | Ending;

export interface Wait {
  seconds: number;
  line?: AwaitedLine;
  signal?: AbortSignal;
}

/** After the shell has ended, this much silence ends the command, as in Pi. */
const QUIET_MS = 100;
/** So many such spans are granted to output that is still on its way, as from `tee >(sort)`. */
const SPANS_BEFORE_LINGERING = 3;
/** The awaited line is seldom the last: an address or a trace follows it, or "ready" was part of "already in use". */
const AFTER_LINE_MS = 500;
const CLEAN_UP_SECONDS = 2;
const MAX_TIMER_MS = 2 ** 31 - 1;

export const isEnding = (status: JobStatus): status is Ending =>
  status.state !== "running" && status.state !== "lingering";

/** Each leads its own process group, so nothing else would end it when Pi quits. */
const alive = new Set<ChildProcess>();
function killAll(): void {
  for (const child of alive) killTree(child);
}

export class Job extends EventEmitter<{ output: []; status: [] }> {
  readonly startedAt = Date.now();
  readonly backlog = new Backlog();
  status: JobStatus = { state: "running" };
  readonly #child: ChildProcess;
  readonly #timers: NodeJS.Timeout[] = [];
  #chunksSeen = 0;
  /** The ending, once we have begun to bring it about. */
  #fate: Ending | undefined;

  /** `isBackground`: what the shell leaves running is part of the job, even if it is silent. */
  constructor(child: ChildProcess, { timeout, isBackground }: { timeout?: number; isBackground: boolean }) {
    super();
    this.#child = child;
    if (alive.add(child).size === 1) process.on("exit", killAll);
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => this.#receive(chunk));
    child.on("error", (error) => this.#end({ state: "failed", error }));
    child.on("exit", (exitCode, signal) => {
      const code = exitCode ?? 128 + (signal ? constants.signals[signal] : 0);
      child.on("close", () => this.#end({ state: "exited", code }));
      this.#watchLeftovers(code, isBackground);
    });
    if (timeout)
      this.#timers.push(setTimeout(() => this.kill({ state: "timed out", seconds: timeout }), timeout * 1000));
  }

  /** Lets the process that started it end, which ends the job too. */
  unref(): void {
    this.#child.unref();
    for (const stream of this.#child.stdio) if (stream instanceof Socket) stream.unref();
    for (const timer of this.#timers) timer.unref();
  }

  /** Passes on new output until the wait is over, and gives the status as of the last of it. */
  async follow(pass: (chunk: Buffer) => void, { seconds, line, signal }: Wait): Promise<JobStatus> {
    let deadline = performance.now() + seconds * 1000;
    const { backlog, status: first } = this;
    const passAll = async () => {
      for await (const chunk of backlog.take()) {
        pass(chunk);
        line?.see(chunk);
      }
    };
    for (;;) {
      const [status, chunksSeen] = [this.status, this.#chunksSeen];
      const isOver =
        isEnding(status) || (status !== first && !line) || signal?.aborted || performance.now() >= deadline;
      await passAll();
      if (line && !line.outcome) {
        line.peek(backlog.unfinished.toString());
        if (line.outcome === "found") {
          backlog.finishLine();
          await passAll();
        }
      }
      if (isOver || line?.outcome === "too slow") return status;
      if (line?.outcome) deadline = Math.min(deadline, performance.now() + AFTER_LINE_MS);
      if (status === this.status && chunksSeen === this.#chunksSeen)
        await this.#next(["output", "status"], deadline, signal);
    }
  }

  /** Ends it at once, with its children. */
  async kill(ending: Ending): Promise<void> {
    if (isEnding(this.status)) return;
    this.#fate ??= ending;
    killTree(this.#child);
    // A daemon that has left the tree may hold the pipes for good.
    await this.#ended(0.5);
    this.#end(ending);
  }

  /** Gives it a moment to clean up first: `docker compose up` must stop its containers. */
  async stop(cause?: string): Promise<void> {
    if (isEnding(this.status)) return;
    this.#fate ??= { state: "stopped", cause };
    const groups = processGroupsOf(this.#child);
    if (groups.filter((group) => signalGroup(group, "SIGTERM")).length > 0) await this.#ended(CLEAN_UP_SECONDS);
    for (const group of groups) signalGroup(group, "SIGKILL");
    await this.kill(this.#fate);
  }

  #receive(chunk: Buffer): void {
    try {
      this.backlog.add(chunk);
    } catch (error) {
      void this.kill({ state: "overflowed", cause: messageOf(error) });
      this.#closePipes();
    }
    this.#chunksSeen++;
    this.emit("output");
  }

  #watchLeftovers(code: number, isBackground: boolean): void {
    let [spans, chunksSeen] = [0, this.#chunksSeen];
    const look = () => {
      if (this.#fate || isEnding(this.status)) return;
      const isQuiet = chunksSeen === this.#chunksSeen;
      chunksSeen = this.#chunksSeen;
      const { pid } = this.#child;
      const isKept = (isBackground || this.status.state === "lingering") && pid && signalGroup(pid, 0);
      if (isQuiet && !isKept) this.#end({ state: "exited", code });
      else if (++spans === SPANS_BEFORE_LINGERING) this.#change({ state: "lingering", code });
    };
    // Timers run before the pipes are read, so a busy moment would pass for silence.
    if (!isEnding(this.status)) this.#timers.push(setInterval(() => setImmediate(look), QUIET_MS).unref());
  }

  #end(ending: Ending): void {
    if (isEnding(this.status)) return;
    for (const timer of this.#timers) clearTimeout(timer);
    alive.delete(this.#child);
    if (alive.size === 0) process.off("exit", killAll);
    this.#closePipes();
    this.backlog.finishLine();
    this.#change(this.#fate ?? ending);
  }

  #closePipes(): void {
    for (const stream of this.#child.stdio) stream?.destroy();
  }

  #change(status: JobStatus): void {
    this.status = status;
    this.emit("status");
  }

  async #ended(seconds: number): Promise<void> {
    if (!isEnding(this.status)) await this.#next(["status"], performance.now() + seconds * 1000);
  }

  #next(events: ("output" | "status")[], deadline: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", finish);
        for (const event of events) this.off(event, finish);
        resolve();
      };
      const timer = setTimeout(
        finish,
        signal?.aborted ? 0 : Math.max(0, Math.min(deadline - performance.now(), MAX_TIMER_MS)),
      );
      signal?.addEventListener("abort", finish);
      for (const event of events) this.on(event, finish);
    });
  }
}
