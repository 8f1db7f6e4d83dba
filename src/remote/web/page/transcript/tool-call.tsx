import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { ComponentChild } from "preact";
import { countDiff, wasStopped } from "../../../../base/pi-text.ts";
import { isFileName } from "../../../../render/diff-lines.ts";
import { contentText, fieldsOf, stringOf } from "../../../../render/fields.ts";
import { blocksOf } from "../../../../render/stored-blocks.ts";
import { escapeText } from "../../../../text/escape.ts";
import { NO_RESULT } from "../../../client/wording.ts";
import type { LiveShell, LiveTool } from "../../../protocol/frames.ts";
import type { StreamingToolCall } from "../../../protocol/live.ts";
import { Counts, Icon, Spinner } from "../parts.tsx";
import { argumentsOf, outcomeInWords, subjectOf } from "./call-line.ts";
import { Fold, Pictures } from "./fold.tsx";
import { failureOf } from "./refusal.ts";
import { Blocks, Diff, Output } from "./rows.tsx";

const SHELLS = ["bash", "nu"];
const FILE_TOOLS = ["read", "edit", "write"];
/** Their line says all that their arguments do, or their result shows it. */
const SELF_EXPLAINING = [...SHELLS, ...FILE_TOOLS, "ls", "grep", "find", "ast_search"];

function Head({ name, subject, children }: { name: string; subject: string; children: ComponentChild }) {
  return (
    <>
      <span class="fold-name">{name}</span>
      <code class="fold-subject fill clip">{escapeText(subject)}</code>
      <span class="fold-outcome beside fixed minor">{children}</span>
    </>
  );
}

const Running = () => (
  <>
    <Spinner />
    <span class="unseen">running</span>
  </>
);

interface ToolCallProps {
  call: StreamingToolCall;
  cwd: string;
  result: ToolResultMessage | undefined;
  live: LiveTool | undefined;
  /** A result may still come. */
  isOpen: boolean;
}

export function ToolCall({ call, cwd, result: stored, live, isOpen }: ToolCallProps) {
  const { name } = call;
  const args = argumentsOf(call);
  const result = fieldsOf(stored ?? live?.result);
  const isError = stored?.isError ?? live?.isError;
  const isRunning = isError === undefined && isOpen;
  const details = fieldsOf(result.details);
  const value = fieldsOf(details.ptcValue);
  const text = contentText(result.content);
  const diffLines = isError ? [] : stringOf(details.diff).split("\n");
  const { added, removed } = countDiff(diffLines);
  const diff = added + removed > 0 ? diffLines : undefined;
  const stopped = isError && (fieldsOf(value.error).code === "aborted" || wasStopped(text));
  const { isRefusal: refused, words } = isError && !stopped ? failureOf(value) : { isRefusal: false };
  const path = FILE_TOOLS.includes(name) ? stringOf(args.path) : "";
  const blocks = SHELLS.includes(name) ? [] : blocksOf(result);
  const hasWarnings = blocks.some(({ kind }) => kind === "warning");

  function outcome(): ComponentChild {
    if (isError === undefined) return isOpen ? <Running /> : "interrupted";
    if (stopped) return "stopped";
    if (isError) return <b>{refused ? "Refused" : "Failed"}</b>;
    if (args.background === true && SHELLS.includes(name)) return "as a job";
    return diff ? <Counts added={added} removed={removed} /> : outcomeInWords(value, blocks) || <Icon name="check" />;
  }

  function body(): ComponentChild {
    if (isError === undefined && !isOpen) return <p class="nothing">{NO_RESULT}</p>;
    if (SHELLS.includes(name)) return (text || !isRunning) && <Output text={text} />;
    if (words) {
      return (
        <>
          <p class="reason">{words}</p>
          <Fold kind="told" head="What the model was told" body={() => <Blocks {...{ blocks, path }} />} />
        </>
      );
    }
    // The notes and the list tell of every file, also where the diff is cut short.
    const kinds = diff?.some(isFileName) ? ["warning", "note", "list"] : ["warning"];
    const beside = blocks.filter(({ kind }) => kinds.includes(kind));
    const isWritten = name === "write" && !isError;
    const written = {
      kind: "rows",
      firstLine: 1,
      lines: stringOf(args.content)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/),
    } as const;
    return (
      <>
        {!SELF_EXPLAINING.includes(name) && Object.keys(args).length > 0 && (
          <Blocks blocks={[{ kind: "note", lines: JSON.stringify(args, null, 2).split("\n") }]} />
        )}
        {diff ? <Diff lines={diff} path={path} /> : isWritten && <Blocks blocks={[written]} path={path} />}
        <Blocks blocks={diff || isWritten ? beside : blocks} path={path} />
        <Pictures content={result.content} />
      </>
    );
  }

  return (
    <Fold
      kind={`call box ${refused ? "refused" : isError && !stopped ? "failed" : ""}`}
      unfolded={Boolean(isError || diff || hasWarnings || (isRunning && text))}
      head={
        <Head name={name} subject={subjectOf(name, args, cwd)}>
          {outcome()}
        </Head>
      }
      body={body}
    />
  );
}

/** A command that a user ran with `!`. It has no `cancelled` while it runs. */
export function Shell({
  shell,
}: {
  shell: LiveShell & { exitCode?: number; cancelled?: boolean; fullOutputPath?: string };
}) {
  const { command, output, excludeFromContext, exitCode, cancelled, fullOutputPath } = shell;
  const isRunning = cancelled === undefined;
  const ending = cancelled ? "stopped" : exitCode ? <b>exit {exitCode}</b> : excludeFromContext && "not for the model";
  return (
    <Fold
      kind={exitCode && !cancelled ? "call box failed" : "call box"}
      unfolded
      head={
        <Head name="$" subject={command}>
          {isRunning ? <Running /> : ending}
        </Head>
      }
      body={() =>
        (output || !isRunning) && (
          <Output text={fullOutputPath ? `${output}\n[Full output: ${fullOutputPath}]` : output} />
        )
      }
    />
  );
}
