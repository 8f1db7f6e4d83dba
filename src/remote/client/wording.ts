// The words that both the full screen and the line mode show.
import { isRecord } from "../../base/guards.ts";
import type { Live } from "../protocol/frames.ts";
import type { View } from "./view.ts";

const ARGUMENT_CHARACTERS = 200;
const CONNECTION = { connected: "Connected", reconnecting: "Reconnecting…", restarting: "Pi is restarting…" };

type Content = string | readonly { type: string; text?: string }[];

/** The text of a message, with a mark for each image. */
export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "image" ? "[image]" : (block.text ?? []))).join("\n");
}

function shortValue(value: unknown): string {
  if (Array.isArray(value)) return value.some(isRecord) ? `(${value.length})` : value.join(",");
  if (isRecord(value)) return "(…)";
  const [line = "", ...more] = String(value).split("\n");
  return more.length > 0 || line.length > ARGUMENT_CHARACTERS ? `${line.slice(0, ARGUMENT_CHARACTERS)}…` : line;
}

/** Such as `grep TODO src limit=5`. */
export function describeCall(name: string, args: Record<string, unknown>): string {
  const words = Object.entries(args).map(([key, value]) =>
    ["command", "pattern", "path"].includes(key) ? shortValue(value) : `${key}=${shortValue(value)}`,
  );
  return [name, ...words].join(" ");
}

export function describeRetry({ attempt, maxAttempts, delayMs, errorMessage }: NonNullable<Live["retry"]>): string {
  return `Retrying (${attempt}/${maxAttempts}) in ${Math.ceil(delayMs / 1000)} s: ${errorMessage}`;
}

export function describeActivity({ retry, compaction, running, tools }: Live): string | undefined {
  if (retry) return describeRetry(retry);
  if (compaction) return "Compacting the context…";
  const nested = tools.findLast((tool) => tool.parentToolCallId);
  if (nested) return `Running ${describeCall(nested.toolName, isRecord(nested.args) ? nested.args : {})}`;
  return running ? "Working…" : undefined;
}

export function statusParts({ connection, sessionState, stats, cwd }: View, readOnly: boolean) {
  const { model, thinkingLevel, sessionName } = sessionState;
  const usage = stats?.contextUsage;
  const size = usage && new Intl.NumberFormat("en", { notation: "compact" }).format(usage.contextWindow);
  return {
    connection: CONNECTION[connection] + (readOnly ? " (read-only)" : ""),
    model: (model?.name ?? "no model") + (model?.reasoning ? ` (${thinkingLevel})` : ""),
    folder: sessionName ? `${cwd} (${sessionName})` : cwd,
    context: usage ? `${usage.percent?.toFixed(1) ?? "?"}% of ${size}` : "",
    cost: `$${(stats?.cost ?? 0).toFixed(3)}`,
  };
}
