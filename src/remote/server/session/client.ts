import type { Access, HelloFrame, ServerFrame } from "../../protocol/frames.ts";
import type { Rejection } from "../../protocol/rejection.ts";
import type { Grant } from "../access/gate.ts";
import type { Outbox } from "./outbox.ts";
import type { KeptFrame, ReplayBuffer } from "./replay.ts";

/** A connection that has been admitted. */
export interface Client {
  /** Link, mode and `clientId`: a viewer that borrows another's id must not displace it, or get its responses. */
  key: string;
  /** It can never write. One that can may still have to wait for its turn. */
  readOnly: boolean;
  grant: Grant;
  hello: HelloFrame;
  /** Nobody is looking at it, as at a hidden page. */
  away: boolean;
  /** Set by `open`. */
  outbox?: Outbox;
  /** When it was last heard, if it was dropped for its silence. It may have missed all that came later. */
  silentSince?: number;
  isConnected(): boolean;
  /** Sends the first frames, and from then on what `replay` holds after `cursor`. */
  open(first: ServerFrame[], feed: { replay: ReplayBuffer; cursor: number; wants(entry: KeptFrame): boolean }): void;
  /** Sends the error and closes the connection. */
  dismiss(refusal: Rejection): void;
}

export const encode = (frame: ServerFrame) => Buffer.from(JSON.stringify(frame));

export const accessOf = ({ grant }: Client): Access => (grant.onlySession === undefined ? "full" : "view");
