import { setTimeout as sleep } from "node:timers/promises";
import type { RpcCommand, RpcExtensionUIResponse, RpcResponse, SessionEntry } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../base/tool-error.ts";
import { watchSize } from "../../file-watch.ts";
import type { Command, Fate, ServerFrame } from "../../protocol/frames.ts";
import type { Limits } from "../../protocol/limits.ts";
import { isDialog } from "../../protocol/live.ts";
import { isQuery } from "../../protocol/parse.ts";
import { Rejection } from "../../protocol/rejection.ts";
import type { ToTerminal } from "../../relay.ts";
import type { SessionPlace } from "../pi/arguments.ts";
import { LABEL_COMMAND, type Signal } from "../pi/hooks.ts";
import { fetchBranch } from "../pi/queries.ts";
import { ask, type OnRecord, type Pi, type PiRecord } from "../pi/source.ts";
import type { SupervisorOptions } from "../pi/supervisor.ts";
import { createAttention, type Occasion } from "./attention.ts";
import { accessOf, type Client, encode } from "./client.ts";
import { createCommands } from "./commands.ts";
import { createDialogs } from "./dialogs.ts";
import { createFeed } from "./feed.ts";
import { createLife, type LifeOptions, WIND_DOWN_MS } from "./life.ts";
import { type Fates, trackPrompts } from "./prompts.ts";
import type { Addressing } from "./replay.ts";
import { createRoster } from "./roster.ts";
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
const STARTING = "Pi is starting. Try again in a moment.";

/** What all of a server's sessions have in common. */
export interface SessionSettings extends SupervisorOptions {
  uiTimeoutMs: number;
  limits: Limits;
  roots: string[];
  notify?(place: SessionPlace, occasion: Occasion): void;
}

export interface SessionOptions extends SessionSettings, Pick<LifeOptions, "makeRoom" | "onFailure"> {
  /** The conversation to open. With none, Pi's arguments decide. */
  place?: SessionPlace;
  fates: Fates;
  replayRoom(): number;
  /** Throws a `Rejection` if this Pi may not open that session file. */
  checkSwitch?(file: string): void;
  /** Its place, its figures, its clients or its activity may have changed. */
  onChange(): void;
}

export type Session = ReturnType<typeof createSession>;

