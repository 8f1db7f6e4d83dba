import { useEffect, useState } from "preact/hooks";
import { type LobbyClient, type LobbyState, watchSessions } from "../../client/lobby.ts";
import { titleOf } from "../../client/wording.ts";
import type { SessionList } from "../../protocol/frames.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { type Address, isPaired, tokenAccepted, tokenRefused, useAddress } from "./address.ts";
import { useAttachment } from "./attachment.ts";
import { Conversation } from "./conversation.tsx";
import { NewSession } from "./new-session.tsx";
import { Pairing } from "./pairing.tsx";
import { Blank, Button, Icon, IconButton, Problem } from "./parts.tsx";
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

interface WorkspaceProps extends Address {
  token: string;
  lobby: LobbyClient;
  list: SessionList;
  offline: boolean;
}

function Workspace({ token, session, review, isGuest, lobby, list, offline }: WorkspaceProps) {
  const isViewer = list.access === "view";
  const open = session ?? (isViewer ? list.sessions[0]?.id : undefined);
  const { attachment, start, retry, leave } = useAttachment(token, open);
  const [choosingFolder, setChoosingFolder] = useState(false);
  const [menuOf, setMenuOf] = useState<string>();
  const menuSession = list.sessions.find(({ id }) => id === menuOf);
  const onNew = () => setChoosingFolder(true);
  useTitle(list, open);

  return (
    <main class="workspace" data-showing={attachment ? "conversation" : "sessions"}>
      {!isViewer && <Sessions {...{ list, lobby, open, offline, onNew }} onStart={start} onMenu={setMenuOf} />}
      <div class="conversation stack">
        {attachment ? (
          <Conversation
            {...{ attachment, list, lobby, review }}
            onRetry={retry}
            onLeave={!isViewer || isGuest ? leave : undefined}
          />
        ) : (
          <Blank title="Choose a session" heading="h1">
            <p>Sessions go on running when you close this page.</p>
            {!isViewer && (
              <Button look="button primary" onClick={onNew}>
                <Icon name="plus" /> Start a session
              </Button>
            )}
          </Blank>
        )}
      </div>
      {choosingFolder && <NewSession {...{ list, lobby }} onStart={start} onClose={() => setChoosingFolder(false)} />}
      {menuSession && <SessionMenu session={menuSession} lobby={lobby} onClose={() => setMenuOf(undefined)} />}
    </main>
  );
}

function Paired({ onRefused, ...address }: Address & { token: string; onRefused(): void }) {
  const { token } = address;
  const [{ list, connection, error }, setState] = useState<LobbyState>({ connection: "connecting" });
  const [lobby, setLobby] = useState<LobbyClient>();
  const isRefused = error instanceof Rejection && error.code === "UNAUTHORIZED";
  useEffect(() => {
    const watching = watchSessions({ transport, token, insistent: true }, setState);
    setLobby(watching);
    return watching.close;
  }, [token]);
  useEffect(() => {
    if (list?.access) tokenAccepted(token, list.access);
    if (!isRefused) return;
    onRefused();
    tokenRefused(token);
  }, [token, list?.access, isRefused]);

  if (error && !isRefused) return <Pairing problem={error.message} />;
  if (list && lobby) return <Workspace {...{ ...address, lobby, list }} offline={connection !== "connected"} />;
  return (
    <main class="alone">
      <Blank title="Connecting…" heading="h1" busy>
        {connection === "reconnecting" && (
          <p>
            The server does not answer. Is it running? If it is behind a proxy, that must pass on WebSockets and the
            Host header. {!isSecureContext && "Over plain http:// it needs --private-network."}
          </p>
        )}
      </Blank>
    </main>
  );
}

export function App() {
  const { token, ...address } = useAddress();
  const [problem, setProblem] = useState<string>();
  const onRefused = () => setProblem("This link is wrong, or was revoked.");
  // A link that is tried next is not the one that was refused.
  useEffect(() => void (token && !isPaired(token) && setProblem(undefined)), [token]);
  if (!token) return <Pairing problem={problem} />;
  return (
    <>
      {problem && (
        <aside class="toast beside">
          <Problem text={`${problem} This device is still paired.`} />
          <IconButton icon="close" label="Dismiss" onClick={() => setProblem(undefined)} />
        </aside>
      )}
      <Paired key={token} {...address} {...{ token, onRefused }} />
    </>
  );
}
