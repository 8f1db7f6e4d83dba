import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { messageOf } from "../../base/tool-error.ts";
import { describeHolder, holderOfSession } from "../claims.ts";
import type { ErrorCode, Fate, SessionSummary } from "../protocol/frames.ts";
import { Rejection } from "../protocol/rejection.ts";
import { isUuid } from "../protocol/schemas.ts";
import { checkFolder, folderUnder, realFolder } from "./access/roots.ts";
import type { SessionPlace } from "./pi/arguments.ts";
import type { OnRecord, Pi } from "./pi/source.ts";
import { accessOf, type Client } from "./session/client.ts";
import type { Fates } from "./session/prompts.ts";
import { createSession, type Session, type SessionSettings } from "./session/session.ts";
import { loadMemory } from "./store/memory.ts";
import { appendName, readEntries, readHeader } from "./store/session-file.ts";
import { createStore, type Stored } from "./store/store.ts";

/** How long a Pi that was let go to another session has to get there. */
const CLAIM_MS = 30_000;
/** A session with no Pi is held this long, so that a client that returns learns which of its commands arrived. */
const LINGER_MS = 600_000;
/** A terminal looks for the server every second. */
const JOIN_MS = 3000;
/** The file of its session tells of one that is forgotten. */
const REMEMBERED_PROMPTS = 10_000;
const SILENT_TERMINAL = "The terminal's Pi does not answer. It may be suspended.";
const ONLY_ONE = 'This server holds one session, and cannot start or stop others. "pi-server start" can.';

export interface HubOptions {
  maxSessions: number;
  /** 0 keeps an unused Pi running. */
  idleMs: number;
}

interface Slot {
  session: Session;
  id: string;
  cwd: string;
  startedAt: number;
  /** It counts against `maxSessions`. */
  hasPi?: boolean;
  /** The session that its Pi is about to open. */
  claim?: { id: string; until: number };
  unused?: { since: number; timer: NodeJS.Timeout | undefined };
  /** Resolves when its Pi has exited. Until then the session's file is still taken. */
  stopping?: Promise<void>;
}

export type Hub = ReturnType<typeof createHub>;

export const notFound = (id: string) =>
  new Rejection(
    "SESSION_NOT_FOUND",
    `There is no session ${id} in the server's folders. List them, and choose another.`,
  );

