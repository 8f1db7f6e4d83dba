// A Pi in a terminal joins the server as its owner, by an HTTP upgrade whose query names the session. The two then
// speak Pi's RPC mode, with the signals of the hooks, so that the session cannot tell it from a Pi of its own.
import type { RpcCommand, RpcExtensionUIResponse } from "@earendil-works/pi-coding-agent";

export const RELAY_UPGRADE = "pi-terminal";

/** What the server sends. `attached` has a name for each client. */
export type ToTerminal = RpcCommand | RpcExtensionUIResponse | { type: "attached"; names: string[] };
