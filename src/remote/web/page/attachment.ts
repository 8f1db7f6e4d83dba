// Keeps the address and the attached session in step, whichever of them moves.
import { useEffect, useRef, useState } from "preact/hooks";
import { attach, type Remote, type Target } from "../../client/remote.ts";
import type { View } from "../../client/view.ts";
import { go, replaceAddress } from "./address.ts";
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
      const remote = await attach({ ...options, share: true, insistent: true });
      const follow = () => {
        const { sessionId } = remote.view().sessionState;
        if (sessionId === own.session || signal.aborted) return;
        const isFirst = own.session === undefined;
        own.session = sessionId;
        (isFirst ? go : replaceAddress)(sessionId);
      };
      remote.subscribe(follow);
      follow();
      setAttachment({ target, remote });
      await remote.ended;
      // By /quit.
      if (!signal.aborted) go();
    } catch (error) {
      if (signal.aborted || !(error instanceof Error)) return;
      setAttachment({ target: own.session ? { session: own.session } : target, error });
    }
  }

  useEffect(() => {
    if (session !== current.current?.session) void open(session ? { session } : undefined);
  }, [session]);
  useEffect(() => () => current.current?.detach.abort(), []);

  return {
    attachment,
    start: (cwd: string) => void open({ cwd, fresh: true }),
    retry: () => void open(attachment?.target),
    leave(): void {
      void open(undefined);
      go();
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
