// The words that the full screen, line mode and the page all show.
import { isRecord } from "../../base/guards.ts";
import { plural } from "../../base/plural.ts";
import { plainText } from "../plain-text.ts";
import type { Live, SessionSummary } from "../protocol/frames.ts";
import type { View } from "./view.ts";

const ARGUMENT_CHARACTERS = 200;
const CONNECTION = { connected: "Connected", reconnecting: "Reconnecting…", restarting: "Pi is restarting…" };

const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n.*?\n<\/skill>(?:\n\n(.+))?$/s;
const AGES = { d: 86_400_000, h: 3_600_000, min: 60_000 };

export const IN_TERMINAL = "in a terminal";
export const NO_RESULT = "Interrupted before it gave a result.";
export const RUN_CUT_OFF = "The answer was cut off at the model's limit.";

type Content = string | readonly { type: string; text?: string }[];

/** The text of a message, with a mark for each image. */
export function wordsOf(content: Content): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "image" ? "[image]" : (block.text ?? []))).join("\n");
}

/** What the user typed, where Pi has expanded a skill into the message. */
export function typedText(content: Content): string {
  const text = wordsOf(content);
  const [, skill, rest = ""] = SKILL.exec(text) ?? [];
  return skill ? `/skill:${skill} ${rest.trim()}` : text;
}

function shortValue(value: unknown): string {
  if (Array.isArray(value)) return value.some(isRecord) ? `(${value.length})` : value.join(",");
  if (isRecord(value)) return "(…)";
  const [line = "", ...more] = String(value).split("\n");
  return more.length > 0 || line.length > ARGUMENT_CHARACTERS ? `${line.slice(0, ARGUMENT_CHARACTERS)}…` : line;
}

/** Such as `grep TODO src limit=5`. */
export function callInWords(name: string, args: Record<string, unknown>): string {
  const words = Object.entries(args).map(([key, value]) =>
    ["command", "pattern", "path"].includes(key) ? shortValue(value) : `${key}=${shortValue(value)}`,
  );
  return [name, ...words].join(" ");
}

export function describeRetry({ attempt, maxAttempts, delayMs, errorMessage }: NonNullable<Live["retry"]>): string {
  return `Retrying (${attempt}/${maxAttempts}) in ${Math.ceil(delayMs / 1000)} s: ${errorMessage}`;
}

export function describeActivity({ retry, compaction, running, tools, terminal }: Live): string | undefined {
  if (terminal?.question !== undefined) return `Waiting at the terminal: ${plainText(terminal.question)}`;
  if (retry) return describeRetry(retry);
  if (compaction) return "Compacting the context…";
  const nested = tools.findLast((tool) => tool.parentToolCallId);
  if (nested) return `Running ${callInWords(nested.toolName, isRecord(nested.args) ? nested.args : {})}`;
  return running ? "Working…" : undefined;
}

export const dollars = (cost: number) => `$${cost.toFixed(cost < 1 ? 3 : 2)}`;

export function describeAge(time: number): string {
  const age = Date.now() - time;
  const [unit, size] = Object.entries(AGES).find(([, ms]) => age >= ms) ?? [];
  return size ? `${Math.floor(age / size)} ${unit} ago` : "just now";
}

export const titleOf = ({ name, preview, forked }: Pick<SessionSummary, "name" | "preview" | "forked">) =>
  (forked ? "Fork: " : "") + (name || preview || "New session");

export const describeWriter = ({ control }: View) => `${control.writer ?? "Nobody"} is writing`;

/** The rows of /session. */
export function describeSession(view: View): [label: string, value: string][] {
  const { sessionState, stats, cwd } = view;
  const { model, context, cost } = statusParts(view);
  const count = (tokens = 0) => tokens.toLocaleString("en");
  const { input, output, cacheRead, cacheWrite } = stats?.tokens ?? {};
  const rows = {
    Name: sessionState.sessionName,
    Folder: cwd,
    Id: sessionState.sessionId,
    File: sessionState.sessionFile,
    Model: model,
    Messages: stats && `${plural(stats.userMessages, "prompt")}, ${plural(stats.toolCalls, "tool call")}`,
    Tokens:
      stats && `${count(input)} in, ${count(output)} out; cache ${count(cacheRead)} read, ${count(cacheWrite)} written`,
    Context: context,
    Cost: cost,
  };
  return Object.entries(rows).flatMap(([label, value]) => (value ? [[label, value]] : []));
}

export function statusParts(view: View) {
  const { connection, sessionState, stats, cwd, access, control } = view;
  const role = access === "view" ? " (read-only)" : control.writing ? "" : ` (${describeWriter(view)})`;
  const isInTerminal = connection === "connected" && view.live.terminal;
  const { model, thinkingLevel, sessionName } = sessionState;
  const usage = stats?.contextUsage;
  const size = usage && new Intl.NumberFormat("en", { notation: "compact" }).format(usage.contextWindow);
  return {
    connection: CONNECTION[connection] + (isInTerminal ? ` to a Pi ${IN_TERMINAL}` : "") + role,
    model: (model?.name ?? "no model") + (model?.reasoning ? ` (${thinkingLevel})` : ""),
    folder: sessionName ? `${cwd} (${sessionName})` : cwd,
    context: usage ? `${usage.percent?.toFixed(1) ?? "?"}% of ${size}` : "",
    cost: dollars(stats?.cost ?? 0),
  };
}
