import { useEffect, useState } from "preact/hooks";
import { describeAge, dollars, titleOf } from "../../client/wording.ts";
import type { SessionList, SessionSummary } from "../../protocol/frames.ts";
import { linkTo } from "./address.ts";
import { folderName, Icon, IconButton, Spinner } from "./parts.tsx";
import { forgetAll } from "./storage.ts";

/** How many stored sessions a project shows at first, and how many more at each press. */
const [FIRST_SHOWN, MORE_SHOWN] = [4, 30];
const AGE_TICK_MS = 60_000;
const STATES = { waiting: "Needs you", working: "Working", idle: "Idle", stored: "" };

interface SessionsProps {
  list: SessionList;
  open: string | undefined;
  offline: boolean;
  onNew(): void;
  onStart(cwd: string): void;
  onMenu(id: string): void;
}

/** Waiting sessions come first, and so do their projects. */
function byProject(sessions: SessionSummary[]): [cwd: string, SessionSummary[]][] {
  const projects = new Map<string, SessionSummary[]>();
  for (const session of sessions.toSorted((a, b) => Number(b.state === "waiting") - Number(a.state === "waiting"))) {
    if (!projects.has(session.cwd)) projects.set(session.cwd, []);
    projects.get(session.cwd)?.push(session);
  }
  return [...projects];
}

function Row({ session, open, onMenu }: { session: SessionSummary } & Pick<SessionsProps, "open" | "onMenu">) {
  const { id, state, updatedAt, model, cost } = session;
  const facts = [describeAge(updatedAt), model?.slice(model.indexOf("/") + 1), cost > 0 && dollars(cost)];
  return (
    <li class={`session ${state}`}>
      <a href={linkTo(id)} aria-current={id === open ? "page" : undefined}>
        <span class="session-title">{titleOf(session)}</span>
        <span class="session-facts">
          {state !== "stored" && <span class={`state ${state}`}>{STATES[state]}</span>}
          <span>{facts.filter(Boolean).join(" · ")}</span>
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
    <section class="project">
      <div class="project-head">
        <h2>{folderName(cwd)}</h2>
        <span class="path" title={cwd}>
          <bdi>{cwd}</bdi>
        </span>
        <IconButton icon="plus" label={`New session in ${folderName(cwd)}`} onClick={() => onStart(cwd)} />
      </div>
      <ul>
        {shown.map((session) => (
          <Row key={session.id} {...{ session, open, onMenu }} />
        ))}
      </ul>
      {shown.length < sessions.length && (
        <button type="button" class="quiet" onClick={() => setLimit(limit + MORE_SHOWN)}>
          Show older ({sessions.length - shown.length})
        </button>
      )}
    </section>
  );
}

function unpair(): void {
  if (!confirm("Remove the pairing and your drafts from this browser?")) return;
  forgetAll();
  location.replace(location.pathname);
}

export function Sessions(props: SessionsProps) {
  const { list, offline, onNew } = props;
  const [search, setSearch] = useState("");
  const [, setNow] = useState(0);
  useEffect(() => {
    const ageing = setInterval(() => setNow(Date.now()), AGE_TICK_MS);
    return () => clearInterval(ageing);
  }, []);
  const wanted = search.trim().toLowerCase();
  const found = list.sessions.filter(({ name = "", preview = "", cwd }) =>
    `${name}\n${preview}\n${cwd}`.toLowerCase().includes(wanted),
  );

  return (
    <nav class="sessions" aria-label="Sessions">
      <div class="bar">
        <img src="icon.svg" alt="" width="28" height="28" />
        <h1>Sessions</h1>
        <button type="button" class="button primary" aria-label="New session" onClick={onNew}>
          <Icon name="plus" /> New
        </button>
      </div>
      {offline && (
        <p class="banner" role="status">
          <Spinner /> Reconnecting…
        </p>
      )}
      <div class="scroll">
        {(list.sessions.length > FIRST_SHOWN || search) && (
          <input
            type="search"
            aria-label="Search sessions"
            placeholder="Search"
            value={search}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
        )}
        {byProject(found).map(([cwd, sessions]) => (
          <Project key={cwd} {...props} {...{ cwd, sessions }} />
        ))}
        {found.length === 0 && (
          <p class="nothing">{wanted ? "No session matches." : "No sessions yet. Start one with New."}</p>
        )}
        <button type="button" class="quiet unpair" onClick={unpair}>
          Unpair this device
        </button>
      </div>
    </nav>
  );
}
