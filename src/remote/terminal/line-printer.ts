import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { Item, View } from "../client/view.ts";
import { callInWords, describeRetry, RUN_CUT_OFF, wordsOf } from "../client/wording.ts";
import { plainText } from "../plain-text.ts";
import { RECAP } from "../protocol/entries.ts";

const RESULT_LINES = 10;

function indented(output: string, limit = Infinity): string {
  const lines = output.trimEnd().split("\n");
  const shown = lines.length > limit ? [...lines.slice(0, limit), `… ${lines.length - limit} more lines`] : lines;
  return shown.map((line) => `  ${line}`).join("\n");
}

function describeItem(item: Exclude<Item, AssistantMessage>): string | undefined {
  switch (item.role) {
    case "user":
      return `You: ${wordsOf(item.content)}`;
    case "toolResult":
      return indented((item.isError ? "Failed: " : "") + wordsOf(item.content), RESULT_LINES);
    case "bashExecution": {
      const ending = item.cancelled ? "\n(stopped)" : item.exitCode ? `\n(exit ${item.exitCode})` : "";
      return `$ ${item.command}\n${indented(item.output.trimEnd() + ending)}`;
    }
    case "custom":
      if (item.customType === RECAP) return `[${wordsOf(item.content)}]`;
      return item.display ? `[${item.customType}] ${wordsOf(item.content)}` : undefined;
    case "compactionSummary":
      return `[Compacted from ${item.tokensBefore} tokens]`;
    case "branchSummary":
      return `[Branch summary] ${item.summary}`;
    case "notice":
      return item.level === "error" ? `Error: ${item.text}` : item.text;
    default:
      return undefined;
  }
}

/** Whether two items, each from a history of its own, are the same message. */
function isSame(a: Item, b: Item): boolean {
  return a.role === b.role && JSON.stringify(a) === JSON.stringify(b);
}

/** Prints each part of a session once, as text that never needs redrawing. */
export function createLinePrinter(write: (text: string) => void) {
  let before: View | undefined;
  /** What is out already of the answer in flight. */
  let streamed = "";
  let midLine = false;
  /** Whose history is out. The state names the next session before its history comes. */
  let session = "";

  function line(text: string): void {
    write(`${midLine ? "\n" : ""}${plainText(text)}\n`);
    midLine = false;
  }

  function stream(text: string): void {
    if (text === streamed) return;
    const goesOn = streamed !== "" && text.startsWith(streamed);
    if (text)
      write(goesOn ? plainText(text.slice(streamed.length)) : `${midLine ? "\n" : ""}Assistant: ${plainText(text)}`);
    midLine ||= text !== "";
    streamed = text;
  }

  function printAnswer({ content, stopReason, errorMessage }: AssistantMessage): void {
    stream(wordsOf(content));
    if (midLine) write("\n");
    [streamed, midLine] = ["", false];
    for (const block of content) if (block.type === "toolCall") line(`> ${callInWords(block.name, block.arguments)}`);
    if (stopReason === "error") line(`Error: ${errorMessage}`);
    if (stopReason === "aborted") line("Stopped.");
    if (stopReason === "length") line(RUN_CUT_OFF);
  }

  function unprinted(view: View): readonly Item[] {
    if (view.epoch === before?.epoch) return view.items.slice(before.items.length);
    const left = session;
    session = view.sessionState.sessionId;
    if (!before) return view.items;
    if (session !== left) line("[Another session]");
    // A client stamps the other roles itself, so they would not match Pi's own.
    const last = before.items.findLast(({ role }) => role === "user" || role === "assistant" || role === "toolResult");
    const from = last ? view.items.findLastIndex((item) => isSame(item, last)) + 1 : 0;
    return view.items.slice(from).filter(({ role }) => role !== "notice");
  }

  return {
    line,

    print(view: View): void {
      for (const item of unprinted(view)) {
        const text = item.role === "assistant" ? printAnswer(item) : describeItem(item);
        if (text) line(text);
      }
      const { message, retry, compaction, queue } = view.live;
      if (message?.role === "assistant") stream(wordsOf(message.content));
      if (retry && retry !== before?.live.retry) line(describeRetry(retry));
      if (compaction && !before?.live.compaction) line("Compacting the context…");
      const known = before ? [...before.live.queue.steering, ...before.live.queue.followUp] : [];
      for (const text of [...queue.steering, ...queue.followUp]) if (!known.includes(text)) line(`Queued: ${text}`);
      before = view;
    },
  };
}
