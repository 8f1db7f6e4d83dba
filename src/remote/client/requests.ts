import type { RpcCommand, RpcResponse } from "@earendil-works/pi-coding-agent";
import type { WelcomeFrame } from "../protocol/frames.ts";
import { LIMITS } from "../protocol/limits.ts";
import { isQuery } from "../protocol/parse.ts";

/** The `data` of the response to a command. */
export type DataOf<Type extends RpcCommand["type"]> =
  Extract<RpcResponse, { command: Type; success: true }> extends { data: infer Data } ? Data : undefined;

/** Room for the frame around a command. */
const ENVELOPE_BYTES = 64;

interface Request {
  command: RpcCommand;
  resolve(data: unknown): void;
  reject(error: Error): void;
}

/** Commands that await a response. One that changes anything is sent again only if it is known not to have arrived. */
export function createRequests(transmit: (command: RpcCommand) => void) {
  const open = new Map<string, Request>();
  let lastId = 0;

  function take(id: string | undefined): Request | undefined {
    const request = open.get(id ?? "");
    open.delete(id ?? "");
    return request;
  }

  return {
    /** Resolves to undefined, whatever the command, if it was carried out but its response was lost. */
    send<Command extends RpcCommand>(plain: Command): Promise<DataOf<Command["type"]> | undefined> {
      const command = { ...plain, id: String(++lastId) };
      if (Buffer.byteLength(JSON.stringify(command)) > LIMITS.frameBytes - ENVELOPE_BYTES) {
        return Promise.reject(
          new Error(`That is more than the ${LIMITS.frameBytes / 2 ** 20} MiB that can be sent at once.`),
        );
      }
      return new Promise((resolve, reject) => {
        open.set(command.id, { command, resolve: resolve as Request["resolve"], reject });
        transmit(command);
      });
    },

    settle(response: RpcResponse): void {
      if (response.success) take(response.id)?.resolve("data" in response ? response.data : undefined);
      else take(response.id)?.reject(new Error(response.error));
    },

    /** False if no request has that id. */
    fail(id: string | undefined, message: string): boolean {
      const request = take(id);
      request?.reject(new Error(message));
      return request !== undefined;
    },

    reconcile({ commands, resumed }: WelcomeFrame): void {
      for (const [id, { command }] of open) {
        // Ids count up, and a socket delivers in order.
        if (isQuery(command) || (commands && Number(id) > Number(commands.last))) transmit(command);
        else if (!commands) this.fail(id, "The server restarted, so this may not have arrived. It was not sent again.");
        else if (!resumed && !commands.unanswered.includes(id)) take(id)?.resolve(undefined);
      }
    },

    failAll(message: string): void {
      for (const id of open.keys()) this.fail(id, message);
    },
  };
}
