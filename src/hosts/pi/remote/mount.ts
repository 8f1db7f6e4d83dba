// This file loads at start-up. A new session with no server running loads nothing more until its first prompt.
import { existsSync, unwatchFile, watchFile } from "node:fs";
import type { ExtensionAPI, ExtensionContext, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../base/lazy.ts";
import { serverRecordPath } from "../../../base/system.ts";
import type { SessionState } from "../session/state.ts";

const LOOK_MS = 1000;

const loadSeat = lazy(() => import("./seat.ts"));
const loadRelay = lazy(() => import("./relay.ts"));
const loadCommand = lazy(() => import("./command.ts"));

/** Keeps other Pis out of this one's session file and, in a terminal, lets the user's server reach it. */
export function mountRemote(pi: ExtensionAPI, state: SessionState, isSpare: () => boolean): void {
  const record = serverRecordPath();
  let seat: Promise<ReturnType<Awaited<ReturnType<typeof loadSeat>>["createSeat"]>> | undefined;
  let relay: Promise<ReturnType<Awaited<ReturnType<typeof loadRelay>>["startRelay"]>> | undefined;
  /** As it was before the relay: what is shown through it stays at this terminal. */
  let ui: ExtensionUIContext;
  let shares = false;
  let onRecord = () => {};

  function seatFor(context: ExtensionContext) {
    seat ??= loadSeat().then(({ createSeat }) => createSeat(context, ui, shares));
    return seat;
  }

  async function prepare(_event: unknown, context: ExtensionContext): Promise<undefined> {
    if (!context.sessionManager.getSessionFile()) return;
    const isShared = await (await seatFor(context)).take();
    if (isShared) relay ??= loadRelay().then(({ startRelay }) => startRelay(pi, context, ui));
    await relay;
  }

  pi.on("session_start", async ({ reason }, context) => {
    const file = context.sessionManager.getSessionFile();
    const isTerminal = context.mode === "tui" && !isSpare();
    ui = { ...context.ui };
    shares = isTerminal && file !== undefined && state.config(context).settings.remote.share;
    if (isTerminal) {
      pi.registerCommand("remote", {
        description: "Go on from a phone or a browser: starts pi-server if need be, and shows a pairing code",
        handler: async (words, now) => (await loadCommand()).runRemote(words, now, ui, shares),
      });
    }
    if (file && existsSync(file)) await (await seatFor(context)).take(reason === "startup");
    if (!shares) return;
    onRecord = () => {
      if (!existsSync(record)) return;
      const connect = async () => (await relay)?.connect();
      // A session that was replaced meanwhile has nothing left to join with.
      prepare(undefined, context)
        .then(connect)
        .catch(() => {});
    };
    watchFile(record, { persistent: false, interval: LOOK_MS }, onRecord);
    if (existsSync(record)) await prepare(undefined, context);
  });

  pi.on("input", prepare);
  pi.on("user_bash", prepare);
  pi.on("before_agent_start", prepare);
  pi.on("session_before_switch", async ({ targetSessionFile: file }, context) =>
    file ? { cancel: !(await (await seatFor(context)).mayOpen(file)) } : undefined,
  );
  pi.on("session_shutdown", async ({ reason }) => {
    unwatchFile(record, onRecord);
    // The claim first: the server looks at it as soon as the relay has closed.
    (await seat)?.leave(reason === "reload");
    await (await relay)?.close();
  });
}
