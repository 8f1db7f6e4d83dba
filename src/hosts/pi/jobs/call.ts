// One call of `bash`. Pi's own tool adds the prefix and the environment and makes the result; we supply the process.
import {
  type AgentToolResult,
  type AgentToolUpdateCallback,
  type BashOperations,
  createBashToolDefinition,
  type ExtensionAPI,
  type ExtensionToolContext,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { AwaitedLine } from "../../../shell/jobs/awaited-line.ts";
import { isEnding, Job, type JobStatus } from "../../../shell/jobs/job.ts";
import type { SessionState } from "../session/state.ts";
import { compactBashResult } from "../shell/bash-result.ts";
import { Jobs, jobsOfSession, type ListedJob } from "./jobs.ts";
import { spawnShell } from "./spawn.ts";
import { noteOn } from "./wording.ts";

/** As Pi has checked it, and as hooks have left it. */
interface Input {
  command?: string;
  timeout?: number;
  background?: boolean;
  job?: number;
  until?: string;
  stop?: boolean;
}

interface Call {
  id: string;
  input: Input;
  signal: AbortSignal | undefined;
  onUpdate: AgentToolUpdateCallback<unknown> | undefined;
  context: ExtensionToolContext;
  pi: ExtensionAPI;
  state: SessionState;
}

/** Long enough to show that a server's port is taken. */
const FIRST_OUTPUT_SECONDS = 1;
const MAX_TIMEOUT_SECONDS = 2_147_483;

function checkStart({ command = "", timeout }: Input, isBackground: boolean, jobs: Jobs): void {
  if (timeout !== undefined && !(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS))
    throw new Error(`Invalid timeout: it must be more than 0 and at most ${MAX_TIMEOUT_SECONDS} seconds.`);
  if (!isBackground) return;
  if (/(?<![\\&])&$/.test(command.trimEnd()))
    throw new Error("Not run: the job would lose hold of a command that ends in &. Leave that out, or add wait.");
  jobs.checkRoom();
}

/** How long the call lasts at most. */
function secondsFor({ job, background, until, timeout, stop }: Input, usual: number): number {
  if (job) return stop ? 0 : (timeout ?? (until ? usual : 0));
  if (until) return usual;
  if (background) return FIRST_OUTPUT_SECONDS;
  return timeout ? Number.POSITIVE_INFINITY : usual;
}

/** What Pi's tool expects of a process. It knows these two errors by their messages. */
function exitCodeOf(status: JobStatus): number {
  if (status.state === "aborted") throw new Error("aborted");
  if (status.state === "timed out") throw new Error(`timeout:${status.seconds}`);
  if (status.state === "failed") throw status.error;
  return "code" in status ? status.code : 0;
}

async function resultOf(call: Call): Promise<AgentToolResult<unknown>> {
  const { id, input, signal, onUpdate, context, pi, state } = call;
  const jobs =
    jobsOfSession.get(state) ?? new Jobs(pi, context, (callId) => callId === [...state.reply.callIds].at(-1));
  jobsOfSession.set(state, jobs);
  const isBackground = Boolean(input.background || input.until);
  let listed: ListedJob | undefined = input.job ? jobs.get(input.job) : undefined;
  // Gates have had their say. Hooks on the result, and our filters, must know whose output this is.
  if (listed) input.command = listed.commandAsRun;
  else checkStart(input, isBackground, jobs);
  const { command = "", timeout } = input;
  const line = input.until && !input.stop ? new AwaitedLine(input.until) : undefined;
  const seconds = secondsFor(input, state.config(context).settings.jobs.afterSeconds);
  const settings = SettingsManager.inMemory(pi.getSettings());
  let job = listed?.job;
  let status = { state: "running" } as JobStatus;

  const exec: BashOperations["exec"] = async (prefixed, cwd, { onData, env }) => {
    if (signal?.aborted) throw new Error("aborted");
    const followed = job ?? new Job(spawnShell(prefixed, cwd, env, settings.getShellPath()), { timeout, isBackground });
    job = followed;
    if (input.stop) await followed.stop();
    // Esc ends a command that the call has started. For an older job it ends only the wait.
    const abort = () => void (listed || followed.kill({ state: "aborted" }));
    // An unfinished line is not passed on, but the person's live view shows it.
    const redraw = () => followed.backlog.unfinished.length > 0 && onData(Buffer.alloc(0));
    signal?.addEventListener("abort", abort);
    followed.on("output", redraw);
    try {
      status = await followed.follow(onData, { seconds, line, signal: listed && signal });
    } finally {
      signal?.removeEventListener("abort", abort);
      followed.off("output", redraw);
    }
    if (listed) listed.told = status;
    else if (!isEnding(status)) {
      // A hook may have put a secret into the command.
      const { args } = state.calls.get(id) ?? {};
      listed = jobs.add(followed, status, isRecord(args) ? String(args.command) : command, command);
      if (status.state === "running" && !isBackground) state.reply.unfinished = listed.id;
    }
    return { exitCode: exitCodeOf(status) };
  };

  const update: typeof onUpdate = ({ content: [block], details }) =>
    onUpdate?.({
      content: block?.type === "text" ? [{ ...block, text: block.text + (job?.backlog.unfinished ?? "") }] : [],
      details,
    });
  const options = { commandPrefix: settings.getShellCommandPrefix(), operations: { exec } };
  const result = await createBashToolDefinition(context.cwd, options).execute(id, { command }, signal, update, context);

  const isNew = !input.job;
  const hasUnfinishedLine = Boolean(job?.backlog.unfinished.length);
  const note = noteOn({ id: listed?.id, status, isNew, isBackground, seconds, line, hasUnfinishedLine }, context.hasUI);
  return {
    ...result,
    content: note ? [...result.content, { type: "text", text: `[${note}]` }] : result.content,
    details: listed ? { ...result.details, job: { id: listed.id, state: status.state } } : result.details,
    isError: result.isError || status.state === "overflowed",
    // It would claim an exit code.
    structuredContent: "code" in status ? result.structuredContent : undefined,
  };
}

/**
 * Pi gives hooks only the end of a long output. Were the rest read back in our own hook, one that ran earlier could not
 * hide a secret in it. So that is done here, before them all.
 */
export async function runCall(call: Call): Promise<AgentToolResult<unknown>> {
  let lastDetails: unknown;
  const onUpdate: Call["onUpdate"] = (update) => {
    lastDetails = update.details;
    call.onUpdate?.(update);
  };
  const result = await resultOf({ ...call, onUpdate }).catch(
    (error): AgentToolResult<unknown> => ({
      content: [{ type: "text", text: messageOf(error) }],
      details: {},
      isError: true,
    }),
  );
  if (![result.details, lastDetails].some((details) => isRecord(details) && details.truncation)) return result;
  const patch = await compactBashResult({ ...result, input: call.input }, call.state.config().settings, lastDetails);
  return { ...result, ...patch };
}
