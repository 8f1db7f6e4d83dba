// A terminal's Pi as one of the server's: it sends what Pi's RPC mode would, and follows the prompts that it is sent.
// It keeps what is going on also while there is no server, so that one can join in the middle of an answer.
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type {
  AgentSession,
  AgentSessionEvent,
  ExtensionAPI,
  ExtensionContext,
  ExtensionUIContext,
  RpcResponse,
} from "@earendil-works/pi-coding-agent";
import { LRUCache } from "lru-cache";
import { recordIn } from "../../../base/guards.ts";
import { JOBS_CHANNEL, type RunningJob } from "../../../base/jobs.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { readLines } from "../../../remote/lines.ts";
import { plainText } from "../../../remote/plain-text.ts";
import type { Command, Fate, Live, PiEvent } from "../../../remote/protocol/frames.ts";
import { LIMITS } from "../../../remote/protocol/limits.ts";
import { advanceLive, idleLive } from "../../../remote/protocol/live.ts";
import type { ToTerminal } from "../../../remote/relay.ts";
import { type Signal, STATUS_SIGNAL } from "../../../remote/server/pi/hooks.ts";
import { trackPrompts } from "../../../remote/server/session/prompts.ts";
import { agentSessionOf } from "./agent-session.ts";
import { createAnswers } from "./answers.ts";
import { keepDialling } from "./dial.ts";
import { relayDialogs } from "./dialogs.ts";

const REMEMBERED_PROMPTS = 1000;
const STATUS_KEY = "hashline-remote";
const KEY_MS = 1000;
const SHELL_MS = 200;
const FAREWELL_MS = 500;

/** A delta without the whole message so far, as Pi's JSON stream has it. */
function onTheWire(event: AgentSessionEvent): PiEvent {
  if (event.type !== "message_update" || event.message.role !== "assistant") return event as PiEvent;
  const { assistantMessageEvent: delta, message } = event;
  const call = delta.type === "toolcall_start" ? delta.partial.content[delta.contentIndex] : undefined;
  const named = call?.type === "toolCall" && { id: call.id, toolName: call.name };
  const assistantMessageEvent = { ...delta, ...named, partial: undefined };
  return { type: "message_update", usage: message.usage, assistantMessageEvent } as PiEvent;
}

