import type { RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";
import { type DialogFrame, type HelloFrame, PROTOCOL_VERSION, type ServerFrame } from "../protocol/frames.ts";
import { createPrompts, type Prompts, type Shelf, shelfInMemory } from "./prompts.ts";
import { type AskPi, type AskServer, createRequests } from "./requests.ts";
import { newId, openUplink, type Uplink, type UplinkOptions } from "./uplink.ts";
import { advanceView, type Notice, type View, welcomed, withEarlier, withItem } from "./view.ts";

/** Which session to attach to. */
export type Target = Pick<HelloFrame, "session" | "cwd" | "fresh" | "takeover">;

export type Answer = { value: string } | { confirmed: boolean } | { cancelled: true };

export interface RemoteOptions extends UplinkOptions, Pick<HelloFrame, "share" | "tail" | "clientName"> {
  token?: string;
  /** One that was used before takes up its turn to write. */
  clientId?: string;
  shelf?: Shelf;
  isAway?(): boolean;
  readOnly?: boolean;
  target?: Target;
  /** Detaches, also before the first answer. */
  signal?: AbortSignal;
}

/** An attachment to a session, which lasts across lost connections. */
export interface Remote {
  url: string;
  /** Resolves after `close`; rejects when the server ends the attachment for good. */
  ended: Promise<void>;
  view(): View;
  subscribe(listener: () => void): () => void;
  /** Resolves once `condition` holds, and rejects if the attachment fails first. */
  until(condition: (view: View) => boolean): Promise<View>;
  prompts: Prompts;
  request: AskPi;
  askServer: AskServer;
  notify(level: Notice["level"], text: string): void;
  /** The dialog to put to the user. */
  nextDialog(): DialogFrame | undefined;
  answer(id: string, answer: Answer): void;
  /** Adds a page to the start of a history that `tail` cut. */
  loadEarlier(): Promise<void>;
  /** Goes to another session of the server. If that is refused, it stays where it is. */
  moveTo(target: Target): Promise<void>;
  /** Detaches. The session goes on. */
  close(): void;
}

/** Resolves at the first `welcome`. */
export async function attach(options: RemoteOptions): Promise<Remote> {
  const {
    token,
    readOnly = false,
    share,
    tail,
    clientName,
    signal,
    clientId = newId(),
    shelf = shelfInMemory(),
  } = options;
  const listeners = new Set<() => void>();
  /** Kept until the server closes the dialog, since an answer may be lost with its connection. */
  const answers = new Map<string, RpcExtensionUIResponse>();
  const requests = createRequests((frame) => link.send(frame));
  const prompts = createPrompts({ ...requests, shelf, view: () => view, onChange: () => show({ ...view }) });
  /** Why the session was stopped, to be said below the history that follows. */
  let parting: string | undefined;
  // Both are set by the first `welcome`, before anything can read them.
  let link: Uplink;
  let view: View;
  let position: Pick<HelloFrame, "serverId" | "lastSeq"> = {};
  let finish: (error?: Error) => void;
  const ended = new Promise<void>((resolve, reject) => {
    finish = (error) => (error ? reject(error) : resolve());
  });
  // A caller may start to wait for the end only after it has come.
  ended.catch(() => {});

  function show(next: View): void {
    for (const id of answers.keys()) if (!next.live.dialogs.some((dialog) => dialog.id === id)) answers.delete(id);
    view = next;
    for (const listener of listeners) listener();
  }

  const notify: Remote["notify"] = (level, text) => show(withItem(view, { role: "notice", level, text }));

  function onFrame(frame: ServerFrame): void {
    if (frame.type === "welcome") {
      if (!frame.resumed) position = { serverId: frame.serverId, lastSeq: frame.currentSeq };
      requests.reconcile(frame);
      show(welcomed(view, frame, readOnly));
      for (const answer of answers.values()) link.send(answer);
      if (parting) notify("info", parting);
      parting = undefined;
      if (view.access === "full") prompts.review(true);
      return;
    }
    if (frame.type === "fate") prompts.settle(frame.promptId, frame.fate);
    if ("seq" in frame) position.lastSeq = frame.seq;
    if (frame.type === "snapshot") position.lastSeq = frame.currentSeq;
    const isAnswer = requests.settle(frame);
    // An answer that was refused leaves its dialog to be asked again.
    if (frame.type === "error" && frame.code === "READ_ONLY") answers.delete(frame.id ?? "");
    if (frame.type !== "error" || !(isAnswer || frame.code === "DIALOG_CLOSED")) show(advanceView(view, frame));
    if (frame.type === "dialog_closed" || frame.type === "snapshot") prompts.review(false);
  }

  /** Never the first target again: two clients that took over at every reconnect would fight. */
  function whereWeWere(): Partial<HelloFrame> {
    // A server of one session may have been restarted with another.
    const isNamed = view.roots.length || view.access === "view";
    return { ...position, cwd: view.cwd, session: isNamed ? view.sessionState.sessionId : undefined };
  }

  function moveTo(target: Target): Promise<void> {
    return new Promise((resolve, reject) => {
      const own = openUplink(options, {
        hello: () => ({
          type: "hello",
          protocolVersion: PROTOCOL_VERSION,
          clientId,
          mode: readOnly ? "ro" : "rw",
          auth: token === undefined ? undefined : { type: "token", token },
          ...{ updates: true, fates: true, lazy: true, share, tail, clientName, away: options.isAway?.() },
          ...(own === link ? whereWeWere() : target),
        }),
        onFrame(frame) {
          if (own !== link) {
            const left = link;
            link = own;
            left?.close();
            requests.release();
            resolve();
          }
          onFrame(frame);
        },
        onLost(refusal) {
          if (refusal?.code === "SESSION_STOPPED") parting = refusal.message;
          if (own === link) show({ ...view, connection: "reconnecting" });
        },
        onEnd(error) {
          signal?.removeEventListener("abort", own.close);
          if (own !== link) return reject(error ?? new Error("Detached."));
          finish(error);
          // Commands that the user leaves running have not failed.
          if (error || view.connection === "reconnecting") requests.end(error ?? new Error("Detached."));
        },
      });
      signal?.addEventListener("abort", own.close);
    });
  }

  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  await moveTo(options.target ?? {});

  return {
    url: options.transport.url,
    ended,
    subscribe,
    moveTo,
    view: () => view,
    request: requests.askPi,
    askServer: requests.askServer,
    notify,
    prompts,
    nextDialog: () => view.live.dialogs.find(({ id }) => !answers.has(id)),
    close: () => link.close(),

    until: (condition) =>
      new Promise((resolve, reject) => {
        const check = () => {
          if (!condition(view)) return;
          unsubscribe();
          resolve(view);
        };
        const unsubscribe = subscribe(check);
        ended.catch(reject);
        check();
      }),

    answer(id, answer) {
      const frame = { type: "extension_ui_response", id, ...answer } as const;
      answers.set(id, frame);
      const isChoice = view.live.dialogs.some((dialog) => dialog.id === id && dialog.method === "select");
      if ("value" in answer && !isChoice) prompts.noteAnswer(id, answer.value, "answered");
      else prompts.settle(id, "taken");
      link.send(frame);
      show({ ...view });
    },

    async loadEarlier() {
      const { earlier } = view;
      if (!earlier) return;
      const page = await requests.askServer("history", { before: earlier.cursor, limit: tail });
      // The history may have been replaced meanwhile, or this page asked for twice.
      if (view.earlier === earlier) show(withEarlier(view, page));
    },
  };
}
