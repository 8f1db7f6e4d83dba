import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { RpcCommand, RpcExtensionUIResponse, RpcResponse } from "@earendil-works/pi-coding-agent";
import type { ServerFrame, SessionSummary } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { isDialog } from "../../protocol/live.ts";
import { isQuery } from "../../protocol/parse.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { rationed } from "../log.ts";
import type { Notify } from "../notify.ts";
import type { Place } from "../pi/arguments.ts";
import type { PiProcess, PiRecord } from "../pi/process.ts";
import { createSupervisor, type Supervisor, type SupervisorOptions } from "../pi/supervisor.ts";
import { createAttention } from "./attention.ts";
import { type Client, encode } from "./client.ts";
import { createCommands } from "./commands.ts";
import { createDialogs } from "./dialogs.ts";
import { createJournal, type Delivery } from "./journal.ts";
import { createMirror, fetchStatus, type Picture, type Status } from "./mirror.ts";
import { createRoster, type Roster } from "./roster.ts";
import { pictureFor, welcome } from "./welcome.ts";
import { createWhereabouts } from "./whereabouts.ts";

/** Events after which Pi's state or figures may differ. */
const CHANGES_STATUS = [
  "turn_end",
  "agent_settled",
  "compaction_end",
  "thinking_level_changed",
  "session_info_changed",
];
/** Commands that wait for the run to stop, which it cannot while a dialog is open. */
const STOPS_RUN = ["new_session", "switch_session", "fork", "clone", "compact"];
const LOG_LINES_A_MINUTE = 300;

/** What all of a server's sessions have in common. */
export interface SessionSettings extends SupervisorOptions {
  uiTimeoutMs: number;
  limits: Limits;
  roots: string[];
  notify: Notify | undefined;
}

export interface SessionOptions extends SessionSettings {
  /** The conversation to open. With none, Pi's arguments decide. */
  place?: Place;
  /** Throws a `Refusal` if this Pi may not open that session file. */
  checkSwitch?(file: string): void;
  /** Its place, its figures, its clients or its activity may have changed. */
  onChange(): void;
}

/** One Pi, and the clients that are attached to it. */
export interface Session extends Supervisor, Pick<Roster, "takeOver" | "handBack"> {
  place(): Place | undefined;
  overview(): Pick<SessionSummary, "state" | "clients"> & Partial<Pick<SessionSummary, "cost">>;
  isReady(): boolean;
  /** Stopping it now would interrupt nothing and nobody. */
  isUnused(): boolean;
  attach(client: Client): void;
  detach(client: Client): void;
  dismissAll(refusalFor: (client: Client) => Refusal): void;
  command(client: Client, command: RpcCommand): void;
  answer(client: Client, answer: RpcExtensionUIResponse): void;
  /** A command of the server's own. */
  ask(command: RpcCommand): Promise<RpcResponse>;
}

