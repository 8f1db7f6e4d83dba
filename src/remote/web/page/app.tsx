import { useEffect, useState } from "preact/hooks";
import { type Lobby, type LobbyState, watchSessions } from "../../client/lobby.ts";
import { titleOf } from "../../client/wording.ts";
import type { SessionList } from "../../protocol/frames.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { tokenAccepted, tokenRefused, useAddress } from "./address.ts";
import { useAttachment } from "./attachment.ts";
import { Conversation } from "./conversation.tsx";
import { NewSession } from "./new-session.tsx";
import { Pairing } from "./pairing.tsx";
import { Blank, Icon } from "./parts.tsx";
import { SessionMenu } from "./session-menu.tsx";
import { Sessions } from "./sessions.tsx";
import { transport } from "./transport.ts";

function useTitle({ sessions }: SessionList, open: string | undefined): void {
  const waiting = sessions.filter(({ state }) => state === "waiting").length;
  const current = sessions.find(({ id }) => id === open);
  const news = waiting > 0 ? `(${waiting}) Waiting` : current?.state === "working" && "Working";
  const title = [news, current && titleOf(current), "Pi"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
    // The number on a home screen's icon, where the system has one and allows it.
    navigator.setAppBadge?.(waiting).catch(() => {});
    return () => {
      document.title = "Pi";
    };
  }, [title, waiting]);
}

interface WorkspaceProps {
  token: string;
  session: string | undefined;
  lobby: Lobby;
  list: SessionList;
  offline: boolean;
}

function Workspace({ token, session, lobby, list, offline }: WorkspaceProps) {
  const isViewer = list.access === "view";
  const open = isViewer ? (list.sessions[0]?.id ?? session) : session;
  const { attachment, start, retry, leave } = useAttachment(token, open);
  const [choosingFolder, setChoosingFolder] = useState(false);
  const [menuOf, setMenuOf] = useState<string>();
  const menuSession = list.sessions.find(({ id }) => id === menuOf);
  const onNew = () => setChoosingFolder(true);
  useTitle(list, open);

  return (
    <main class="workspace" data-showing={attachment ? "conversation" : "sessions"}>
      {!isViewer && <Sessions {...{ list, open, offline, onNew }} onStart={start} onMenu={setMenuOf} />}
      <div class="conversation">
        {attachment ? (
          <Conversation {...{ attachment, list, lobby }} onRetry={retry} onLeave={leave} />
        ) : (
          <Blank title="Choose a session" heading="h1">
            <p>Sessions go on running when you close this page.</p>
            {!isViewer && (
              <button type="button" class="button primary" onClick={onNew}>
                <Icon name="plus" /> Start a session
              </button>
            )}
          </Blank>
        )}
      </div>
      {choosingFolder && <NewSession {...{ list, lobby }} onStart={start} onClose={() => setChoosingFolder(false)} />}
      {menuSession && <SessionMenu session={menuSession} lobby={lobby} onClose={() => setMenuOf(undefined)} />}
    </main>
  );
}

function Paired({ token, session }: { token: string; session: string | undefined }) {
  const [{ list, connection, error }, setState] = useState<LobbyState>({ connection: "connecting" });
  const [lobby, setLobby] = useState<Lobby>();
  const isRefused = error instanceof Refusal && error.code === "UNAUTHORIZED";
  useEffect(() => {
    const watching = watchSessions({ transport, token, insistent: true }, setState);
    setLobby(watching);
    return watching.close;
  }, [token]);
  useEffect(() => {
    if (list?.access) tokenAccepted(token, list.access);
    if (isRefused) tokenRefused(token);
  }, [token, list?.access, isRefused]);

  if (error) return <Pairing problem={isRefused ? "This link is wrong, or was revoked." : error.message} />;
  if (list && lobby) return <Workspace {...{ token, session, lobby, list }} offline={connection !== "connected"} />;
  return (
    <main class="alone">
      <Blank title="Connecting…" heading="h1" busy>
        {connection === "reconnecting" && (
          <p>
            The server does not answer. Is it running? If it is behind a proxy, that must pass on WebSockets and the
            Host header.
          </p>
        )}
      </Blank>
    </main>
  );
}

export function App() {
  const { token, session } = useAddress();
  return token ? <Paired key={token} {...{ token, session }} /> : <Pairing />;
}