/** The sessions in use, in any folder under the roots. With no roots, as under `serve`, there is one, and it is everyone's. */
export function createHub(settings: SessionSettings, { maxSessions, idleMs }: HubOptions, onChange: () => void) {
  const { roots, limits, log } = settings;
  const slots = new Set<Slot>();
  let only: Slot | undefined;
  let closed = false;
  const memory = roots.length > 0 ? loadMemory(log) : undefined;
  const admit = (cwd: string) =>
    only ? [realFolder(cwd)].find((real) => real === realFolder(only?.cwd ?? "")) : folderUnder(roots, cwd);
  const ownFolders = () => [only?.session.place()?.file].flatMap((file) => (file ? dirname(file) : []));
  const store = createStore({ admit, folders: memory?.folders ?? ownFolders });

  const slotOf = (id: string) => [...slots].findLast((slot) => slot.id === id);
  const claimantOf = (id: string) => [...slots].find(({ claim }) => claim?.id === id && claim.until > Date.now());
  const note = ({ id, cwd }: Slot, line: string) => log(only ? line : `${cwd} ${id.slice(-8)}: ${line}`);

  /** Every session that can be opened, running or not, the latest first. */
  function merged(written: Stored[]): Stored[] {
    const inUse = [...slots]
      .filter(({ hasPi, unused }) => hasPi || !unused)
      .map(({ id, cwd, startedAt }) => ({ id, cwd, updatedAt: startedAt }));
    const byId = new Map<string, Stored>([...inUse, ...written].map((one) => [one.id, one]));
    return [...byId.values()].sort((a, b) => b.updatedAt - a.updatedAt);
  }

  const everySession = async () => merged(await store.scan());
  const find = async (id: string) => (await everySession()).find((one) => one.id === id);

  /** Whether a terminal that has the session open has joined in time. True if none has it. */
  async function untilJoined(id: string, ms: number): Promise<boolean> {
    const isDue = () => !only && !slotOf(id)?.session.overview().terminal && holderOfSession(id)?.kind === "terminal";
    for (const deadline = Date.now() + ms; isDue(); await sleep(50)) if (closed || Date.now() > deadline) return false;
    return true;
  }

  function checkUnheld(id: string): void {
    const holder = holderOfSession(id);
    if (holder) throw new Rejection("SESSION_IN_USE", describeHolder(holder));
  }

  const known = new LRUCache<string, Fate>({ max: REMEMBERED_PROMPTS });
  const fates: Fates = {
    get: (promptId) => known.get(promptId),
    set: (promptId, fate) => known.set(promptId, fate),
    forget: (promptId) => known.delete(promptId),
    async settle(session, promptId) {
      // A terminal's queue outlasts the server, and only it knows what is there.
      if (!(await untilJoined(session, limits.welcomeMs))) throw new Rejection("PI_PROCESS_ERROR", SILENT_TERMINAL);
      const entries = known.has(promptId) ? [] : await readEntries((await find(session))?.file);
      const isIt = (message: object) => "promptId" in message && message.promptId === promptId;
      const isStored = entries.some((entry) => entry.type === "message" && isIt(entry.message));
      // It may have arrived meanwhile. If not, it is refused from now on.
      const fate = known.get(promptId) ?? (isStored ? "taken" : "returned");
      known.set(promptId, fate);
      return fate;
    },
  };

  function halt(slot: Slot, why: string, code?: ErrorCode): Promise<void> {
    clearTimeout(slot.unused?.timer);
    if (!slot.stopping && slot.hasPi && !only) note(slot, why);
    slot.stopping ??= slot.session.stop().then(() => {
      slots.delete(slot);
      // Pi's own words may name other projects.
      const wordsFor = (client: Client) => (accessOf(client) === "full" ? why : "The session has stopped.");
      const dismiss = (client: Client) => code && client.dismiss(new Rejection(code, wordsFor(client)));
      // The reply to a `stop` goes out first, or its client would send it again.
      setImmediate(() => slot.session.roster.all().forEach(dismiss));
      onChange();
    });
    return slot.stopping;
  }

  function review(slot: Slot): void {
    const { id = slot.id, cwd = slot.cwd, file } = slot.session.place() ?? {};
    if (id !== slot.id) {
      Object.assign(slot, { id, cwd: folderUnder(roots, cwd) ?? cwd, startedAt: Date.now(), claim: undefined });
    }
    memory?.noteFile(file);
    const { state, terminal } = slot.session.overview();
    slot.hasPi &&= state !== "stored" && !terminal;
    if (only || slot.stopping || !slot.session.isUnused()) {
      clearTimeout(slot.unused?.timer);
      slot.unused = undefined;
    } else if (!slot.unused) {
      const expire = () => halt(slot, "Stopped, since it was idle with no client.");
      const ms = slot.hasPi ? idleMs : LINGER_MS;
      slot.unused = { since: Date.now(), timer: ms > 0 ? setTimeout(expire, ms).unref() : undefined };
    }
    onChange();
  }

  function checkSwitch(slot: Slot, file: string): void {
    const header = readHeader(file);
    if (!header) throw new Rejection("SESSION_NOT_FOUND", `${file} is not a session file.`);
    checkFolder(roots, header.cwd);
    const holder = header.id === slot.id ? undefined : (claimantOf(header.id) ?? slotOf(header.id));
    const isOther = holder && holder !== slot;
    if (isOther && holder.session.overview().state !== "stored") {
      throw new Rejection("SESSION_IN_USE", "Another Pi of this server has that session open. Attach to it instead.");
    }
    if (header.id !== slot.id) checkUnheld(header.id);
    if (isOther) {
      void halt(holder, "A Pi is about to open this session. Attach again.", "SESSION_MOVED");
    }
    slot.claim = header.id === slot.id ? undefined : { id: header.id, until: Date.now() + CLAIM_MS };
  }

  async function makeRoom(slot: Slot): Promise<void> {
    const running = [...slots].filter(({ hasPi }) => hasPi);
    if (running.length < maxSessions) {
      slot.hasPi = true;
      return only ? undefined : note(slot, "Starting Pi.");
    }
    const unused = running
      .filter(({ unused }) => unused)
      .sort((a, b) => Number(a.unused?.since) - Number(b.unused?.since));
    const blocker = running.find(({ stopping }) => stopping) ?? unused[0];
    if (!blocker) {
      throw new Rejection(
        "TOO_MANY_SESSIONS",
        `The server runs at most ${maxSessions} sessions at once, and all are in use. Stop one, or raise --max-sessions.`,
      );
    }
    await halt(blocker, "Stopped, to make room for another session.");
    return makeRoom(slot);
  }

  function addSlot(place: Stored | undefined, onFailure?: (error: Error) => void): Slot {
    const { id = "", cwd = settings.cwd, updatedAt: startedAt = Date.now() } = place ?? {};
    const session = createSession({
      ...{ ...settings, cwd, place, fates },
      onFailure: onFailure ?? ((error) => halt(slot, messageOf(error), "SESSION_STOPPED")),
      log: (line) => note(slot, line),
      replayRoom: () => limits.sharedReplayBytes / slots.size,
      makeRoom: () => makeRoom(slot),
      checkSwitch: place && ((file) => checkSwitch(slot, file)),
      onChange: () => review(slot),
    });
    const slot: Slot = { session, id, cwd, startedAt };
    slots.add(slot);
    return slot;
  }

  /** The session that a `hello` asks for, or one to begin. */
  function choose({ hello, grant }: Client, sessions: Stored[]): Stored {
    const id = grant.onlySession ?? hello.session;
    const begin = (as: string) => ({
      id: as,
      cwd: checkFolder(roots, hello.cwd ?? settings.cwd),
      updatedAt: Date.now(),
    });
    if (id === undefined) {
      const begun = begin(randomUUID());
      return (!hello.fresh && sessions.find(({ cwd }) => cwd === begun.cwd)) || begun;
    }
    const found = sessions.find((one) => one.id === id);
    // An empty session leaves nothing behind, but its client may have a draft for it.
    if (!found && hello.lazy && hello.cwd && !grant.onlySession && isUuid(id)) return begin(id);
    if (!found) throw notFound(id);
    return found;
  }

  /** Finds or begins the session that the client's `hello` asks for, and attaches it. Nothing can stop it before `use`. */
  async function open(client: Client, use: (session: Session) => void): Promise<void> {
    const { hello, readOnly, grant } = client;
    const enter = ({ session }: Slot, withPi: boolean) => {
      use(session);
      session.attach(client, withPi && !readOnly);
    };
    if (only && hello.fresh) throw new Rejection("INVALID_HELLO", ONLY_ONE);
    if (only) return enter(only, false);
    const named = grant.onlySession ?? hello.session ?? "";
    await untilJoined(named, JOIN_MS);
    const written = slotOf(named)?.session.isReady() ? [] : await store.scan();
    // Nothing is awaited from here to the new slot, so no session can get two.
    if (closed || !client.isConnected()) return;
    const sessions = merged(written);
    const stored = choose(client, sessions);
    const found = slotOf(stored.id);
    if (found?.stopping) return found.stopping.then(() => open(client, use));
    if (claimantOf(stored.id))
      throw new Rejection("SESSION_MOVED", "A Pi is about to open that session. Attach again.");
    enter(found ?? addSlot(stored), !hello.lazy || (hello.session === undefined && !sessions.includes(stored)));
  }

  async function list(): Promise<SessionSummary[]> {
    const summaries: SessionSummary[] = [];
    for (const stored of await everySession()) {
      const { session, hasPi } = slotOf(stored.id) ?? {};
      const isLive = hasPi || session?.isReady();
      const summary = await store.summaryOf({ ...stored, ...(isLive && session?.place()), cwd: stored.cwd });
      const { cost = summary.cost, ...overview } = session?.overview() ?? {};
      summaries.push({ ...summary, ...overview, ...(isLive && { cost }) });
    }
    const isLeftEmpty = ({ id, messageCount, name, clients, state, terminal }: SessionSummary) =>
      messageCount + clients === 0 &&
      !terminal &&
      !name &&
      (state === "idle" || state === "stored") &&
      !slotOf(id)?.session.holdsUnwritten();
    return summaries.filter((one) => only || !isLeftEmpty(one)).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  return {
    roots,
    open,
    list,
    isReady: () => roots.length > 0 || only?.session.isReady() === true,
    piPid: (id = "") => (only ?? slotOf(id))?.session.pid(),

    /** `ended` rejects if it cannot go on. */
    async start(): Promise<{ ended: Promise<void> }> {
      let fail: (error: Error) => void;
      const ended = new Promise<void>((_, reject) => {
        fail = ({ message }) => reject(new Error(`${message} Mend the cause, then serve again with "-- --continue".`));
      });
      if (roots.length === 0) only = addSlot(undefined, (error) => fail(error));
      await only?.session.wake();
      // The first list has every file to read, so that is done before anyone waits for it.
      if (!only) list().catch((error) => log(`Cannot list the stored sessions: ${messageOf(error)}`));
      return { ended };
    },

    async stop(): Promise<void> {
      closed = true;
      await Promise.all([...slots].map((slot) => halt(slot, "Stopped with the server.")));
    },

    fateOf: async (session: string, promptId: string) => fates.get(promptId) ?? fates.settle(session, promptId),

    /** Takes a terminal's Pi as the source of its session. */
    join(place: SessionPlace, accept: (onRecord: OnRecord) => Pi): void {
      const stored = { ...place, cwd: checkFolder(roots, place.cwd), updatedAt: Date.now() };
      if (closed || claimantOf(place.id)) throw new Rejection("SESSION_IN_USE", "That session cannot be joined now.");
      const slot = slotOf(place.id) ?? addSlot(stored);
      slot.session.join(accept);
      note(slot, "A terminal's Pi has joined.");
    },

    /** Resolves once the server's Pi has left the session to another. */
    async giveWay(id: string): Promise<void> {
      const slot = slotOf(id);
      if (!slot?.hasPi || slot.stopping) return slot?.stopping;
      await slot.session.giveWay();
      note(slot, "Stopped its Pi, since another has opened the session.");
    },

    async search(query: string): Promise<string[]> {
      const wanted = query.toLowerCase().split(/\s+/);
      const found: string[] = [];
      for (const { id, cwd, file } of await everySession()) {
        const { name = "", words = [] } = (file && (await store.digest(file))) || {};
        const text = `${`${name} ${cwd}`.toLowerCase()} ${[...words].join(" ")}`;
        if (wanted.every((word) => text.includes(word))) found.push(id);
      }
      return found;
    },

    /** Through its Pi if one has it open, and else in its file. */
    async rename(id: string, name: string): Promise<void> {
      await slotOf(id)?.stopping;
      const file = (await find(id))?.file;
      const digest = file && (await store.digest(file));
      if (claimantOf(id)) throw new Rejection("SESSION_IN_USE", "A Pi is about to open that session. Try again.");
      const session = slotOf(id)?.session;
      if (file && digest && (!session || session.overview().state === "stored")) {
        checkUnheld(id);
        appendName(file, digest, name);
        session?.refresh();
      } else if (session) {
        await session.ask({ type: "set_session_name", name });
        // Its state has been asked for by now, and the answer comes before this one.
        await session.ask({ type: "get_state" });
      } else throw notFound(id);
      onChange();
    },

    async stopSession(id: string): Promise<void> {
      if (only) throw new Rejection("INVALID_COMMAND", ONLY_ONE);
      const slot = slotOf(id);
      const kept = "The session was stopped. All that it did is kept.";
      if (slot) await (slot.session.stopAtTerminal() ?? halt(slot, kept, "SESSION_STOPPED"));
      else if (!(await find(id))) throw notFound(id);
    },

    /** Refuses what would need a second session under `serve`. Resolves to whether `id` is free. */
    async isFree(id: string): Promise<boolean> {
      if (only) throw new Rejection("INVALID_COMMAND", ONLY_ONE);
      return !(await find(id));
    },
  };
}
