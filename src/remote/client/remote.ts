import { randomUUID } from "node:crypto";
import type { RpcCommand, RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";
import { type ErrorCode, type ErrorFrame, PROTOCOL_VERSION, type ServerFrame } from "../protocol/frames.ts";
import { dial } from "./dial.ts";
import { createRequests } from "./requests.ts";
import { advanceView, type Notice, type View, welcomed, withItem } from "./view.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** A connection that lasted this long resets the backoff. */
const STEADY_MS = 1000;

/** Errors that another attempt would only repeat, with what to do about each. */
const FINAL: Partial<Record<ErrorCode, string>> = {
  CLIENT_ALREADY_CONNECTED: ". Use --takeover to displace it, or --read-only to watch.",
  INCOMPATIBLE_PROTOCOL: " Install the same version of pi-hashline on both machines.",
  INVALID_HELLO: "",
  REPLACED: "",
  TAKEN_OVER: " Use --takeover to take it back.",
  UNAUTHORIZED: " The client takes its token from --token-file or PI_SERVER_TOKEN.",
};

export interface RemoteOptions {
  url: string;
  token?: string;
  readOnly?: boolean;
  takeover?: boolean;
  /** How long to go on reconnecting. For ever, by default. */
  patienceMs?: number;
}

export type Remote = Awaited<ReturnType<typeof attach>>;

/** Attaches to a session, and stays attached across lost connections. Rejects if the first attempt fails. */
export async function attach({ url, token, readOnly = false, takeover, patienceMs = Infinity }: RemoteOptions) {
  const clientId = randomUUID();
  const listeners = new Set<() => void>();
  /** Kept until the server closes the dialog, since an answer may be lost with its connection. */
  const answers = new Map<string, RpcExtensionUIResponse>();
  const requests = createRequests((payload) => online && line.send({ type: "command", payload }));
  let view: View | undefined;
  let position: { serverId: string; lastSeq: number } | undefined;
  let line: ReturnType<typeof dial>;
  let online = false;
  let closing = false;
  let lastError: ErrorFrame | undefined;
  let retry: NodeJS.Timeout | undefined;
  let retryMs = FIRST_RETRY_MS;
  let changedAt = Date.now();
  let finish: (error?: Error) => void = () => {};
  const ended = new Promise<void>((resolve, reject) => {
    finish = (error) => {
      if (error) reject(error);
      else resolve();
      // Commands that the user leaves running have not failed.
      if (error || view?.connection === "reconnecting") requests.failAll(error?.message ?? "Detached.");
    };
  });

  function show(next: View): void {
    for (const id of answers.keys()) if (!next.live.dialogs.some((dialog) => dialog.id === id)) answers.delete(id);
    view = next;
    for (const listener of listeners) listener();
  }

  function onFrame(frame: ServerFrame): void {
    lastError = frame.type === "error" ? frame : undefined;
    if (frame.type === "welcome") {
      if (!frame.resumed || !position) position = { serverId: frame.serverId, lastSeq: frame.currentSeq };
      [online, changedAt] = [true, Date.now()];
      requests.reconcile(frame);
      show(welcomed(view, frame));
      for (const answer of answers.values()) line.send(answer);
    } else if (online && view && position) {
      if ("seq" in frame) position.lastSeq = frame.seq;
      if (frame.type === "snapshot") position.lastSeq = frame.currentSeq;
      if (frame.type === "event" && frame.payload.type === "response") requests.settle(frame.payload);
      if (frame.type !== "error" || !isHandled(frame)) show(advanceView(view, frame));
    }
  }

  function isHandled({ code, id, message }: ErrorFrame): boolean {
    return requests.fail(id, message) || code in FINAL || code === "SLOW_CLIENT" || code === "DIALOG_CLOSED";
  }

  function onClose(cause: string): void {
    if (online) {
      if (Date.now() - changedAt >= STEADY_MS) retryMs = FIRST_RETRY_MS;
      [online, changedAt] = [false, Date.now()];
    }
    const advice = lastError && FINAL[lastError.code];
    if (closing) finish();
    else if (!view || advice !== undefined || Date.now() - changedAt > patienceMs) {
      finish(new Error(lastError ? lastError.message + (advice ?? "") : cause));
    } else {
      show({ ...view, connection: "reconnecting" });
      // Jitter keeps a crowd of viewers from returning at once.
      retry = setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    }
  }

  function connect(): void {
    [retry, lastError] = [undefined, undefined];
    const hello = {
      type: "hello",
      protocolVersion: PROTOCOL_VERSION,
      clientId,
      mode: readOnly ? "ro" : "rw",
      auth: token === undefined ? undefined : ({ type: "token", token } as const),
      // Only at first: two clients that took over at every reconnect would fight.
      takeover: takeover && !view,
      updates: true,
      ...position,
    } as const;
    line = dial({ url, hello, onFrame, onClose });
  }

  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  /** Resolves once `condition` holds, and rejects if the attachment fails first. */
  function until(condition: (view: View) => boolean): Promise<View> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (!view || !condition(view)) return;
        unsubscribe();
        resolve(view);
      };
      const unsubscribe = subscribe(check);
      ended.catch(reject);
      check();
    });
  }

  connect();
  const first = await until(() => true);
  const current = () => view ?? first;

  return {
    url,
    readOnly,
    /** Resolves after `close`; rejects when the server ends the attachment for good. */
    ended,
    subscribe,
    until,
    view: current,
    request: <Command extends RpcCommand>(command: Command) => requests.send(command),
    notify: (level: Notice["level"], text: string) => show(withItem(current(), { role: "notice", level, text })),

    /** The dialog to put to the user. */
    nextDialog: () => current().live.dialogs.find(({ id }) => !answers.has(id)),

    answer(id: string, answer: { value: string } | { confirmed: boolean } | { cancelled: true }): void {
      const frame = { type: "extension_ui_response", id, ...answer } as const;
      answers.set(id, frame);
      if (online) line.send(frame);
      show(current());
    },

    /** Detaches. The session goes on. */
    close(): void {
      closing = true;
      if (!retry) line.close();
      else {
        clearTimeout(retry);
        finish();
      }
    },
  };
}
