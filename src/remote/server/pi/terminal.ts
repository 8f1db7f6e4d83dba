// The server's end of the relay from a terminal's Pi.
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { Rejection } from "../../protocol/rejection.ts";
import { RELAY_UPGRADE } from "../../relay.ts";
import type { Log } from "../log.ts";
import type { SessionPlace } from "./arguments.ts";
import { type OnRecord, type Pi, speakRpc } from "./source.ts";

export function placeIn({ url = "" }: IncomingMessage): SessionPlace {
  const { id, cwd, file } = Object.fromEntries(new URLSearchParams(url.slice(url.indexOf("?"))));
  if (!id || !cwd || !file) throw new Rejection("INVALID_HELLO", "A terminal names its session by id, cwd and file.");
  return { id, cwd, file };
}

/** To stop such a Pi is only to let go of it. */
export function acceptTerminal(stream: Duplex, recordBytes: number, note: Log, onRecord: OnRecord): Pi {
  stream.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${RELAY_UPGRADE}\r\n\r\n`);
  const exited = new Promise<void>((resolve) => stream.once("close", resolve));
  const stop = () => {
    stream.destroy();
    return exited;
  };
  stream.once("end", stop);
  const limit = { length: recordBytes, onExceeded: () => note("A terminal's Pi wrote too long a line.") };
  return speakRpc({ input: stream, output: stream, limit, onRecord, note }, { exited, stop });
}
