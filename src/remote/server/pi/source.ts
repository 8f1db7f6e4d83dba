import type { Readable, Writable } from "node:stream";
import type { RpcCommand, RpcExtensionUIRequest, RpcResponse } from "@earendil-works/pi-coding-agent";
import { recordIn } from "../../../base/guards.ts";
import { messageOf } from "../../../base/tool-error.ts";
import { type LineLimit, readLines } from "../../lines.ts";
import type { PiEvent } from "../../protocol/frames.ts";

export type PiRecord = PiEvent | RpcExtensionUIRequest;

/** What answers for a session: its Pi, or its file while it has none. */
export interface PiSource {
  /**
   * Sends a command under a new id, and returns that id. The answer comes by callback, not by promise, so that it is
   * handled exactly between the events that Pi wrote before and after it.
   */
  request(command: RpcCommand, onResponse: (response: RpcResponse) => void): string;
}

/** A running Pi, which the server has started or a terminal has brought. */
export interface Pi extends PiSource {
  exited: Promise<unknown>;
  write(record: object): void;
  /** Answers every open command with a failure. */
  failOpenCommands(error: string): void;
  stop(): Promise<void>;
}

/** `line` is the record as Pi wrote it. */
export type OnRecord = (record: PiRecord, line: string, from: Pi) => void;

interface RpcOptions {
  input: Readable;
  output: Writable;
  limit: LineLimit;
  onRecord: OnRecord;
  /** A line that is no record, or one that could not be handled. */
  note(line: string): void;
}

/** Speaks Pi's RPC mode. `life` is the rest of that Pi. */
export function speakRpc<Life extends Pick<Pi, "exited" | "stop">>(options: RpcOptions, life: Life): Pi & Life {
  const { input, output, limit, onRecord, note } = options;
  const waiting = new Map<string, { type: string; onResponse(response: RpcResponse): void }>();
  let lastId = 0;

  function dispatch(line: string): void {
    const record = recordIn(line) as PiRecord | RpcResponse | undefined;
    if (typeof record?.type !== "string") note(line);
    else if (record.type !== "response") onRecord(record, line, pi);
    else if (record.id !== undefined) {
      const request = waiting.get(record.id);
      waiting.delete(record.id);
      request?.onResponse(record);
    }
  }

  // Neither an endless line nor a malformed record may take down the server, and the other sessions with it.
  const onLine = (line: string) => {
    try {
      dispatch(line);
    } catch (error) {
      note(`A record of Pi's could not be handled: ${messageOf(error)}`);
    }
  };
  readLines(input, onLine, limit);
  // A write to a dead Pi fails; its exit is what gets reported.
  output.on("error", () => {});

  const pi: Pi & Life = {
    ...life,
    write: (record) => void output.write(`${JSON.stringify(record)}\n`),

    request(command, onResponse) {
      const id = `pi-server-${++lastId}`;
      pi.write({ ...command, id });
      waiting.set(id, { type: command.type, onResponse });
      return id;
    },

    failOpenCommands(error) {
      const open = [...waiting];
      waiting.clear();
      for (const [id, { type, onResponse }] of open) {
        onResponse({ id, type: "response", command: type, success: false, error });
      }
    },
  };
  return pi;
}

/** Pi's response to a command, or undefined if it exits first. */
export function ask(pi: Pi, command: RpcCommand): Promise<RpcResponse | undefined> {
  return new Promise((resolve) => {
    void pi.exited.then(() => resolve(undefined));
    pi.request(command, resolve);
  });
}