/** `ui` is the terminal's own, which no client sees. */
export function startRelay(pi: ExtensionAPI, context: ExtensionContext, ui: ExtensionUIContext) {
  const session = agentSessionOf(context) as AgentSession;
  const { cwd } = context;
  const place = () => ({ id: session.sessionId, cwd, file: session.sessionFile ?? "" });
  const fates = new LRUCache<string, Fate>({ max: REMEMBERED_PROMPTS });
  /** For each extension's command that is running: what answers it. */
  const running = new Set<() => void>();
  let socket: Socket | undefined;
  let joinedAs = "";
  let live: Live = { ...idleLive(), terminal: {} };
  let label: string | undefined;
  let isClearing = false;
  let typedAt = 0;

  const prompts = trackPrompts({ live: () => live, announce });
  const answer = createAnswers(pi, session, (line) => ui.notify(plainText(line), "info"));
  const takeAnswer = relayDialogs(context.ui, {
    show(request) {
      live = advanceLive(live, { ...request, seq: 0 });
      write(request);
    },
    close(dialog, gotText) {
      live = advanceLive(live, { type: "dialog_closed", id: dialog });
      if (gotText) fates.set(dialog, "taken");
      tell({ type: "closed", dialog });
    },
    setQuestion: (question) => amend({ terminal: { question } }),
  });

  /** Nothing that goes wrong here may reach the person at the terminal. A server that is dropped starts afresh. */
  function write(record: object, to = socket): void {
    // It has gone on in a fork, of which that session's clients get nothing.
    if (session.sessionId !== joinedAs) to?.destroy();
    try {
      if (to?.writable) to.write(`${JSON.stringify(record)}\n`);
      if (to && to.writableLength > LIMITS.recordBytes) to.destroy();
    } catch {
      // An extension's value that is not JSON.
    }
  }

  function tell(signal: Signal): void {
    write({
      type: "extension_ui_request",
      method: "setStatus",
      statusKey: STATUS_SIGNAL,
      statusText: JSON.stringify(signal),
    });
  }

  function amend(fields: Partial<Live>): void {
    live = { ...live, ...fields };
    tell({ type: "live", live: fields });
  }

  function announce(promptId: string, fate: Fate): void {
    fates.set(promptId, fate);
    tell({ type: "fate", promptId, fate });
  }

  function onEvent(event: PiEvent): void {
    // Pi stores this very object next, so that the file alone says whether the prompt arrived.
    if (event.type === "message_end" && event.message.role === "user" && label)
      Object.assign(event.message, { promptId: label });
    live = advanceLive(live, { type: "event", seq: 0, payload: event });
    write(event);
    const isBeingSent = session.state.streamingMessage?.role === "user";
    if (event.type === "queue_update" && !isClearing && !isBeingSent) prompts.onDequeued(event);
    prompts.onEvent(event, (promptId) => {
      label = promptId;
    });
    // Pi would keep them for some later run.
    if (event.type === "agent_settled" && prompts.ownsQueue()) clearQueue();
  }

  /** What no client takes was typed here, and goes back to the editor. */
  function clearQueue(own?: string[]) {
    isClearing = true;
    const cleared = session.clearQueue();
    isClearing = false;
    const others = prompts.onCleared(cleared, own);
    if (own) return { ...cleared, others };
    if (others.length > 0)
      ui.setEditorText([...others.map(({ text }) => text), ui.getEditorText()].filter(Boolean).join("\n\n"));
    return cleared;
  }

  /** The response goes to the server that asked. A later one learns of the outcome by the prompt's fate. */
  function obey(command: Command, from: Socket): void {
    let isAnswered = false;
    const respond = (fields: object) => {
      if (isAnswered) return;
      isAnswered = true;
      const response = { type: "response", id: command.id, command: command.type, ...fields } as RpcResponse;
      live = advanceLive(live, { type: "event", seq: 0, payload: response });
      write(response, from);
      prompts.onResponse(command, response);
    };
    const succeed = (data: unknown) => respond({ success: true, data });
    const fail = (error: unknown) => respond({ success: false, error: messageOf(error) });
    if (command.promptId !== undefined) fates.set(command.promptId, "held");
    prompts.onCommand(command);
    if (command.type === "prompt") {
      const { message, images, streamingBehavior } = command;
      const preflightResult = (disposition: string) => succeed({ disposition });
      const handled = () => preflightResult("handled");
      if (message.startsWith("/")) running.add(handled);
      const sent = session.prompt(message, { images, streamingBehavior, source: "rpc", preflightResult });
      void sent.catch(fail).finally(() => running.delete(handled));
      return;
    }
    try {
      const data = command.type === "clear_queue" ? clearQueue(command.own) : answer(command);
      // At once where it can be, so that it stands exactly between the events before and after it.
      if (data instanceof Promise) data.then(succeed, fail);
      else succeed(data);
    } catch (error) {
      fail(error);
    }
  }

  function showAttached(names: string[]): void {
    const text = plainText([...new Set(names)].join(", ")).replace(/\s+/g, " ");
    ui.setStatus(STATUS_KEY, names.length > 0 ? `Attached: ${text}` : undefined);
  }

  async function serve(joined: Socket): Promise<void> {
    [socket, joinedAs] = [joined, session.sessionId];
    const { dialogs, decorations, ...rest } = live;
    tell({ type: "opened", place: place() });
    for (const [promptId, fate] of fates) tell({ type: "fate", promptId, fate });
    if (Date.now() - typedAt < LIMITS.deskMs) tell({ type: "typed" });
    for (const request of [...decorations, ...dialogs]) write(request);
    // Last, since the server takes it to mean that it now knows all.
    tell({ type: "live", live: rest });
    readLines(joined, (line) => {
      const record = recordIn(line) as ToTerminal | undefined;
      if (!record || socket !== joined) return;
      if (record.type === "attached") showAttached(record.names);
      else if (record.type === "extension_ui_response") takeAnswer(record);
      else obey(record, joined);
    });
    await new Promise((closed) => joined.once("close", closed));
    if (socket) showAttached([]);
    socket = undefined;
  }

  /** No event tells that a `!command` has ended. During a run it is stored when the run is over. */
  async function afterShell(): Promise<void> {
    do await sleep(SHELL_MS, undefined, { ref: false });
    while (session.isBashRunning || session.isStreaming);
    tell({ type: "branched" });
  }

  const stops = [
    session.subscribe((event) => onEvent(onTheWire(event))),
    session.extensionRunner.onError(({ extensionPath, event, error }) =>
      write({ type: "extension_error", extensionPath, event, error }),
    ),
    ui.onTerminalInput(() => {
      if (Date.now() - typedAt < KEY_MS) return;
      typedAt = Date.now();
      tell({ type: "typed" });
    }),
  ];
  pi.events.on(JOBS_CHANNEL, (jobs) => amend({ jobs: jobs as RunningJob[] }));
  pi.on("model_select", () => tell({ type: "changed" }));
  pi.on("session_tree", () => tell({ type: "branched" }));
  pi.on("user_bash", () => void afterShell());

  const dialler = keepDialling(place, serve);
  void dialler.connect();

  return {
    connect: dialler.connect,

    async close(): Promise<void> {
      dialler.close();
      for (const stop of stops) stop();
      // It may be one of them that has ended the session.
      for (const handled of running) handled();
      prompts.onLeft();
      const last = socket;
      socket = undefined;
      if (last) await Promise.race([new Promise<void>((sent) => last.end(sent)), sleep(FAREWELL_MS)]);
    },
  };
}
