import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { createInput, LOCAL_COMMANDS } from "../../client/input.ts";
import type { LobbyClient } from "../../client/lobby.ts";
import type { Remote } from "../../client/remote.ts";
import { IN_TERMINAL, statusParts, titleOf } from "../../client/wording.ts";
import type { SessionList } from "../../protocol/frames.ts";
import { goTo, linkTo, type ReviewPlace } from "./address.ts";
import { type Attachment, useView } from "./attachment.ts";
import { Composer, KEYS } from "./composer.tsx";
import { useCount, useListener } from "./hooks.ts";
import { Blank, Button, folderName, IconButton, Option, Problem, Spinner } from "./parts.tsx";
import { Question } from "./question.tsx";
import { placeBefore, Review } from "./review/review.tsx";
import { SessionMenu } from "./session-menu.tsx";
import { ChoiceSheet, TableSheet } from "./sheets.tsx";
import { Announcer, Decorations, JobList, Queue, Status, Watching } from "./status.tsx";
import { Transcript } from "./transcript/transcript.tsx";

interface ConversationProps {
  attachment: Attachment;
  list: SessionList;
  lobby: LobbyClient;
  review: ReviewPlace | undefined;
  onRetry(): void;
  /** Missing if there is no list to go back to. */
  onLeave: (() => void) | undefined;
}

interface HeadProps extends Pick<ConversationProps, "list" | "onLeave"> {
  id: string | undefined;
  cwd?: string;
  children?: ComponentChildren;
}

function Head({ list, id, cwd, onLeave, children }: HeadProps) {
  const summary = list.sessions.find((session) => session.id === id);
  const othersWaiting = list.sessions.filter((session) => session.state === "waiting" && session.id !== id).length;
  const folder = cwd ?? summary?.cwd ?? "";
  const heading = useRef<HTMLHeadingElement>(null);
  // On a phone the list that had the focus is now hidden.
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <div class="bar beside">
      {onLeave && (
        <span class="back" data-waiting={othersWaiting || undefined}>
          <IconButton
            icon="back"
            label={othersWaiting ? `Sessions, ${othersWaiting} waiting` : "Sessions"}
            onClick={onLeave}
          />
        </span>
      )}
      <div class="bar-title">
        <h1 class="clip" ref={heading} tabIndex={-1}>
          {summary || id === undefined || cwd ? titleOf(summary ?? {}) : "Session"}
        </h1>
        <p class="clip minor" title={folder}>
          {folderName(folder)}
          {summary?.terminal && ` · ${IN_TERMINAL}`}
        </p>
      </div>
      {children}
    </div>
  );
}

const ACTIONS = [
  { command: "session", label: "Details", detail: "File, tokens and cost" },
  { command: "fork", label: "Fork", detail: "Start a session from an earlier prompt" },
  { command: "compact", label: "Compact", detail: "Summarise the context to make room" },
  { command: "handback", label: "Hand back", detail: "Watch, and let another client write" },
  { command: "help", label: "Help", detail: "Commands and keys" },
];

function Attached({ remote, list, lobby, review, onLeave }: ConversationProps & { remote: Remote }) {
  const view = useView(remote);
  const { sessionId } = view.sessionState;
  const [sheet, setSheet] = useState<ComponentChildren>();
  const [showsMenu, setShowsMenu] = useState(false);
  const [[sent, countSent], [, onEdit]] = [useCount(), useCount()];
  const input = useMemo(() => {
    const onClose = () => setSheet(undefined);
    return createInput(remote, {
      choose: (title, choices) =>
        new Promise<number | undefined>((onChosen) =>
          setSheet(<ChoiceSheet {...{ title, choices, onChosen }} />),
        ).finally(onClose),
      list: (title, rows) => setSheet(<TableSheet {...{ title, rows, onClose }} />),
      keys: () => KEYS,
    });
  }, [remote]);
  const { writing } = view.control;
  const place = view.access === "full" ? review : undefined;
  useLayoutEffect(() => {
    if (view.editorText && remote.view().control.writing) remote.prompts.restore({ ...view.editorText, images: [] });
  }, [view.editorText, remote]);
  useListener("keydown", ({ key, defaultPrevented, isComposing }: KeyboardEvent) => {
    const isFree = !defaultPrevented && !isComposing && !document.querySelector("dialog");
    if (key !== "Escape" || !isFree) return;
    if (place) goTo(sessionId, placeBefore(place));
    else if (remote.view().control.writing) input.interrupt();
  });
  const [dialog] = view.live.dialogs;
  const summary = list.sessions.find(({ id }) => id === sessionId);

  function onSent(): void {
    countSent();
    if (place) goTo(sessionId);
  }

  function run(command: string): void {
    setShowsMenu(false);
    void input.command(command);
  }

  return (
    <>
      <div class={`stage stack fill ${place ? "is-reviewing" : ""}`}>
        {place ? (
          <Review key={`review ${sessionId}`} {...{ remote, view, input, place }} />
        ) : (
          <Head {...{ list, onLeave }} id={sessionId} cwd={view.cwd}>
            {view.access === "full" && (
              <>
                <a class="quiet beside fixed" href={linkTo(sessionId, { view: "changes" })}>
                  Changes
                </a>
                <IconButton icon="more" label="Session actions" onClick={() => setShowsMenu(true)} />
              </>
            )}
          </Head>
        )}
        {view.connection !== "connected" && (
          <p class="banner beside" role="status">
            <Spinner /> {statusParts(view).connection}
          </p>
        )}
        <Transcript key={sessionId} {...{ remote, view, sent }} />
      </div>
      <div class="dock stack">
        <Decorations live={view.live} placement="aboveEditor" />
        <JobList {...{ view, input }} />
        <Queue live={view.live} onEdit={writing ? input.editQueue : undefined} />
        {dialog && <Question key={dialog.id} {...{ remote, dialog, writing }} />}
        {!writing && <Watching view={view} onTakeOver={() => input.command("takeover")} />}
        {writing && <Composer {...{ remote, view, input, onEdit, onSent }} />}
        <Decorations live={view.live} placement="belowEditor" />
        <Status {...{ view, input }} />
      </div>
      <Announcer view={view} />
      {showsMenu && summary && (
        <SessionMenu session={summary} lobby={lobby} onClose={() => setShowsMenu(false)}>
          {ACTIONS.filter(({ command }) => writing || LOCAL_COMMANDS.includes(command)).map(({ command, ...words }) => (
            <Option key={command} {...words} onClick={() => run(command)} />
          ))}
        </SessionMenu>
      )}
      {sheet}
    </>
  );
}

export function Conversation(props: ConversationProps) {
  const { attachment, list, onRetry, onLeave } = props;
  const { target, remote, error } = attachment;
  if (remote) return <Attached key={JSON.stringify(target)} {...props} remote={remote} />;
  const isListed = list.sessions.every(({ id }) => id === target.session);
  return (
    <>
      <Head {...{ list, onLeave }} id={target.session} cwd={target.cwd} />
      {error ? (
        <Blank title="This session cannot be opened">
          <Problem
            text={list.access === "view" && !isListed ? "Your read-only link is for another session." : error.message}
          />
          <Button look="button primary" onClick={onRetry}>
            Try again
          </Button>
        </Blank>
      ) : (
        <Blank title={target.fresh ? "Starting Pi…" : "Opening…"} busy />
      )}
    </>
  );
}
