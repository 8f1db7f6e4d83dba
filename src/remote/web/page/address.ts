// The fragment of the address: what is open, and for a moment the secret of a pairing link.
import { useEffect, useState } from "preact/hooks";
import type { Access } from "../../protocol/frames.ts";
import { useListener } from "./hooks.ts";
import { forgetAll, keep, recall } from "./storage.ts";

/** With a `path`, that file or folder is open. */
export interface ReviewPlace {
  view: "changes" | "files";
  path?: string;
}

export interface Address {
  token?: string;
  session?: string;
  /** What covers the session's conversation. */
  review?: ReviewPlace;
  /** The token is this tab's alone, and the browser has another to go back to. */
  isGuest: boolean;
}

export function linkTo(session?: string, review?: ReviewPlace): string {
  const fields = Object.entries({ session, ...review }).filter(([, value]) => value);
  return `#${new URLSearchParams(fields as string[][])}`;
}

export function goTo(session?: string, review?: ReviewPlace): void {
  location.hash = linkTo(session, review);
}

/** Changes the address without a step in the history. */
export function replaceAddress(session?: string): void {
  history.replaceState(null, "", location.pathname + location.search + (session ? linkTo(session) : ""));
  dispatchEvent(new Event("hashchange"));
}

const inAddress = (name: string) => new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;
const keepForTab = (key: string, text = "") => keep(key, text, "sessionStorage");

/** Takes a pairing link, or the bare token. */
export function pairWith(pasted: string): void {
  const fields = new URLSearchParams(pasted.slice(pasted.indexOf("#") + 1));
  const session = fields.get("session") ?? recall("wanted");
  keep("wanted", "");
  // Only for this tab and address, until the server has accepted it: a wrong or read-only link must not unpair the device.
  keepForTab("token", fields.get("token") ?? pasted);
  keepForTab("session", session);
  replaceAddress(session);
}

export const isPaired = (token: string) => token === recall("token");

export function tokenAccepted(token: string, access: Access): void {
  if (token !== recall("token", "sessionStorage") || (access !== "full" && recall("token"))) return;
  keep("token", token);
  keepForTab("token");
  dispatchEvent(new Event("hashchange"));
}

/** A device that has lost its pairing keeps nothing. */
export function tokenRefused(token: string): void {
  if (isPaired(token)) void forgetAll();
  else if (recall("token", "sessionStorage") === token) keepForTab("token");
  dispatchEvent(new Event("hashchange"));
}

function readAddress(): Address {
  if (inAddress("token") !== undefined) pairWith(location.hash);
  const [session, paired] = [inAddress("session"), recall("token")];
  if (paired && session !== recall("session", "sessionStorage")) keepForTab("token");
  const token = recall("token", "sessionStorage") ?? paired;
  // As from a notice. The pairing link may then open in another tab.
  if (!token && session) keep("wanted", session);
  const view = inAddress("view");
  const review = view === "changes" || view === "files" ? ({ view, path: inAddress("path") } as const) : undefined;
  return { token, session, review, isGuest: paired !== undefined && token !== paired };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(readAddress);
  const update = () => setAddress(readAddress());
  useListener("hashchange", update);
  // Another tab may pair or unpair, and it changes the drafts, which are drawn anew with all else.
  useListener("storage", update);
  useEffect(update, []);
  return address;
}
