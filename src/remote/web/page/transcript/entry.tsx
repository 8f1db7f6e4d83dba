import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import { useErrorBoundary, useMemo } from "preact/hooks";
import type { Item } from "../../../client/view.ts";
import { RUN_CUT_OFF, typedText, wordsOf } from "../../../client/wording.ts";
import { plainText } from "../../../plain-text.ts";
import type { LiveTool } from "../../../protocol/frames.ts";
import { Icon } from "../parts.tsx";
import { Fold, Pictures } from "./fold.tsx";
import { Markdown } from "./markdown.tsx";
import { Shell, ToolCall } from "./tool-call.tsx";

/** What has become of an answer's tool calls. */
export interface Calls {
  cwd: string;
  results: ToolResultMessage[];
  /** Set while more results may come. */
  running: LiveTool[] | undefined;
}

interface EntryProps {
  item: Item;
  calls: Calls;
  streaming: boolean;
  /** It does not go on from a tool result. */
  opensTurn: boolean;
}

function Notice({ level, title, text }: { level: string; title?: string; text: string }) {
  return (
    <div class={`notice ${level} ${level === "info" ? "minor" : "wash"}`}>
      {level !== "info" && <Icon name="alert" />}
      <p>
        {title && <b>{title}</b>}
        {plainText(text)}
      </p>
    </div>
  );
}

/** Providers answer in JSON. Its sentence is what a person needs, and the rest stays within reach. */
function ProviderFailure({ text }: { text: string }) {
  const sentence = /"message"\s*:\s*"([^"\\]+)"/.exec(text)?.[1];
  return (
    <>
      <Notice level="error" title="The model's provider failed" text={sentence ?? text} />
      {sentence && <Fold kind="aside" head="Its whole answer" body={() => plainText(text)} />}
    </>
  );
}

function Aside({ title, text, hint }: { title: string; text: string; hint?: string }) {
  const head = (
    <>
      <span class="fold-name">{title}</span>
      <span class="fold-hint fill clip">{hint}</span>
    </>
  );
  return <Fold kind="aside" head={head} body={() => <Markdown text={text} />} />;
}

function Answer({
  item,
  calls: { cwd, results, running },
  streaming,
  opensTurn,
}: EntryProps & { item: AssistantMessage }) {
  const { content, stopReason, errorMessage } = item;
  const blocks = content.map((block, index) => {
    if (block.type === "text") return block.text.trim() && <Markdown key={index} text={block.text} />;
    if (block.type === "thinking") {
      const text = block.thinking.trim();
      const isLive = streaming && index === content.length - 1;
      const hint = (isLive ? text.slice(text.lastIndexOf("\n") + 1) : text.split("\n", 1)[0])?.replaceAll("**", "");
      return text && <Aside key={index} title="Thinking" {...{ text, hint }} />;
    }
    const result = results.find(({ toolCallId }) => toolCallId === block.id);
    const live = running?.find(({ toolCallId }) => toolCallId === block.id);
    return <ToolCall key={index} call={block} {...{ cwd, result, live }} isOpen={running !== undefined} />;
  });
  return (
    <div class="answer stack">
      {opensTurn && <h2 class="unseen">Assistant</h2>}
      {blocks}
      {!streaming && stopReason === "error" && <ProviderFailure text={errorMessage ?? "It gave no reason."} />}
      {!streaming && stopReason === "aborted" && <Notice level="info" text="Stopped." />}
      {!streaming && stopReason === "length" && <Notice level="warning" text={RUN_CUT_OFF} />}
    </div>
  );
}

/** What the user said. */
export function Bubble({ text, content, isSending }: { text: string; content: unknown; isSending?: boolean }) {
  return (
    <div class={isSending ? "prompt sending" : "prompt"}>
      <h2 class="unseen">You</h2>
      <Pictures content={content} />
      {text && <p>{text}</p>}
      {isSending && <small>Sending…</small>}
    </div>
  );
}

function draw(props: EntryProps) {
  const { item } = props;
  switch (item.role) {
    case "user": {
      const text = typedText(
        typeof item.content === "string" ? item.content : item.content.filter(({ type }) => type === "text"),
      );
      return <Bubble text={text} content={item.content} />;
    }
    case "assistant":
      return <Answer {...props} item={item} />;
    case "bashExecution":
      return <Shell shell={item} />;
    case "custom":
      if (!item.display) return null;
      // Our own say what they are.
      return (
        <Notice
          level="info"
          title={/^hashline-/.test(item.customType) ? undefined : item.customType}
          text={wordsOf(item.content)}
        />
      );
    case "compactionSummary":
      return (
        <Aside title="Compacted" hint={`from ${item.tokensBefore.toLocaleString("en")} tokens`} text={item.summary} />
      );
    case "branchSummary":
      return <Aside title="Summary of another branch" text={item.summary} />;
    case "notice":
      return <Notice level={item.level} text={item.text} />;
    default:
      return null;
  }
}

/** Drawn again only when it changes, however long the history. */
function Drawn(props: EntryProps) {
  const { item, calls, streaming } = props;
  return useMemo(() => draw(props), [item, streaming, calls.results.length, calls.running]);
}

/** One item of the transcript. Extensions store what they like, and one odd message must not blank the page. */
export function HistoryItem(props: EntryProps) {
  const [error] = useErrorBoundary();
  return error ? <Notice level="warning" text={`A message cannot be shown (${error}).`} /> : <Drawn {...props} />;
}
