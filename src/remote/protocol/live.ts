// Server and client fold frames into `Live` with this one reducer, so a snapshot equals having watched.
import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { RpcResponse } from "@earendil-works/pi-coding-agent";
import type { DecorationFrame, DialogFrame, Live, LiveTool, PiEvent, ServerFrame, UiRequestFrame } from "./frames.ts";

const SHELL_TAIL = 16 * 1024;

type Block = AssistantMessage["content"][number];
type Delta = Extract<PiEvent, { type: "message_update" }>["assistantMessageEvent"];
export type StreamingToolCall = ToolCall & { partialJson?: string };

export function idleLive(): Live {
  return { running: false, tools: [], shells: [], queue: { steering: [], followUp: [] }, dialogs: [], decorations: [] };
}

export function isDialog(request: UiRequestFrame): request is DialogFrame {
  return ["select", "confirm", "input", "editor"].includes(request.method);
}

function nextBlock(block: Block | undefined, delta: Delta): Block | undefined {
  switch (delta.type) {
    case "text_start":
      return { type: "text", text: "" };
    case "text_delta":
      return { type: "text", text: (block?.type === "text" ? block.text : "") + delta.delta };
    case "text_end":
      return { type: "text", text: delta.content };
    case "thinking_start":
      return { type: "thinking", thinking: "" };
    case "thinking_delta":
      return { type: "thinking", thinking: (block?.type === "thinking" ? block.thinking : "") + delta.delta };
    case "thinking_end":
      return { type: "thinking", thinking: delta.content };
    case "toolcall_start":
      return { type: "toolCall", id: delta.id, name: delta.toolName, arguments: {} };
    case "toolcall_delta": {
      if (block?.type !== "toolCall") return block;
      const call: StreamingToolCall = { ...block };
      call.partialJson = (call.partialJson ?? "") + delta.delta;
      return call;
    }
    case "toolcall_end":
      return delta.toolCall;
    default:
      return block;
  }
}

function withDelta(live: Live, delta: Delta): Live {
  if (live.message?.role !== "assistant" || !("contentIndex" in delta)) return live;
  const content = [...live.message.content];
  // A provider may skip an index, and a hole would cross the wire as null.
  while (content.length <= delta.contentIndex) content.push({ type: "text", text: "" });
  const block = nextBlock(content[delta.contentIndex], delta);
  if (block) content[delta.contentIndex] = block;
  return { ...live, message: { ...live.message, content } };
}

function withTool(live: Live, id: string, change: Partial<LiveTool>): Live {
  return { ...live, tools: live.tools.map((tool) => (tool.toolCallId === id ? { ...tool, ...change } : tool)) };
}

function withoutTool(live: Live, id: string): Live {
  return { ...live, tools: live.tools.filter((tool) => tool.toolCallId !== id) };
}

function tailOf(output: string, delta: string): string {
  return (delta.length < SHELL_TAIL ? output + delta : delta).slice(-SHELL_TAIL);
}

function withEvent(live: Live, event: PiEvent): Live {
  switch (event.type) {
    case "agent_start":
      return { ...live, running: true, retry: undefined };
    case "agent_settled":
      return { ...live, running: false, message: undefined, tools: [], retry: undefined };
    case "message_start":
      // An extension's message can start and end while the assistant's is still in flight.
      if (event.message.role === "custom" && live.message) return live;
      // Providers fill one array in place, so the start can already hold text that the deltas will repeat.
      return {
        ...live,
        message: event.message.role === "assistant" ? { ...event.message, content: [] } : event.message,
      };
    case "message_update":
      return withDelta(live, event.assistantMessageEvent);
    case "message_end": {
      const ended = live.message?.role === event.message.role ? { ...live, message: undefined } : live;
      return event.message.role === "toolResult" ? withoutTool(ended, event.message.toolCallId) : ended;
    }
    case "tool_execution_start": {
      const { toolCallId, toolName, args, parentToolCallId } = event;
      return { ...live, tools: [...live.tools, { toolCallId, toolName, args, parentToolCallId }] };
    }
    case "tool_execution_update":
      return withTool(live, event.toolCallId, { result: event.partialResult });
    case "tool_execution_end":
      // A nested call gets no result message.
      if (event.parentToolCallId) return withoutTool(live, event.toolCallId);
      return withTool(live, event.toolCallId, { result: event.result, isError: event.isError });
    case "bash_execution_update":
      return {
        ...live,
        shells: live.shells.map((shell) =>
          shell.id === event.id ? { ...shell, output: tailOf(shell.output, event.delta) } : shell,
        ),
      };
    case "queue_update":
      return { ...live, queue: { steering: event.steering, followUp: event.followUp } };
    case "compaction_start":
      return { ...live, compaction: event };
    case "compaction_end":
      return { ...live, compaction: undefined };
    case "auto_retry_start":
    case "summarization_retry_scheduled":
      return { ...live, retry: event };
    case "auto_retry_end":
    case "summarization_retry_attempt_start":
    case "summarization_retry_finished":
      return { ...live, retry: undefined };
    default:
      return live;
  }
}

function slotOf(request: DecorationFrame): [slot: string, content: unknown] {
  if (request.method === "setStatus") return [`status ${request.statusKey}`, request.statusText];
  if (request.method === "setWidget") return [`widget ${request.widgetKey}`, request.widgetLines];
  return ["title", request.title];
}

function withRequest(live: Live, request: UiRequestFrame): Live {
  if (isDialog(request)) {
    return live.dialogs.some(({ id }) => id === request.id) ? live : { ...live, dialogs: [...live.dialogs, request] };
  }
  if (request.method !== "setStatus" && request.method !== "setWidget" && request.method !== "setTitle") return live;
  const [slot, content] = slotOf(request);
  const others = live.decorations.filter((decoration) => slotOf(decoration)[0] !== slot);
  return { ...live, decorations: content === undefined ? others : [...others, request] };
}

/** Pi accepts a prompt some time before `agent_start`, and the session must not look idle in between. */
export function startsRun(response: RpcResponse): boolean {
  return response.success && response.command === "prompt" && response.data?.disposition === "started";
}

export function advanceLive(live: Live, frame: ServerFrame): Live {
  switch (frame.type) {
    case "event":
      if (frame.payload.type !== "response") return withEvent(live, frame.payload);
      return startsRun(frame.payload) ? { ...live, running: true } : live;
    case "extension_ui_request":
      return withRequest(live, frame);
    case "state":
      return { ...live, jobs: frame.jobs, terminal: frame.terminal };
    case "dialog_closed":
      return { ...live, dialogs: live.dialogs.filter(({ id }) => id !== frame.id) };
    case "shell_start": {
      const { id, command, excludeFromContext } = frame;
      return { ...live, shells: [...live.shells, { id, command, excludeFromContext, output: "" }] };
    }
    case "shell_end": {
      const ended = live.shells.find(({ id }) => id === frame.id);
      return { ...live, shells: live.shells.filter((shell) => shell !== ended) };
    }
    default:
      return live;
  }
}
