import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { messageOf } from "../../base/tool-error.ts";
import type { ErrorCode } from "../protocol/frames.ts";
import { Refusal } from "../protocol/refusal.ts";
import { checkFolder, folderUnder } from "./access/roots.ts";
import { type Host, notFound, renameSession } from "./host.ts";
import type { Place } from "./pi/arguments.ts";
import { accessOf, type Client } from "./session/client.ts";
import { createSession, type Session, type SessionSettings } from "./session/session.ts";
import { loadMemory } from "./store/memory.ts";
import { readHeader } from "./store/session-file.ts";
import { createStore, type Running, type Stored } from "./store/store.ts";

/** How long a Pi that was let go to another session has to get there. */
const CLAIM_MS = 30_000;

export interface HubOptions {
  maxSessions: number;
  /** 0 keeps an unused Pi running. */
  idleMs: number;
}

interface Slot extends Running {
  id: string;
  cwd: string;
  /** The session that its Pi is about to open. */
  claim?: { id: string; until: number };
  unused?: { since: number; timer: NodeJS.Timeout | undefined };
  /** Resolves when its Pi has exited. Until then the session's file is still taken. */
  stopping?: Promise<void>;
}

/** `pi-server start`: a Pi for each session in use, in any folder under the roots. */
export function createHub(settings: SessionSettings, { maxSessions, idleMs }: HubOptions, onChange: () => void): Host {
  const { roots, log } = settings;
  const memory = loadMemory(log);
  const store = createStore({ admit: (cwd) => folderUnder(roots, cwd), folders: memory.folders });
  const slots = new Set<Slot>();
  let closed = false;

  const slotOf = (id: string) => [...slots].find((slot) => slot.id === id);
  const claimantOf = (id: string) => [...slots].find(({ claim }) => claim?.id === id && claim.until > Date.now());
  const note = ({ id, cwd }: Pick<Slot, "id" | "cwd">, line: string) => log(`${cwd} ${id.slice(-8)}: ${line}`);

  /** Every session that can be opened, running or not, the latest first. */
  async function everySession(): Promise<Stored[]> {
    const written = await store.scan();
    const running = [...slots].map(({ id, cwd, startedAt }) => ({ id, cwd, updatedAt: startedAt }));
    const unwritten = memory.unwritten().filter(({ cwd }) => folderUnder(roots, cwd));
    const byId = new Map<string, Stored>([...running, ...unwritten, ...written].map((one) => [one.id, one]));
    return [...byId.values()].sort((a, b) => b.updatedAt - a.updatedAt);
  }

  function halt(slot: Slot, why: string, code?: ErrorCode): Promise<void> {
    if (slot.stopping) return slot.stopping;
    clearTimeout(slot.unused?.timer);
    slot.stopping = slot.session.stop().then(() => {
      const place = slot.session.place();
      const isEmpty = place && !(place.file && existsSync(place.file));
      // An empty session is kept for a client that may return to it, unless it failed or was ended without a name.
      if (isEmpty && (code === undefined || place.name)) memory.keep({ ...place, updatedAt: slot.startedAt });
      else memory.forget(slot.id);
      slots.delete(slot);
      onChange();
    });
    note(slot, why);
    // Pi's own words may name other projects.
    const wordsFor = (client: Client) => (accessOf(client) === "full" ? why : "The session has stopped.");
    if (code) slot.session.dismissAll((client) => new Refusal(code, wordsFor(client)));
    return slot.stopping;
  }

  function review(slot: Slot): void {
    const { id = slot.id, cwd = slot.cwd, file } = slot.session.place() ?? {};
    if (id !== slot.id) {
      memory.forget(slot.id);
      Object.assign(slot, { id, cwd: folderUnder(roots, cwd) ?? cwd, startedAt: Date.now(), claim: undefined });
    }
    memory.noteFile(file);
    if (slot.stopping || !slot.session.isUnused()) {
      clearTimeout(slot.unused?.timer);
      slot.unused = undefined;
    } else if (!slot.unused) {
      const expire = () => halt(slot, "Stopped, since it was idle with no client.");
      slot.unused = { since: Date.now(), timer: idleMs > 0 ? setTimeout(expire, idleMs) : undefined };
    }
    onChange();
  }

  function checkSwitch(slot: Slot, file: string): void {
    const header = readHeader(file);
    if (!header) throw new Refusal("SESSION_NOT_FOUND", `${file} is not a session file.`);
    checkFolder(roots, header.cwd);
    const holder = slotOf(header.id) ?? claimantOf(header.id);
    if (holder && holder !== slot) {
      throw new Refusal("SESSION_IN_USE", "Another Pi of this server has that session open. Attach to it instead.");
    }
    slot.claim = header.id === slot.id ? undefined : { id: header.id, until: Date.now() + CLAIM_MS };
  }

  function launch(place: Place, startedAt: number): Session {
    const session = createSession({
      ...settings,
      cwd: place.cwd,
      place,
      log: (line) => note(slot, line),
      checkSwitch: (file) => checkSwitch(slot, file),
      onChange: () => review(slot),
    });
    const slot: Slot = { session, id: place.id, cwd: place.cwd, startedAt };
    slots.add(slot);
    note(slot, "Starting Pi.");
    session.start().then(
      ({ ended }) => ended.catch((error) => halt(slot, messageOf(error), "SESSION_STOPPED")),
      (error) => halt(slot, messageOf(error), "PI_PROCESS_ERROR"),
    );
    return session;
  }

  /** The slot that has to be stopped before another Pi can start, if one has to. */
  function inTheWay(): Slot | undefined {
    if (slots.size < maxSessions) return undefined;
    const unused = [...slots]
      .filter(({ unused }) => unused)
      .sort((a, b) => Number(a.unused?.since) - Number(b.unused?.since));
    const slot = [...slots].find(({ stopping }) => stopping) ?? unused[0];
    if (slot) return slot;
    throw new Refusal(
      "TOO_MANY_SESSIONS",
      `The server runs at most ${maxSessions} sessions at once, and all are in use. Stop one, or raise --max-sessions.`,
    );
  }

  /** New sessions that are about to start, by folder, so that two who ask for its latest at once get the same. */
  const beginning = new Map<string, Stored>();

  async function locate({ hello, grant }: Client): Promise<Stored> {
    const id = grant.onlySession ?? hello.session;
    if (id !== undefined) {
      const slot = slotOf(id);
      if (slot && !slot.stopping) return { id, cwd: slot.cwd, updatedAt: slot.startedAt };
      await slot?.stopping;
      return (await everySession()).find((one) => one.id === id) ?? Promise.reject(notFound(id));
    }
    const cwd = checkFolder(roots, hello.cwd ?? settings.cwd);
    const begun = { id: randomUUID(), cwd, updatedAt: Date.now() };
    if (hello.fresh) return begun;
    const latest = (await everySession()).find((one) => one.cwd === cwd) ?? beginning.get(cwd) ?? begun;
    if (latest === begun) beginning.set(cwd, begun);
    return latest;
  }

  async function open(client: Client, use: (session: Session) => void): Promise<void> {
    const stored = await locate(client);
    try {
      const digest = stored.file && !slotOf(stored.id) ? await store.digest(stored.file) : undefined;
      // Nothing is awaited between the look at the slots and the launch, so no two Pis can get one session.
      if (closed || !client.isConnected()) return;
      const slot = slotOf(stored.id);
      if (slot && !slot.stopping) return use(slot.session);
      if (claimantOf(stored.id))
        throw new Refusal("SESSION_MOVED", "A Pi is about to open that session. Attach again.");
      const blocker = slot ?? inTheWay();
      if (!blocker) {
        const { model = digest?.model, thinkingLevel = digest?.thinkingLevel } = stored;
        return use(launch({ ...stored, model, thinkingLevel }, stored.updatedAt));
      }
      await halt(blocker, "Stopped, to make room for another session.");
    } finally {
      if (beginning.get(stored.cwd) === stored) beginning.delete(stored.cwd);
    }
    return open(client, use);
  }

  const list = async () => store.summarise(await everySession(), () => [...slots]);

  return {
    roots,
    open,
    list,
    isReady: () => true,
    piPid: (id = "") => slotOf(id)?.session.pid(),

    async start() {
      // The first list has every file to read, so that is done before anyone waits for it.
      list().catch((error) => log(`Cannot list the stored sessions: ${messageOf(error)}`));
      return { ended: new Promise(() => {}) };
    },

    async stop() {
      closed = true;
      await Promise.all([...slots].map((slot) => halt(slot, "Stopped with the server.")));
    },

    async rename(id, name) {
      await slotOf(id)?.stopping;
      const stored = (await everySession()).find((one) => one.id === id);
      if (!stored) throw notFound(id);
      const holder = () => (slotOf(id) ?? claimantOf(id))?.session;
      if (claimantOf(id)) throw new Refusal("SESSION_IN_USE", "A Pi is about to open that session. Try again.");
      if (!holder() && memory.unwritten().includes(stored)) memory.keep({ ...stored, name });
      else await renameSession(store, stored, holder, name);
      onChange();
    },

    async stopSession(id) {
      const slot = slotOf(id);
      if (slot)
        await halt(slot, "The session was stopped. It is stored, and attaching starts it again.", "SESSION_STOPPED");
      else if (!(await everySession()).some((one) => one.id === id)) throw notFound(id);
    },
  };
}