export function createSession(options: SessionOptions): Session {
  const { uiTimeoutMs, limits, roots, onChange } = options;
  const serverId = randomUUID();
  const journal = createJournal(limits);
  const roster = createRoster(limits);
  const mirror = createMirror();
  const commands = createCommands({ journal, roster, limits, publish, onChange: refreshStatus });
  const whereabouts = createWhereabouts({ ...options, onMove });
  const attention = createAttention({
    live: mirror.live,
    clients: roster.all,
    notify(occasion) {
      const place = whereabouts.place();
      if (place && !stopping) options.notify?.(place, occasion);
    },
  });
  const dialogs = createDialogs({
    timeoutMs: uiTimeoutMs,
    onClose({ id, seq }, answer, expired) {
      pi?.write(answer);
      journal.withdraw(seq);
      mirror.advance({ type: "dialog_closed", id });
      roster.broadcast({ type: "dialog_closed", id });
      onChange();
      if (!expired) return;
      roster.broadcast(
        new Refusal("EXTENSION_UI_TIMEOUT", "A dialog got no answer in time and was cancelled.", id).frame,
      );
    },
  });
  let pi: PiProcess | undefined;
  let status: Status | undefined;
  /** The history was replaced, and attached clients have yet to hear of it. */
  let replaced = false;
  let fetchingPicture = false;
  let stopping = false;

  function activity(): SessionSummary["state"] {
    const { dialogs, running, shells, compaction } = mirror.live();
    if (dialogs.length > 0) return "waiting";
    return running || compaction || shells.length > 0 ? "working" : "idle";
  }

  function publish(frame: ServerFrame, delivery: Delivery = {}, text = JSON.stringify(frame)): void {
    const before = activity();
    journal.append(text, delivery);
    mirror.advance(frame);
    roster.flush();
    attention.onFrame(frame);
    if (activity() !== before) onChange();
  }

  function onRecord(record: PiRecord, line: string): void {
    const seq = journal.newest() + 1;
    if (record.type === "extension_ui_request") {
      if (whereabouts.intercept(record, pi)) return;
      const frame = { ...record, seq };
      publish(frame);
      if (isDialog(frame)) dialogs.add(frame);
    } else if (record.type === "bash_execution_update") {
      publish({ type: "event", seq, payload: { ...record, id: record.id && commands.originalId(record.id) } });
    } else {
      const progressOf = record.type === "tool_execution_update" ? record.toolCallId : undefined;
      publish(
        { type: "event", seq, payload: record },
        { progressOf },
        `{"type":"event","seq":${seq},"payload":${line}}`,
      );
      if (CHANGES_STATUS.includes(record.type)) refreshStatus();
    }
  }

  /** A read-only link must not follow this Pi to another conversation, nor a newcomer that named this one. */
  function dismissOutsiders(): void {
    for (const client of roster.all()) {
      // With no roots there is one Pi, and it is every client's.
      const named = client.outbox || roots.length === 0 ? undefined : client.hello.session;
      const wanted = client.grant.onlySession ?? named;
      if (wanted === undefined || whereabouts.isAt(wanted)) continue;
      client.dismiss(new Refusal("SESSION_MOVED", "This Pi has gone on to another session. Attach again."));
    }
  }

  function onMove(arrived: boolean): void {
    dismissOutsiders();
    if (!arrived) {
      mirror.clearDecorations();
      return;
    }
    // Noted at once: Pi may have gone on again by the time that it reports its state.
    if (status && !whereabouts.isAt(status.sessionState.sessionId)) replaced = true;
    onChange();
    refreshStatus();
  }

  function noteStatus(next: Status): void {
    if (status && next.sessionState.sessionId !== status.sessionState.sessionId) replaced = true;
    whereabouts.noteState(next.sessionState);
    dismissOutsiders();
    if (!isDeepStrictEqual(next, status)) roster.broadcast({ type: "state", ...next });
    status = next;
    onChange();
  }

  function refreshStatus(): void {
    if (!pi) return;
    fetchStatus(pi, (next) => {
      noteStatus(next);
      if (replaced) sendPictures();
    });
  }

  /** One fetch serves all who wait, so that a crowd of viewers costs Pi no more than one. */
  function sendPictures(): void {
    if (!pi || fetchingPicture) return;
    fetchingPicture = true;
    const newcomers = () => roster.all().filter(({ outbox }) => !outbox);
    const onPicture = (picture: Picture) => {
      fetchingPicture = false;
      noteStatus({ sessionState: picture.sessionState, stats: picture.stats });
      if (replaced) {
        replaced = false;
        journal.cut();
        for (const client of roster.all().filter(({ hello }) => hello.updates)) {
          client.outbox?.send(
            encode({ type: "snapshot", ...pictureFor(client, picture), currentSeq: journal.newest() }),
          );
        }
      }
      const cwd = whereabouts.place()?.cwd ?? options.cwd;
      for (const client of newcomers()) {
        const own = { control: roster.controlFor(client), commands: commands.receiptFor(client) };
        welcome(client, picture, journal, { serverId, cwd, roots, ...own });
      }
    };
    mirror.fetchPicture(pi, onPicture, (error) => {
      fetchingPicture = false;
      // If Pi has died, they wait for the next one.
      if (pi) for (const client of newcomers()) client.dismiss(new Refusal("PI_PROCESS_ERROR", error));
    });
  }

  const supervisor = createSupervisor(
    { ...options, log: rationed(options.log, LOG_LINES_A_MINUTE) },
    {
      onRecord,
      place: whereabouts.place,
      onReady(started, sessionState) {
        pi = started;
        status ??= { sessionState };
        whereabouts.noteState(sessionState);
        if (replaced || roster.all().length > 0) sendPictures();
        onChange();
      },
      onExit(ended, reason) {
        pi = undefined;
        replaced = true;
        attention.onCrash(reason);
        dialogs.cancelAll();
        ended.failOpenCommands(reason);
        mirror.reset();
        roster.broadcast(new Refusal("PI_PROCESS_ERROR", reason).frame);
        onChange();
      },
    },
  );

  return {
    start: supervisor.start,
    pid: supervisor.pid,
    place: whereabouts.place,
    takeOver: roster.takeOver,
    handBack: roster.handBack,
    overview: () => ({ state: activity(), clients: roster.all().length, cost: status?.stats?.cost }),
    isReady: () => pi !== undefined,
    isUnused: () => pi !== undefined && roster.all().length === 0 && activity() === "idle" && !commands.isBusy(),

    async stop() {
      stopping = true;
      dialogs.cancelAll();
      await supervisor.stop();
      pi?.failOpenCommands("The session was stopped.");
      pi = undefined;
    },

    attach(client) {
      roster.add(client);
      sendPictures();
      onChange();
    },

    detach(client) {
      if (!roster.remove(client)) return;
      attention.onLeave(client);
      onChange();
    },

    dismissAll(refusalFor) {
      for (const client of roster.all()) client.dismiss(refusalFor(client));
    },

    command(client, command) {
      if (!isQuery(command)) roster.checkWriter(client, command.id);
      // The hooks ask as well, but can only cancel the switch, which tells a program nothing.
      if (command.type === "switch_session") whereabouts.checkSwitch(command.sessionPath, command.id);
      commands.send(pi, client, command);
      // After the command, so that the run is marked as stopped by the time that the dialog lets it go on.
      if (command.type === "abort" || (mirror.live().running && STOPS_RUN.includes(command.type))) dialogs.cancelAll();
    },

    answer(client, answer) {
      roster.checkWriter(client, answer.id);
      dialogs.answer(answer);
    },

    ask: (command) =>
      new Promise((resolve, reject) => {
        if (pi) pi.request(command, resolve);
        else reject(new Refusal("PI_PROCESS_ERROR", "Pi is starting. Try again in a moment."));
      }),
  };
}
