import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { RpcCommand, RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";
import { PROTOCOL_VERSION, type ServerFrame } from "../protocol/frames.ts";
import type { Limits } from "../protocol/limits.ts";
import { isDialog } from "../protocol/live.ts";
import { Refusal } from "../protocol/refusal.ts";
import { createCommands } from "./commands.ts";
import { createDialogs } from "./dialogs.ts";
import { createJournal, type Delivery } from "./journal.ts";
import { createMirror, fetchStatus, type Picture, type Status } from "./mirror.ts";
import { createOutbox } from "./outbox.ts";
import type { PiProcess, PiRecord } from "./pi-process.ts";
import { type Client, createRoster } from "./roster.ts";
import type { PiListener } from "./supervisor.ts";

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

export type Session = ReturnType<typeof createSession>;

/** Joins one Pi session to its clients. */
export function createSession({ cwd, uiTimeoutMs, limits }: { cwd: string; uiTimeoutMs: number; limits: Limits }) {
  const serverId = randomUUID();
  const journal = createJournal(limits);
  const roster = createRoster(limits);
  const mirror = createMirror();
  const commands = createCommands({ journal, roster, limits, publish, onChange: refreshStatus });
  const dialogs = createDialogs({
    timeoutMs: uiTimeoutMs,
    onClose({ id, seq }, answer, expired) {
      pi?.write(answer);
      journal.withdraw(seq);
      mirror.advance({ type: "dialog_closed", id });
      roster.broadcast({ type: "dialog_closed", id });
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

  function publish(frame: ServerFrame, delivery: Delivery = {}, text = JSON.stringify(frame)): void {
    journal.append(text, delivery);
    mirror.advance(frame);
    roster.flush();
  }

  function onRecord(record: PiRecord, line: string): void {
    const seq = journal.newest() + 1;
    if (record.type === "extension_ui_request") {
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

  function noteStatus(next: Status): void {
    if (status && next.sessionState.sessionId !== status.sessionState.sessionId) replaced = true;
    if (!isDeepStrictEqual(next, status)) roster.broadcast({ type: "state", ...next });
    status = next;
  }

  function refreshStatus(): void {
    if (!pi) return;
    fetchStatus(pi, (next) => {
      noteStatus(next);
      if (replaced) sendPictures();
    });
  }

  function welcome(client: Client, picture: Picture): void {
    const { hello, socket, stream, key } = client;
    const sameServer = hello.serverId === undefined || hello.serverId === serverId;
    const from =
      sameServer && hello.lastSeq !== undefined && journal.canResume(hello.lastSeq) ? hello.lastSeq : undefined;
    const resumed = from !== undefined;
    const cursor = from ?? journal.newest();
    const frame: ServerFrame = {
      type: "welcome",
      protocolVersion: PROTOCOL_VERSION,
      serverId,
      cwd,
      ...picture,
      messages: resumed && hello.updates ? [] : picture.messages,
      currentSeq: journal.newest(),
      resumed,
      commands: commands.receiptFor(client),
    };
    socket.send(JSON.stringify(frame), () => client.outbox?.flush());
    if (!hello.updates) {
      // Such a client may not know `live`, so it gets what still stands as frames.
      const standing = [...picture.live.dialogs, ...(resumed ? [] : picture.live.decorations)];
      for (const request of standing.sort((a, b) => a.seq - b.seq)) {
        if (request.seq <= cursor) socket.send(JSON.stringify(request));
      }
    }
    client.outbox = createOutbox({
      socket,
      stream,
      journal,
      limits,
      cursor,
      wants: ({ to, update }) => (to === undefined || to === key) && (!update || hello.updates === true),
      onOverrun: () =>
        client.dismiss(new Refusal("SLOW_CLIENT", "This client fell too far behind. Reconnect to catch up.")),
    });
    client.outbox.flush();
    client.onWelcome();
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
        roster.broadcast({ type: "snapshot", ...picture, currentSeq: journal.newest() });
      }
      for (const client of newcomers()) welcome(client, picture);
    };
    mirror.fetchPicture(pi, onPicture, (error) => {
      fetchingPicture = false;
      // If Pi has died, they wait for the next one.
      if (pi) for (const client of newcomers()) client.dismiss(new Refusal("PI_PROCESS_ERROR", error));
    });
  }

  const listener: PiListener = {
    onRecord,
    lastState: () => status?.sessionState,
    onReady(started, sessionState) {
      pi = started;
      status ??= { sessionState };
      if (replaced || roster.all().length > 0) sendPictures();
    },
    onExit(ended, reason) {
      pi = undefined;
      replaced = true;
      dialogs.cancelAll();
      ended.failOpenCommands(reason);
      mirror.reset();
      roster.broadcast(new Refusal("PI_PROCESS_ERROR", reason).frame);
    },
  };

  return {
    listener,
    isReady: () => pi !== undefined,
    detach: roster.remove,

    attach(client: Client): void {
      roster.add(client);
      sendPictures();
    },

    command(client: Client, command: RpcCommand): void {
      commands.send(pi, client, command);
      // After the command, so that the run is marked as stopped by the time that the dialog lets it go on.
      if (command.type === "abort" || (mirror.live().running && STOPS_RUN.includes(command.type))) dialogs.cancelAll();
    },

    answer(client: Client, answer: RpcExtensionUIResponse): void {
      if (client.readOnly) throw new Refusal("READ_ONLY", "A read-only connection cannot answer dialogs.", answer.id);
      dialogs.answer(answer);
    },
  };
}
