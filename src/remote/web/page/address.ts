// The fragment of the address: the session that is open, and for a moment the secret of a pairing link.
import { useEffect, useState } from "preact/hooks";
import type { Access } from "../../protocol/frames.ts";
import { keep, recall } from "./storage.ts";

export interface Address {
  token?: string;
  session?: string;
}

export const linkTo = (session?: string) => (session ? `#${new URLSearchParams({ session })}` : "#");

export function go(session?: string): void {
  location.hash = linkTo(session);
}

/** Changes the address without a step in the history. */
export function replaceAddress(session?: string): void {
  history.replaceState(null, "", location.pathname + location.search + (session ? linkTo(session) : ""));
  dispatchEvent(new Event("hashchange"));
}

/** Takes a pairing link, or the bare token. */
export function pairWith(pasted: string): void {
  const fields = new URLSearchParams(pasted.slice(pasted.indexOf("#") + 1));
  // Only for this tab, until the server has accepted it: a wrong or read-only link must not unpair the device.
  keep("token", fields.get("token") ?? pasted, "sessionStorage");
  offered = fields.get("token") ?? pasted;
  replaceAddress(fields.get("session") ?? undefined);
}

/** Also in memory, for a browser that stores nothing. */
let offered = recall("token", "sessionStorage");

export function tokenAccepted(token: string, access: Access): void {
  if (access === "full" || !recall("token")) keep("token", token);
}

export function tokenRefused(token: string): void {
  for (const area of ["localStorage", "sessionStorage"] as const)
    if (recall("token", area) === token) keep("token", "", area);
}

function readAddress(): Address {
  if (new URLSearchParams(location.hash.slice(1)).has("token")) pairWith(location.hash);
  const session = new URLSearchParams(location.hash.slice(1)).get("session") ?? undefined;
  return { token: offered || recall("token"), session };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(readAddress);
  useEffect(() => {
    const update = () => setAddress(readAddress());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return address;
}
