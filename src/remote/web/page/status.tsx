// The lines around the composer.
import { useEffect, useRef, useState } from "preact/hooks";
import { JOBS_STATUS, stopJobCommand } from "../../../base/jobs.ts";
import { escapeLine } from "../../../text/escape.ts";
import type { Input } from "../../client/input.ts";
import type { View } from "../../client/view.ts";
import { describeWriter, statusParts, wordsOf } from "../../client/wording.ts";
import { plainText } from "../../plain-text.ts";
import type { Live } from "../../protocol/frames.ts";
import { Button, Icon, Spinner } from "./parts.tsx";

const ANNOUNCED_CHARACTERS = 600;
const MARKDOWN_SIGNS = /[*`|]|^#+|-{2,}/gm;

export function Status({ view, input }: { view: View; input: Input }) {
  const { model, thinkingLevel } = view.sessionState;
  const { context, cost } = statusParts(view);
  const disabled = !view.control.writing;
  const used = view.stats?.contextUsage?.percent ?? 0;
  return (
    <div class="status beside fixed">
      <Button look="chip clip minor" disabled={disabled} onClick={() => input.command("model")}>
        <span class="unseen">Model: </span>
        {model?.name ?? "No model"}
      </Button>
      {model?.reasoning && (
        <Button look="chip minor fixed" disabled={disabled} onClick={() => input.command("thinking")}>
          <span class="unseen">Thinking: </span>
          {thinkingLevel}
        </Button>
      )}
      <Button look="chip minor fixed usage beside" onClick={() => input.command("session")}>
        <span class="ring" style={{ "--used": `${used}%` }} />
        <span class="unseen">Context and cost: </span>
        {[context, cost].filter(Boolean).join(" · ")}
      </Button>
    </div>
  );
}

export function Queue({ live: { queue }, onEdit }: { live: Live; onEdit: (() => void) | undefined }) {
  const rows = [...queue.steering.map((text) => ["Steering", text]), ...queue.followUp.map((text) => ["Queued", text])];
  if (rows.length === 0) return null;
  return (
    <div class="queue beside fixed minor">
      <ul class="fill" aria-label="Messages that wait">
        {rows.map(([kind, text], index) => (
          <li key={index} class="clip">
            <b>{kind}</b> {text}
          </li>
        ))}
      </ul>
      {onEdit && (
        <Button look="quiet" onClick={onEdit}>
          Take back
        </Button>
      )}
    </div>
  );
}

/** The commands that run in the background. */
export function JobList({ view, input }: { view: View; input: Input }) {
  const { jobs = [] } = view.live;
  if (jobs.length === 0) return null;
  return (
    <ul class="jobs fixed minor" aria-label="Background jobs" tabIndex={0}>
      {jobs.map(({ id, command }) => (
        <li key={id} class="beside">
          <Spinner /> <b class="fixed">Job {id}</b>
          <code class="fill clip" title={escapeLine(command)}>
            {escapeLine(command)}
          </code>
          {view.control.writing && (
            <Button look="quiet fixed" aria-label={`Stop job ${id}`} onClick={() => input.send(stopJobCommand(id))}>
              Stop
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function Watching({ view, onTakeOver }: { view: View; onTakeOver(): void }) {
  return (
    <div class="watching beside box fixed minor">
      <Icon name="eye" />
      <p class="fill" role="status">
        {view.access === "view" ? "Watching by a read-only link" : describeWriter(view)}
      </p>
      {view.access === "full" && (
        <Button look="button primary" onClick={onTakeOver}>
          Take over
        </Button>
      )}
    </div>
  );
}

/** What extensions show beside the editor. Their statuses go below it. */
export function Decorations({ live, placement }: { live: Live; placement: "aboveEditor" | "belowEditor" }) {
  const lines = live.decorations.flatMap((decoration) => {
    if (decoration.method === "setStatus" && decoration.statusKey === JOBS_STATUS && live.jobs?.length) return [];
    if (decoration.method === "setStatus") return placement === "belowEditor" ? (decoration.statusText ?? []) : [];
    if (decoration.method !== "setWidget") return [];
    return (decoration.widgetPlacement ?? "aboveEditor") === placement ? (decoration.widgetLines ?? []) : [];
  });
  return lines.length > 0 ? (
    <pre class="decorations fixed minor" tabIndex={0}>
      {plainText(lines.join("\n"))}
    </pre>
  ) : null;
}

function newsOf(view: View, before: View): string | undefined {
  const last = view.items.at(-1);
  if (last?.role === "notice" && last !== before.items.at(-1)) return last.text;
  if (view.live.running) return before.live.running ? undefined : "Working";
  // A short run can start and end between two drawings.
  const isNewAnswer = last?.role === "assistant" && last !== before.items.at(-1) && view.epoch === before.epoch;
  if (!before.live.running && !isNewAnswer) return undefined;
  if (last?.role !== "assistant") return "Done.";
  return last.errorMessage ?? `Done. ${wordsOf(last.content).replace(MARKDOWN_SIGNS, "")}`;
}

/** Tells a screen reader of each answer once it is whole. Word by word, it would be noise. */
export function Announcer({ view }: { view: View }) {
  const before = useRef(view);
  const [news, setNews] = useState("");
  useEffect(() => {
    const text = newsOf(view, before.current);
    before.current = view;
    if (text) setNews(text.length > ANNOUNCED_CHARACTERS ? `${text.slice(0, ANNOUNCED_CHARACTERS)}…` : text);
  }, [view]);
  return (
    <p class="unseen" aria-live="polite">
      {news}
    </p>
  );
}
