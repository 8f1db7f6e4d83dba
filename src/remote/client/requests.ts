import type { RpcCommand, RpcResponse } from "@earendil-works/pi-coding-agent";
import type { ClientFrame, Command, RequestFrame, Requests, ServerFrame, WelcomeFrame } from "../protocol/frames.ts";
import { LIMITS } from "../protocol/limits.ts";
import { isQuery } from "../protocol/parse.ts";

/** The `data` of the response to a command. */
type DataOf<Type extends RpcCommand["type"]> =
  Extract<RpcResponse, { command: Type; success: true }> extends { data: infer Data } ? Data : undefined;

/** A command to Pi. Resolves to undefined, whatever the command, if it was carried out but its response was lost. */
export type AskPi = <Sent extends Command>(command: Sent) => Promise<DataOf<Sent["type"]> | undefined>;

/** A request to the server itself. */
export type AskServer = <Method extends keyof Requests>(
  method: Method,
  fields: Requests[Method]["fields"],
) => Promise<Requests[Method]["data"]>;

type Asking = Extract<ClientFrame, { type: "command" | "request" }>;

interface Pending {
  frame: Asking;
  resolve(data: unknown): void;
  reject(error: Error): void;
}

/** Frames that await an answer. A command that changes anything is sent again only if it is known not to have arrived. */
export function createRequests(transmit: (frame: Asking) => void) {
  const open = new Map<string, Pending>();
  // From the clock, since a page keeps its `clientId` across a reload.
  let lastId = Date.now() * 1000;

  let ending: Error | undefined;

  function take(id: string | undefined): Pending | undefined {
    const pending = open.get(id ?? "");
    open.delete(id ?? "");
    return pending;
  }

  async function send<Data>(frameOf: (id: string) => Asking): Promise<Data> {
    if (ending) throw ending;
    const id = String(++lastId);
    const frame = frameOf(id);
    if (new TextEncoder().encode(JSON.stringify(frame)).length > LIMITS.frameBytes) {
      throw new Error(`That is more than the ${LIMITS.frameBytes / 2 ** 20} MiB that can be sent at once.`);
    }
    return new Promise((resolve, reject) => {
      open.set(id, { frame, resolve: resolve as Pending["resolve"], reject });
      transmit(frame);
    });
  }

  function failAll(error: Error): void {
    for (const id of open.keys()) take(id)?.reject(error);
  }

  const askPi: AskPi = (command) => send((id) => ({ type: "command", payload: { ...command, id } as Command }));
  const askServer: AskServer = (method, fields) =>
    send((id) => ({ ...fields, type: "request", id, method }) as RequestFrame);

  return {
    askPi,
    askServer,

    /** Returns whether the frame answered anything. */
    settle(frame: ServerFrame): boolean {
      const before = open.size;
      if (frame.type === "reply") take(frame.id)?.resolve(frame.data);
      else if (frame.type === "error") take(frame.id)?.reject(new Error(frame.message));
      else if (frame.type === "event" && frame.payload.type === "response") {
        const response = frame.payload;
        if (response.success) take(response.id)?.resolve("data" in response ? response.data : undefined);
        else take(response.id)?.reject(new Error(response.error));
      }
      return open.size < before;
    },

    /** After a new connection. The server's own requests can all be repeated. */
    reconcile({ commands, resumed }: Partial<WelcomeFrame> = {}): void {
      for (const [id, { frame }] of open) {
        // Ids count up, and a socket delivers in order.
        const isMissing = commands && Number(id) > Number(commands.last);
        if (frame.type === "request" || isQuery(frame.payload) || isMissing) transmit(frame);
        else if (!commands) {
          take(id)?.reject(new Error("The server restarted, so this may not have arrived. It was not sent again."));
        } else if (!resumed && !commands.unanswered.includes(id)) take(id)?.resolve(undefined);
      }
    },

    /** On leaving a session. The commands that go on there have not failed. */
    release(): void {
      for (const [id, { frame }] of open) {
        if (frame.type === "command") take(id)?.resolve(undefined);
        else take(id)?.reject(new Error("The session was left before the server answered."));
      }
    },

    failAll,

    /** Also fails all that is asked from now on. */
    end(error: Error): void {
      ending = error;
      failAll(error);
    },
  };
}