/** One conversation and the clients that are attached to it. */
export function createSession(options: SessionOptions) {
  const { uiTimeoutMs, limits, roots, fates } = options;
  const roster = createRoster(limits);
  /** The prompts whose fate is not final. */
  const unsettled = new Set<string>();
  const watch = watchSize(() => {
    feed.replace();
    feed.sendPictures();
  });
  const whereabouts = createWhereabouts({ ...options, onSignal });
  const { place } = whereabouts;
  const life = createLife(options, {
    onRecord,
    place,
    onExit,
    onReady(sessionState) {
      if (sessionState) whereabouts.noteState(sessionState);
      // The file may have grown since the clients were sent it.
      feed.replace();
      if (roster.all().length > 0) feed.sendPictures();
      else if (commands.unanswered().length > 0) life.release();
      onChange();
    },
    onAsleep() {
      onChange();
      // After those who waited for Pi have heard.
      setImmediate(feed.sendPictures);
    },
  });
  const { pi, source, wake, terminal } = life;
  const feed = createFeed({
    ...{ limits, roster, source, replayRoom: options.replayRoom },
    factsFor: (client) => ({ cwd: place()?.cwd ?? options.cwd, roots, commands: commands.receiptFor(client) }),
    onCurrent: () => pi() && life.release(),
    onStatus({ sessionState }) {
      if (pi()) whereabouts.noteState(sessionState);
      dismissOutsiders();
      onChange();
    },
  });
  const { replay, live, activity } = feed;
  const prompts = trackPrompts({ live, announce });
  const ownPrompts = () => (terminal() ? undefined : prompts);
  const commands = createCommands({ replay, roster, prompts: ownPrompts, limits, publish, onChange: afterCommand });
  const attention = createAttention({
    ...{ live, limits, clients: roster.all },
    notify(occasion) {
      const where = place();
      if (where && !life.isStopping()) options.notify?.(where, occasion);
    },
  });
  const dialogs = createDialogs({
    // The person at a terminal takes as long as they like.
    timeoutMs: () => (terminal() ? 0 : uiTimeoutMs),
    onClose({ id, seq }, answer, expired) {
      pi()?.write(answer);
      fates.set(id, "value" in answer ? "taken" : "returned");
      feed.closeDialog(id, seq);
      onChange();
      if (!expired) return;
      roster.broadcast(
        new Rejection("EXTENSION_UI_TIMEOUT", "A dialog got no answer in time and was cancelled.", id).frame,
      );
    },
  });

  function onChange(): void {
    // While a session is stored, a Pi outside the server may write to it, and says nothing.
    watch(!life.isAwake() && roster.all().length > 0 ? place()?.file : undefined);
    options.onChange();
  }

  function tellWhoIsAttached(): void {
    // The holder of a read-only link does not get to write on the owner's screen.
    const nameOf = (client: Client) => (accessOf(client) === "view" ? "a read-only link" : client.hello.clientName);
    const names = roster.all().map((client) => nameOf(client) ?? "a client");
    terminal()?.write({ type: "attached", names } satisfies ToTerminal);
  }

  function announce(promptId: string, fate: Fate): void {
    unsettled[fate === "held" || fate === "queued" ? "add" : "delete"](promptId);
    fates.set(promptId, fate);
    for (const { hello, outbox } of roster.all())
      if (hello.fates) outbox?.send(encode({ type: "fate", promptId, fate }));
  }

  function publish(frame: ServerFrame, delivery?: Addressing, text?: string): void {
    const before = activity();
    feed.publish(frame, delivery, text);
    attention.onFrame(frame);
    if (activity() !== before) onChange();
  }

  function afterCommand(): void {
    feed.refreshStatus();
    life.noteUnwritten();
  }

  function onRecord(record: PiRecord, line: string, from: Pi): void {
    const seq = replay.newest() + 1;
    if (record.type === "extension_ui_request") {
      if (whereabouts.intercept(record, from)) return;
      const frame = { ...record, seq };
      // What Pi says as it starts would be gone with the picture that follows.
      if (!pi() && record.method === "notify") life.whenReady(() => publish({ ...record, seq: replay.newest() + 1 }));
      else publish(frame);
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
      ownPrompts()?.onEvent(record, (id = "") =>
        from.request({ type: "prompt", message: `/${LABEL_COMMAND} ${id}` }, () => {}),
      );
      // Pi would keep them for some later run.
      if (record.type === "agent_settled" && prompts.ownsQueue()) clearQueue(from);
      if (CHANGES_STATUS.includes(record.type)) feed.refreshStatus();
    }
  }

  function clearQueue(of: Pi): void {
    of.request({ type: "clear_queue" }, (response) => {
      if (response.success && response.command === "clear_queue") prompts.onCleared(response.data);
    });
  }

  /** A read-only link must not follow this Pi to another conversation, nor a newcomer that named this one. */
  function dismissOutsiders(): void {
    for (const client of roster.all()) {
      // With no roots there is one Pi, and it is every client's.
      const named = client.outbox || roots.length === 0 ? undefined : client.hello.session;
      const wanted = client.grant.onlySession ?? named;
      if (wanted === undefined || whereabouts.isAt(wanted)) continue;
      client.dismiss(new Rejection("SESSION_MOVED", "This Pi has gone on to another session. Attach again."));
    }
  }

  function onSignal(signal: Signal): void {
    dialogs.onSignal(signal);
    dismissOutsiders();
    if (signal.type === "live") {
      feed.amend(signal.live);
      attention.check();
      onChange();
    }
    if (signal.type === "fate") announce(signal.promptId, signal.fate);
    if (signal.type === "typed") attention.onKey();
    if (signal.type === "changed") feed.refreshStatus();
    if (signal.type === "left") {
      prompts.onLeft();
      life.saveUnwritten();
      feed.reset();
    }
    if (signal.type === "opened" || signal.type === "branched") {
      // Noted at once: Pi may have gone on again by the time that it reports its state.
      if (pi()) feed.replace();
      onChange();
      feed.refreshStatus();
    }
  }

  /** Stops whatever asks, too: a dialog that follows is declined until all that was going on has ended. */
  function declineDialogs(): void {
    for (const open of commands.unanswered()) open.stopped = open.command.type !== "bash";
    dialogs.cancelAll(() => !life.isStopping() && !commands.unanswered().some(({ stopped }) => stopped));
  }

  function onExit(reason: string, isCrash: boolean): void {
    if (isCrash) attention.onCrash(reason);
    dialogs.cancelAll();
    feed.reset();
    feed.replace();
    for (const id of terminal() ? unsettled : prompts.onExit()) {
      // A terminal that only lost its connection says again what it has.
      fates.forget(id);
      fates.settle(place()?.id ?? "", id).then(
        (fate) => announce(id, fate),
        () => {},
      );
    }
    // After the failures of its open commands.
    if (isCrash) queueMicrotask(() => roster.broadcast(new Rejection("PI_PROCESS_ERROR", reason).frame));
    onChange();
  }

  /** As a client's Stop. */
  async function interrupt(running: Pi): Promise<void> {
    clearQueue(running);
    const aborted = Promise.all([ask(running, { type: "abort_bash" }), ask(running, { type: "abort" })]);
    declineDialogs();
    await aborted;
    while (pi() && live().shells.length > 0) await sleep(10);
  }

  function command(client: Client, sent: Command): void {
    const { promptId } = sent;
    if (!isQuery(sent)) roster.checkWriter(client);
    // The hooks ask as well, but can only cancel the switch, which tells a program nothing.
    if (sent.type === "switch_session") whereabouts.checkSwitch(sent.sessionPath);
    if (promptId !== undefined && fates.get(promptId)) {
      throw new Rejection("INVALID_COMMAND", "That prompt was sent before, or has gone back to its draft.");
    }
    const open = commands.accept(client, sent);
    if (promptId !== undefined) announce(promptId, "held");
    const send = (failure?: Rejection) => {
      try {
        const target = source();
        if (failure || !target) throw failure ?? new Rejection("PI_PROCESS_ERROR", STARTING);
        commands.send(target, open);
        // After the command, so that the run is marked as stopped by the time that the dialog lets it go on.
        if (sent.type === "abort" || (live().running && STOPS_RUN.includes(sent.type))) declineDialogs();
      } catch (error) {
        if (promptId !== undefined) announce(promptId, "returned");
        commands.refuse(open, error instanceof Rejection ? error : new Rejection("INTERNAL_ERROR", messageOf(error)));
      }
    };
    if (roster.controlFor(client).writing) wake().catch(() => {});
    life.whenReady(send);
  }

  /** Ending its Pi now would interrupt nothing. */
  const isIdle = () =>
    source() !== undefined &&
    !terminal() &&
    activity() === "idle" &&
    !live().jobs?.length &&
    commands.unanswered().length === 0;

  return {
    place,
    wake,
    command,
    pid: life.pid,
    roster,
    refresh: feed.refreshStatus,
    holdsUnwritten: life.holdsUnwritten,
    isReady: () => pi() !== undefined,
    overview: () => ({
      state: life.isAwake() ? activity() : ("stored" as const),
      clients: roster.all().length,
      cost: feed.cost(),
      jobs: live().jobs?.length || undefined,
      terminal: live().terminal && (true as const),
    }),
    isUnused: () => isIdle() && roster.all().length === 0,

    stop: () => life.stop(interrupt),

    join(accept: (onRecord: OnRecord) => Pi): void {
      life.join(accept, () => live().running);
      tellWhoIsAttached();
    },

    /** Stops the work of a terminal's Pi, which is not the server's to end. Undefined if it has no such Pi. */
    stopAtTerminal(): Promise<void> | undefined {
      const joined = terminal();
      return joined && Promise.race([interrupt(joined), sleep(WIND_DOWN_MS)]);
    },

    /** Leaves the session to another Pi, if its own has nothing to do. */
    async giveWay(): Promise<void> {
      if (!pi() || !isIdle()) throw new Rejection("SESSION_IN_USE", "Its Pi is at work.");
      await life.giveWay();
    },

    /** Throws if it is refused. With `withPi`, its `welcome` waits for one. */
    attach(client: Client, withPi: boolean): void {
      roster.add(client);
      tellWhoIsAttached();
      if (withPi) wake().catch(client.dismiss);
      // Only its file knows what has happened since.
      if (!life.isAwake()) replay.cut();
      feed.sendPictures();
      onChange();
    },

    detach(client: Client): void {
      if (!roster.remove(client)) return;
      attention.onLookAway(client);
      tellWhoIsAttached();
      onChange();
    },

    setAway(client: Client, away: boolean): void {
      if (away) attention.onLookAway(client);
      client.away = away;
    },

    answer(client: Client, answer: RpcExtensionUIResponse): void {
      roster.checkWriter(client);
      dialogs.answer(answer);
    },

    branch: (leafId?: string) =>
      new Promise<SessionEntry[]>((resolve, reject) => {
        const fail = (why: string) => reject(new Rejection("PI_PROCESS_ERROR", why));
        const from = pi() ?? life.stored;
        if (from) fetchBranch(from, (branch) => (typeof branch === "string" ? fail(branch) : resolve(branch)), leafId);
        else fail(STARTING);
      }),

    /** A command of the server's own. */
    async ask(own: RpcCommand): Promise<RpcResponse> {
      await wake();
      const running = pi();
      const response = running && (await ask(running, own));
      if (!response?.success) throw new Rejection("PI_PROCESS_ERROR", response?.error ?? STARTING);
      afterCommand();
      return response;
    },
  };
}
