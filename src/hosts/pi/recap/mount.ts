import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { lazy } from "../../../base/lazy.ts";
import { escapeLine } from "../../../text/escape.ts";
import type { SessionState } from "../session/state.ts";
import { markIn, RECAP_ENTRY } from "./mark.ts";
import type { Recapper } from "./recapper.ts";

const loadRecapper = lazy(() => import("./recapper.ts"));
const loadArchive = lazy(() => import("../../../recap/archive.ts"));

export function mountRecap(
  pi: ExtensionAPI,
  state: SessionState,
  isOurs: (name: string) => boolean,
  isSpare: () => boolean,
): void {
  let recapper: Recapper | undefined;
  async function open(): Promise<Recapper> {
    const { Recapper } = await loadRecapper();
    recapper ??= new Recapper(pi, state, isOurs);
    return recapper;
  }

  pi.registerEntryRenderer?.(RECAP_ENTRY, (entry, _options, theme) => {
    const line = markIn(entry)?.line;
    return line ? new Text(theme.fg("dim", escapeLine(line)), 1, 0) : undefined;
  });
  // This runs after every `context` hook, so it sees what other extensions made of the history.
  pi.on("context_with_system", async ({ messages }, context) => {
    const { enabled, keepReplies } = state.config(context).settings.recap;
    const replies = messages.filter(({ role }) => role === "assistant").length;
    if (!enabled || isSpare() || replies <= keepReplies) return undefined;
    return { messages: (await open()).shorten(messages, context) };
  });
  pi.on("session_before_compact", async (event, context) =>
    isSpare() ? undefined : (await open()).beforeCompaction(event, context),
  );
  // The cache folder may have gone since the request.
  pi.on("tool_call", (_event, context) => void recapper?.keepFiles(context));
  pi.on("session_shutdown", async () => {
    recapper?.close();
    // There may be no such folder, and nothing depends on its being tidy.
    await (await loadArchive()).removeOldArchives().catch(() => {});
  });
}
