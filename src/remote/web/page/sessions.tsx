import { useEffect, useMemo, useState } from "preact/hooks";
import { plural } from "../../../base/plural.ts";
import type { LobbyClient } from "../../client/lobby.ts";
import { describeAge, dollars, IN_TERMINAL, titleOf } from "../../client/wording.ts";
import type { SessionList, SessionSummary } from "../../protocol/frames.ts";
import { linkTo } from "./address.ts";
import { draftedSessions } from "./draft.ts";
import { useCount, useListener, useLoaded } from "./hooks.ts";
import { Button, folderName, Icon, IconButton, Search, Spinner } from "./parts.tsx";
import { forgetAll } from "./storage.ts";

/** How many stored sessions a project shows at first, and how many more at each press. */
const [FIRST_SHOWN, MORE_SHOWN] = [4, 30];
const AGE_TICK_MS = 60_000;
const SEARCH_MS = 150;
const STATES = { waiting: "Needs you", working: "Working", idle: "Idle", stored: "" };

interface SessionsProps {
  list: SessionList;
  lobby: LobbyClient;
  open: string | undefined;
  offline: boolean;
  onNew(): void;
  onStart(cwd: string): void;
  onMenu(id: string): void;
}

/** The projects and sessions that have been shown, in their order. */
type Order = Map<string, string[]>;

/** Waiting sessions come first, and so do their projects. But what has a place in `order` keeps it. */
function byProject(sessions: SessionSummary[], order: Order): [cwd: string, SessionSummary[]][] {
  const projects = new Map<string, SessionSummary[]>([...order.keys()].map((cwd) => [cwd, []]));
  for (const session of sessions.toSorted((a, b) => Number(b.state === "waiting") - Number(a.state === "waiting"))) {
    if (!projects.has(session.cwd)) projects.set(session.cwd, []);
    projects.get(session.cwd)?.push(session);
  }
  for (const [cwd, own] of projects) {
    const places = new Map(order.get(cwd)?.map((id, place) => [id, place]));
    own.sort((a, b) => (places.get(a.id) ?? -1) - (places.get(b.id) ?? -1));
    order.set(
      cwd,
      own.map(({ id }) => id),
    );
  }
  return [...projects].filter(([, own]) => own.length > 0);
}

function SessionRow({ session, open, onMenu }: { session: SessionSummary } & Pick<SessionsProps, "open" | "onMenu">) {
  const { id, state, updatedAt, model, cost, terminal, jobs } = session;
  const going = [terminal && IN_TERMINAL, jobs && plural(jobs, "job")];
  const facts = [describeAge(updatedAt), model?.slice(model.indexOf("/") + 1), cost > 0 && dollars(cost)];
  return (
    <li class={`session beside ${state}`}>
      <a class="stack fill" href={linkTo(id)} aria-current={id === open ? "page" : undefined}>
        <span class="session-title clip">{titleOf(session)}</span>
        <span class="beside minor">
          {state !== "stored" && <span class={`state beside ${state}`}>{STATES[state]}</span>}
          <span class="clip">{[...going, ...facts].filter(Boolean).join(" · ")}</span>
        </span>
      </a>
      <IconButton icon="more" label={`Actions for ${titleOf(session)}`} onClick={() => onMenu(id)} />
    </li>
  );
}

function Project({
  cwd,
  sessions,
  open,
  onStart,
  onMenu,
}: { cwd: string; sessions: SessionSummary[] } & SessionsProps) {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const shown = sessions.filter(({ id, state }, index) => index < limit || state !== "stored" || id === open);
  return (
    <section class="project fixed">
      <div class="project-head beside">
        <h2>{folderName(cwd)}</h2>
        <span class="path fill clip minor" title={cwd}>
          <bdi>{cwd}</bdi>
        </span>
        <IconButton icon="plus" label={`New session in ${folderName(cwd)}`} onClick={() => onStart(cwd)} />
      </div>
      <ul class="box">
        {shown.map((session) => (
          <SessionRow key={session.id} {...{ session, open, onMenu }} />
        ))}
      </ul>
      {shown.length < sessions.length && (
        <Button look="quiet" onClick={() => setLimit(limit + MORE_SHOWN)}>
          Show older ({sessions.length - shown.length})
        </Button>
      )}
    </section>
  );
}

async function unpair(lobby: LobbyClient): Promise<void> {
  if (!confirm("Revoke this device's link, and remove your drafts from this browser?")) return;
  await lobby
    .askServer("unpair", {})
    .catch(() => alert('The server is out of reach. End the link there, with "pi-server revoke".'));
  await forgetAll();
  location.replace(location.pathname);
}

export function Sessions(props: SessionsProps) {
  const { list, lobby, offline, onNew } = props;
  const [search, setSearch] = useState("");
  const [[, age], [returns, onReturn]] = [useCount(), useCount()];
  useEffect(() => {
    const ageing = setInterval(age, AGE_TICK_MS);
    return () => clearInterval(ageing);
  }, []);
  useListener("visibilitychange", onReturn);
  const wanted = search.trim().toLowerCase();
  // Only the server knows the later prompts.
  const hits = useLoaded(
    () => (wanted ? lobby.askServer("search", { query: wanted }) : undefined),
    [wanted],
    SEARCH_MS,
  );
  const found = [...draftedSessions(list.sessions), ...list.sessions].filter(
    (session) =>
      wanted.split(/\s+/).every((word) => `${titleOf(session)} ${session.cwd}`.toLowerCase().includes(word)) ||
      hits.data?.sessions.includes(session.id),
  );
  // Sorted anew only when the user has been away from the page, or searches.
  const order = useMemo<Order>(() => new Map(), [returns, wanted]);

  return (
    <nav class="sessions stack" aria-label="Sessions">
      <div class="bar beside">
        <img src="icon.svg" alt="" width="28" height="28" />
        <h1 class="fill">Sessions</h1>
        {offline && (
          <small role="status">
            <Spinner /> Reconnecting…
          </small>
        )}
        <Button look="button primary" aria-label="New session" onClick={onNew}>
          <Icon name="plus" /> New
        </Button>
      </div>
      <div class="scroll stack">
        <Search label="Search sessions" onInput={setSearch} />
        {byProject(found, order).map(([cwd, sessions]) => (
          <Project key={cwd} {...props} {...{ cwd, sessions }} />
        ))}
        {found.length === 0 && (
          <p class="nothing">{wanted ? "No session matches." : "No sessions yet. Start one with New."}</p>
        )}
        <Button look="quiet unpair fixed" onClick={() => unpair(lobby)}>
          Unpair this device
        </Button>
      </div>
    </nav>
  );
}
