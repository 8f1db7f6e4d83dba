// The extension that the server loads into each Pi. RPC mode does not say when a Pi changes its session, and any
// extension can make it do so. These hooks say it in the stream of events, as UI requests that no client is sent.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** A status: the session that Pi now has open, as JSON, or nothing while it is between two. */
export const SESSION_SIGNAL = "pi-server:session";
/** A dialog: may Pi open the file in the placeholder? The answer is the reason why not, or empty. */
export const SWITCH_SIGNAL = "pi-server:switch";

export default function serverHooks(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, { ui, cwd, sessionManager }) => {
    const opened = { id: sessionManager.getSessionId(), file: sessionManager.getSessionFile(), cwd };
    ui.setStatus(SESSION_SIGNAL, JSON.stringify(opened));
  });
  pi.on("session_shutdown", ({ reason }, { ui }) => {
    if (reason !== "quit" && reason !== "reload") ui.setStatus(SESSION_SIGNAL, undefined);
  });
  pi.on("session_before_switch", async ({ targetSessionFile }, { ui }) => {
    const objection = targetSessionFile && (await ui.input(SWITCH_SIGNAL, targetSessionFile));
    if (objection) ui.notify(objection, "error");
    return objection ? { cancel: true } : undefined;
  });
}
