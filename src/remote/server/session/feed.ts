import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { historyOf } from "../../protocol/entries.ts";
import type { Live, ServerFrame, SessionActivity, Snapshot, WelcomeFrame } from "../../protocol/frames.ts";
import { PROTOCOL_VERSION } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { advanceLive, idleLive } from "../../protocol/live.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { fetchBranch, fetchStatus, type PiStatus } from "../pi/queries.ts";
import type { PiSource } from "../pi/source.ts";
import { accessOf, type Client, encode } from "./client.ts";
import { lastPage } from "./history.ts";
import { type Addressing, createReplayBuffer } from "./replay.ts";
import type { Roster } from "./roster.ts";

type Picture = Omit<Snapshot, "currentSeq">;

/** As much of the picture as the client asked for. */
function pictureFor({ hello }: Client, picture: Picture): Picture {
  return hello.tail === undefined ? picture : { ...picture, ...lastPage(picture.messages, hello.tail) };
}

interface FeedOptions {
  limits: Limits;
  roster: Roster;
  /** This session's part of `sharedReplayBytes`. */
  replayRoom(): number;
  /** None while Pi starts. */
  source(): PiSource | undefined;
  factsFor(client: Client): Pick<WelcomeFrame, "cwd" | "roots" | "commands">;
  onStatus(status: PiStatus): void;
  /** Every client has the present history. */
  onCurrent(): void;
}

/** Keeps a session's clients up to date: a picture to start from, and the frames that follow it. */
export function createFeed({ limits, roster, replayRoom, source, factsFor, onStatus, onCurrent }: FeedOptions) {
  const serverId = randomUUID();
  const replay = createReplayBuffer(limits);
  /** All that the server remembers for those who come later. The history stays with its source. */
  let live = idleLive();
  let status: PiStatus | undefined;
  /** The history was replaced, and attached clients have yet to hear of it. */
  let replaced = false;
  let fetching = false;

  const newcomers = () => roster.all().filter(({ outbox }) => !outbox);
  const needsHistory = (client: Client) =>
    client.outbox ? replaced : replaced || !client.hello.updates || !resumePoint(client);

  /** Where a client left off, if the replay buffer reaches that far. */
  function resumePoint({ hello: { lastSeq, serverId: known = serverId } }: Client): number | undefined {
    return known === serverId && lastSeq !== undefined && replay.canResume(lastSeq) ? lastSeq : undefined;
  }

  /** Starts a client's stream: at its `resumePoint`, or else at `picture`. */
  function welcome(client: Client, picture: Picture): void {
    const { hello, key } = client;
    const from = resumePoint(client);
    const resumed = from !== undefined;
    const cursor = from ?? replay.newest();
    const frame: WelcomeFrame = {
      ...{ type: "welcome", protocolVersion: PROTOCOL_VERSION, serverId, resumed, currentSeq: replay.newest() },
      ...{ access: accessOf(client), control: roster.controlFor(client), ...factsFor(client) },
      ...(resumed && hello.updates ? { ...picture, messages: [] } : pictureFor(client, picture)),
    };
    if (frame.access !== "full") frame.roots = [];
    // A client that wants no updates may not know `live`, so it gets what still stands as frames.
    const standing = hello.updates ? [] : [...live.dialogs, ...(resumed ? [] : live.decorations)];
    client.open([frame, ...standing.filter(({ seq }) => seq <= cursor).sort((a, b) => a.seq - b.seq)], {
      replay,
      cursor,
      wants: ({ to, update }) => (to === undefined || to === key) && (!update || hello.updates === true),
    });
  }

  function sendState(): void {
    if (status) roster.broadcast({ type: "state", ...status, jobs: live.jobs, terminal: live.terminal });
  }

  function noteStatus(next: PiStatus): void {
    if (status && next.sessionState.sessionId !== status.sessionState.sessionId) replaced = true;
    onStatus(next);
    if (isDeepStrictEqual(next, status)) return;
    status = next;
    sendState();
  }

  function deliver(fetched: PiStatus, branch: SessionEntry[] = []): void {
    const picture = { ...fetched, messages: historyOf(branch), live };
    if (replaced) {
      replaced = false;
      replay.cut();
      for (const client of roster.all().filter(({ hello }) => hello.updates)) {
        client.outbox?.send(encode({ type: "snapshot", ...pictureFor(client, picture), currentSeq: replay.newest() }));
      }
    }
    for (const client of newcomers()) welcome(client, picture);
    onCurrent();
  }

  /** One fetch serves all who wait, so that a crowd of viewers costs no more than one. */
  function sendPictures(): void {
    const from = source();
    if (!from || fetching) return;
    fetching = true;
    const withHistory = roster.all().some(needsHistory);
    let fetched: PiStatus | undefined;
    const finish = (branch?: SessionEntry[] | string) => {
      fetching = false;
      if (source() !== from) return sendPictures();
      if (!fetched || typeof branch === "string") {
        const refusal = new Rejection("PI_PROCESS_ERROR", `The session cannot be read. ${branch ?? ""}`);
        for (const client of newcomers()) client.dismiss(refusal);
        return onCurrent();
      }
      noteStatus(fetched);
      return !branch && roster.all().some(needsHistory) ? sendPictures() : deliver(fetched, branch);
    };
    fetchStatus(from, (next) => {
      fetched = next;
      if (!withHistory) finish();
    });
    if (withHistory) fetchBranch(from, finish);
  }

  return {
    replay,
    sendPictures,
    live: () => live,
    cost: () => status?.stats?.cost,

    activity(): SessionActivity {
      if (live.dialogs.length > 0 || live.terminal?.question) return "waiting";
      return live.running || live.compaction || live.shells.length > 0 ? "working" : "idle";
    },

    publish(frame: ServerFrame, delivery: Addressing = {}, text = JSON.stringify(frame)): void {
      replay.append(text, delivery);
      live = advanceLive(live, frame);
      roster.flush();
      const sent = roster.all().reduce((least, { outbox }) => Math.min(least, outbox?.cursor() ?? least), Infinity);
      replay.shed(Math.min(sent, replay.newest()), replayRoom());
    },

    amend(fields: Partial<Live>): void {
      live = { ...live, ...fields };
      sendState();
    },

    closeDialog(id: string, seq: number): void {
      replay.withdraw(seq);
      live = advanceLive(live, { type: "dialog_closed", id });
      roster.broadcast({ type: "dialog_closed", id });
    },

    refreshStatus(): void {
      const from = source();
      if (!from) return;
      fetchStatus(from, (next) => {
        if (next && source() === from) noteStatus(next);
        if (replaced) sendPictures();
      });
    },

    /** What clients have is out of date. The next picture goes to all of them. */
    replace(): void {
      replaced = true;
    },

    /** What was going on has ended with its conversation, or with its Pi. Dialogs close by themselves. */
    reset(): void {
      live = { ...idleLive(), dialogs: live.dialogs, shells: live.shells };
    },
  };
}
