import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { createInput, type Input } from "../../client/input.ts";
import type { Lobby } from "../../client/lobby.ts";
import type { Remote } from "../../client/remote.ts";
import type { View } from "../../client/view.ts";
import { statusParts, titleOf } from "../../client/wording.ts";
import type { SessionList } from "../../protocol/frames.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { type Attachment, useView } from "./attachment.ts";
import { Composer, KEYS } from "./composer.tsx";
import { useDraft } from "./draft.ts";
import { Blank, folderName, IconButton, Option, Problem, Spinner } from "./parts.tsx";
import { Question } from "./question.tsx";
import { SessionMenu } from "./session-menu.tsx";
import { ChoiceSheet, TableSheet } from "./sheets.tsx";
import { Announcer, Decorations, Queue, Status, Watching } from "./status.tsx";
import { Transcript } from "./transcript/transcript.tsx";

interface ConversationProps {
  attachment: Attachment;
  list: SessionList;
  lobby: Lobby;
  onRetry(): void;
  onLeave(): void;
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
    <div class="bar">
      {list.access === "full" && (
        <span class="back" data-waiting={othersWaiting || undefined}>
          <IconButton
            icon="back"
            label={othersWaiting ? `Sessions, ${othersWaiting} waiting` : "Sessions"}
            onClick={onLeave}
          />
        </span>
      )}
      <div class="bar-title">
        <h1 ref={heading} tabIndex={-1}>
          {titleOf(summary ?? {})}
        </h1>
        <small title={folder}>{folderName(folder)}</small>
      </div>
      {children}
    </div>
  );
}

function Actions({ view, input, onClose }: { view: View; input: Input; onClose(): void }) {
  const option = (command: string, label: string, detail: string) => (
    <Option
      {...{ label, detail }}
      onClick={() => {
        onClose();
        void input.command(command);
      }}
    />
  );
  return (
    <>
      {option("session", "Details", "File, tokens and cost")}
      {view.control.writing && (
        <>
          {option("fork", "Fork", "Start a session from an earlier prompt")}
          {option("compact", "Compact", "Summarise the context to make room")}
          {option("handback", "Hand back", "Watch, and let another client write")}
        </>
      )}
      {option("help", "Help", "Commands and keys")}
    </>
  );
}

function Attached({ remote, list, lobby, onLeave }: ConversationProps & { remote: Remote }) {
  const view = useView(remote);
  const { sessionId } = view.sessionState;
  const draft = useDraft(remote, sessionId);
  const [sheet, setSheet] = useState<ComponentChildren>();
  const [showsMenu, setShowsMenu] = useState(false);
  const [sent, setSent] = useState(0);
  const input = useMemo(() => {
    const onClose = () => setSheet(undefined);
    return createInput(remote, {
      choose: (title, choices) =>
        new Promise<number | undefined>((onChosen) =>
          setSheet(<ChoiceSheet {...{ title, choices, onChosen }} />),
        ).finally(onClose),
      list: (title, rows) => setSheet(<TableSheet {...{ title, rows, onClose }} />),
      restore: draft.restore,
      keys: () => KEYS,
    });
  }, [remote, draft.restore]);
  const { writing } = view.control;
  useLayoutEffect(() => {
    if (view.editorText && remote.view().control.writing) draft.restore(view.editorText.text);
  }, [view.editorText, remote, draft.restore]);
  const dialog = remote.nextDialog();
  const summary = list.sessions.find(({ id }) => id === sessionId);
  const closeMenu = () => setShowsMenu(false);

  return (
    <>
      <Head {...{ list, onLeave }} id={sessionId} cwd={view.cwd}>
        {view.access === "full" && (
          <IconButton icon="more" label="Session actions" onClick={() => setShowsMenu(true)} />
        )}
      </Head>
      {view.connection !== "connected" && (
        <p class="banner" role="status">
          <Spinner /> {statusParts(view).connection}
        </p>
      )}
      <Transcript key={sessionId} {...{ remote, view, sent }} />
      <div class="dock">
        <Decorations live={view.live} placement="aboveEditor" />
        <Queue live={view.live} onEdit={writing ? input.editQueue : undefined} />
        {dialog && (
          <Question
            key={dialog.id}
            dialog={dialog}
            onAnswer={writing ? (answer) => remote.answer(dialog.id, answer) : undefined}
          />
        )}
        {!writing && <Watching view={view} onTakeOver={() => input.command("takeover")} />}
        {writing && !dialog && <Composer {...{ remote, view, input, draft }} onSent={() => setSent(sent + 1)} />}
        <Decorations live={view.live} placement="belowEditor" />
        <Status {...{ view, input }} />
      </div>
      <Announcer view={view} />
      {showsMenu && summary && (
        <SessionMenu session={summary} lobby={lobby} onClose={closeMenu}>
          <Actions {...{ view, input }} onClose={closeMenu} />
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
  const isStopped = error instanceof Refusal && error.code === "SESSION_STOPPED";
  return (
    <>
      <Head {...{ list, onLeave }} id={target.session} cwd={target.cwd} />
      {error ? (
        <Blank title={isStopped ? "This session was stopped" : "This session cannot be opened"}>
          {isStopped ? <p>The conversation is kept.</p> : <Problem text={error.message} />}
          <button type="button" class="button primary" onClick={onRetry}>
            {isStopped ? "Resume" : "Try again"}
          </button>
        </Blank>
      ) : (
        <Blank title={target.fresh ? "Starting Pi…" : "Opening…"} busy />
      )}
    </>
  );
}
