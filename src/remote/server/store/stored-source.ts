// A session with no Pi answers from its file, so that looking at it starts nothing and changes nothing.
import type { RpcCommand, RpcResponse, RpcSessionState, SessionEntry } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../base/tool-error.ts";
import { branchOf, historyOf } from "../../protocol/entries.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import type { PiSource } from "../pi/source.ts";
import { addEntry, type Digest, emptyDigest, readEntries } from "./session-file.ts";

function stateOf(place: SessionPlace, { model, thinkingLevel = "off", name, messageCount }: Digest): RpcSessionState {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  // Only a Pi knows more of a model than its id.
  const unknown = { api: "", baseUrl: "", cost, contextWindow: 0, maxTokens: 0, reasoning: thinkingLevel !== "off" };
  return {
    ...{ sessionId: place.id, sessionFile: place.file, sessionName: name, thinkingLevel, messageCount },
    model: model && { ...unknown, ...model, name: model.id, input: ["text", "image"] },
    ...{ isStreaming: false, isCompacting: false, pendingMessageCount: 0, autoCompactionEnabled: true },
    ...{ steeringMode: "one-at-a-time", followUpMode: "one-at-a-time" },
  };
}

function statsOf({ id, file }: SessionPlace, entries: SessionEntry[], { cost }: Digest) {
  const messages = entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const answers = messages.filter((message) => message.role === "assistant");
  const sum = (kind: "input" | "output" | "cacheRead" | "cacheWrite" | "totalTokens") =>
    answers.reduce((total, { usage }) => total + (usage?.[kind] ?? 0), 0);
  const count = (role: string) => messages.filter((message) => message.role === role).length;
  const cached = { cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite") };
  return {
    ...{ sessionId: id, sessionFile: file, cost, totalMessages: messages.length, userMessages: count("user") },
    ...{ assistantMessages: answers.length, toolCalls: count("toolResult"), toolResults: count("toolResult") },
    tokens: { input: sum("input"), output: sum("output"), ...cached, total: sum("totalTokens") },
  };
}

function dataOf({ type }: RpcCommand, place: SessionPlace, entries: SessionEntry[]): object {
  const leafId = entries.at(-1)?.id ?? null;
  if (type === "get_entries") return { entries, leafId };
  if (type === "get_messages") return { messages: historyOf(branchOf(entries, leafId)) };
  const digest = emptyDigest();
  for (const entry of entries) addEntry(digest, entry);
  if (type === "get_state") return stateOf(place, digest);
  if (type === "get_session_stats") return statsOf(place, entries, digest);
  throw new Error(`This session is stored, and only a Pi can answer ${type}. A writer's command starts one.`);
}

export function storedSource(place: () => SessionPlace | undefined): PiSource {
  /** Shared by the commands that come together, which are thus answered in order. */
  let reading: Promise<SessionEntry[]> | undefined;
  return {
    request(command, onResponse) {
      const where = place() ?? { id: "", cwd: "" };
      const head = { type: "response", command: command.type };
      reading ??= readEntries(where.file).finally(() => {
        reading = undefined;
      });
      reading
        .then((entries) => ({ ...head, success: true, data: dataOf(command, where, entries) }))
        .catch((error) => ({ ...head, success: false, error: messageOf(error) }))
        .then((response) => onResponse(response as RpcResponse));
      return "";
    },
  };
}
