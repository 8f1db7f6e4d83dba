// Keeps the address and the attached session in step, whichever of them moves.
import { useEffect, useRef, useState } from "preact/hooks";
import { attach, type Remote, type Target } from "../../client/remote.ts";
import { newId } from "../../client/uplink.ts";
import type { View } from "../../client/view.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { goTo, replaceAddress } from "./address.ts";
import { folderOf, noteFolder, shelf } from "./draft.ts";
import { keep, recall } from "./storage.ts";
import { transport } from "./transport.ts";

const PAGE_OF_MESSAGES = 60;
/** Frames can come far faster than they are worth drawing. */
const DRAW_MS = 40;

/** With neither `remote` nor `error`, it is being opened. */
export interface Attachment {
  target: Target;
  remote?: Remote;
  error?: Error;
}

function deviceName(): string {
  const device = /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0];
  return device ? `A browser on ${device}` : "A desktop browser";
}

/** The same after a reload, so that the tab keeps its turn to write. */
function tabId(id = recall("client", "sessionStorage") ?? newId()): string {
  keep("client", id, "sessionStorage");
  return id;
}

const targetOf = (session: string): Target => ({ session, cwd: folderOf(session) });
const isAway = () => document.hidden;

export function useAttachment(token: string, session: string | undefined) {
  const [attachment, setAttachment] = useState<Attachment>();
  const current = useRef<{ session?: string; detach: AbortController }>(undefined);

  async function open(target: Target | undefined): Promise<void> {
    current.current?.detach.abort();
    const own = { session: target?.session, detach: new AbortController() };
    const { signal } = own.detach;
    current.current = own;
    setAttachment(target && { target });
    if (!target) return;
    try {
      const options = { transport, token, target, signal, tail: PAGE_OF_MESSAGES, clientName: deviceName() };
      const remote = await attach({
        ...options,
        shelf,
        isAway,
        clientId: tabId(),
        share: true,
        insistent: true,
        loyal: true,
      });
      const tellPresence = () => remote.askServer("presence", { away: isAway() }).catch(() => {});
      document.addEventListener("visibilitychange", tellPresence, { signal });
      void tellPresence();
      let noted: string | undefined;
      const follow = () => {
        const { sessionState, cwd, items, access } = remote.view();
        const { sessionId } = sessionState;
        if (signal.aborted) return;
        const folder = access === "full" && !items.some(({ role }) => role === "user") ? cwd : "";
        if (noted !== sessionId + folder) noteFolder(sessionId, folder);
        noted = sessionId + folder;
        if (sessionId === own.session) return;
        const isFirst = own.session === undefined;
        own.session = sessionId;
        (isFirst ? goTo : replaceAddress)(sessionId);
      };
      remote.subscribe(follow);
      follow();
      setAttachment({ target, remote });
      await remote.ended;
      // By /quit.
      if (!signal.aborted) goTo();
    } catch (error) {
      if (signal.aborted || !(error instanceof Error)) return;
      const again = own.session ? targetOf(own.session) : target;
      // A copy of this tab has its id.
      if (!(error instanceof Rejection && error.code === "REPLACED")) return setAttachment({ target: again, error });
      tabId(newId());
      await open(again);
    }
  }

  useEffect(() => {
    if (session !== current.current?.session) void open(session ? targetOf(session) : undefined);
  }, [session]);
  useEffect(() => () => current.current?.detach.abort(), []);

  return {
    attachment,
    start: (cwd: string) => void open({ cwd, fresh: true }),
    retry: () => void open(attachment?.target),
    leave(): void {
      void open(undefined);
      goTo();
    },
  };
}

export function useView(remote: Remote): View {
  const [view, setView] = useState(remote.view);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const draw = () => {
      timer = undefined;
      setView(remote.view());
    };
    draw();
    const unsubscribe = remote.subscribe(() => {
      timer ??= setTimeout(draw, DRAW_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [remote]);
  return view;
}
