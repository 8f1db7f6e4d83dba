// How a session names its checkpoints. Sessions store these entries: add fields, never change them.
import { isRecord } from "../base/guards.ts";

export const CHECKPOINT_ENTRY = "hashline-checkpoint";

/** A stretch of time in which the agent worked, or a restore did. It is stored when it starts and when it ends. */
export interface PromptRun {
  id: string;
  /** When it started. */
  at: number;
  before: string;
  /** Absent while it lasts, and for good if Pi was killed. */
  after?: string;
  /** `return` followed a move in the session's tree. */
  restore?: "undo" | "redo" | "return";
  /** The runs that it took back. */
  undoes?: string[];
}

/** What we read of a session's entry. */
export interface StoredEntry {
  id: string;
  type: string;
  customType?: string;
  data?: unknown;
  message?: { role: string; content?: unknown };
}

export interface RecordedPrompt {
  /** From 1. */
  number: number;
  entryId: string;
  text: string;
  /** The files as they were when it was sent. */
  checkpoint?: string;
  /** There are several if something, such as the end of a job, woke the agent again. */
  runs: PromptRun[];
  undone: boolean;
}

export function runIn({ type, customType, data }: StoredEntry): PromptRun | undefined {
  if (type !== "custom" || customType !== CHECKPOINT_ENTRY || !isRecord(data)) return undefined;
  return typeof data.id === "string" && typeof data.before === "string" ? (data as unknown as PromptRun) : undefined;
}

/** Oldest first. A run's end is looked for in `all`, since a branch may leave the session just before it. */
export function runsOf(branch: StoredEntry[], all = branch): PromptRun[] {
  const byId = (entries: StoredEntry[]) =>
    new Map(entries.flatMap((entry) => runIn(entry) ?? []).map((run) => [run.id, run]));
  const latest = byId(all);
  return [...byId(branch).values()].map((run) => latest.get(run.id) ?? run);
}

/** The ids of the runs that are taken back. A restore that was cut short has taken back nothing yet. */
export function undoneAmong(runs: PromptRun[]): Set<string> {
  const undone = new Set<string>();
  for (const { id, after, undoes = [] } of runs.toReversed())
    if (after && !undone.has(id)) for (const earlier of undoes) undone.add(earlier);
  return undone;
}

function promptTextOf(content: unknown): string {
  if (!Array.isArray(content)) return String(content ?? "");
  return content.map((block) => (block?.type === "text" ? block.text : "")).join("");
}

export function promptsOf(branch: StoredEntry[], all = branch): RecordedPrompt[] {
  const runs = runsOf(branch, all);
  const [unplaced, undone] = [new Map(runs.map((run) => [run.id, run])), undoneAmong(runs)];
  const prompts: RecordedPrompt[] = [];
  for (const entry of branch) {
    if (entry.type === "message" && entry.message?.role === "user") {
      const text = promptTextOf(entry.message.content);
      prompts.push({ number: prompts.length + 1, entryId: entry.id, text, runs: [], undone: false });
    }
    const [prompt, run] = [prompts.at(-1), unplaced.get(runIn(entry)?.id ?? "")];
    if (!prompt || !run || run.restore) continue;
    unplaced.delete(run.id);
    prompt.checkpoint ??= run.before;
    prompt.runs.push(run);
    prompt.undone = prompt.runs.every(({ id }) => undone.has(id));
  }
  return prompts;
}
