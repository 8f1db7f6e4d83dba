// What a client shows of the session, as a pure function of the frames that it was sent. The full screen, line mode and
// the page all draw from it.
import type {
  Access,
  Control,
  Message,
  PiEvent,
  Requests,
  ServerFrame,
  Snapshot,
  WelcomeFrame,
} from "../protocol/frames.ts";
import { advanceLive, idleLive } from "../protocol/live.ts";

export interface Notice {
  role: "notice";
  level: "info" | "warning" | "error";
  text: string;
  /** It tells that Pi died, and so outlasts the snapshot that follows. */
  crash?: boolean;
}

export type Item = Message | Notice;

export interface View extends Pick<Snapshot, "sessionState" | "stats" | "live" | "earlier"> {
  cwd: string;
  /** `view` also for a client that asked only to watch. */
  access: Access;
  control: Control;
  /** Empty if the server holds one session, and missing if it is too old to answer requests. */
  roots?: string[];
  /** The transcript. It only grows, until `epoch` changes. */
  items: readonly Item[];
  /** How many of the items were added at the start, so that an item can keep its number. */
  prepended: number;
  epoch: number;
  connection: "connected" | "reconnecting" | "restarting";
  /** The last text that an extension put into the editor. */
  editorText?: { text: string };
}

export function withItem(view: View, item: Item): View {
  return { ...view, items: [...view.items, item] };
}

const notice = (level: Notice["level"], text: string): Notice => ({ role: "notice", level, text });

function itemOf(event: PiEvent): Item | undefined {
  switch (event.type) {
    case "message_end":
      return event.message;
    case "compaction_end": {
      if (event.aborted) return notice("warning", "Compaction was cancelled.");
      // The command's response reports a manual one's failure.
      if (!event.result)
        return event.reason === "manual" ? undefined : notice("error", event.errorMessage ?? "Compaction failed.");
      const { summary, tokensBefore } = event.result;
      return { role: "compactionSummary", summary, tokensBefore, timestamp: 0 };
    }
    case "auto_retry_end":
      return event.success ? undefined : notice("error", `Gave up after ${event.attempt} retries: ${event.finalError}`);
    case "extension_error":
      return notice("error", `Extension ${event.extensionPath} failed: ${event.error}`);
    default:
      return undefined;
  }
}

type Standing = Pick<View, "cwd" | "access" | "control" | "roots">;

function load(snapshot: Snapshot, { cwd, access, control, roots }: Standing, before?: View): View {
  const { sessionState, stats, live = idleLive(), messages, earlier } = snapshot;
  const crashes = before?.connection === "restarting" ? before.items.filter((item) => "crash" in item).slice(-1) : [];
  const transcript = { items: [...messages, ...crashes], earlier, prepended: 0, epoch: (before?.epoch ?? 0) + 1 };
  return { cwd, access, control, roots, sessionState, stats, live, ...transcript, connection: "connected" };
}

export function welcomed(view: View | undefined, frame: WelcomeFrame, readOnly: boolean): View {
  const access = readOnly ? "view" : (frame.access ?? "full");
  const control = frame.control ?? { writing: access === "full", writer: null };
  const standing = { cwd: frame.cwd ?? "", access, control, roots: frame.roots };
  if (!view || !frame.resumed) return load(frame, standing, view);
  // The replay brings the rest up to date; these are never replayed.
  const live = { ...view.live, dialogs: frame.live.dialogs };
  return { ...view, ...standing, sessionState: frame.sessionState, stats: frame.stats, live, connection: "connected" };
}

export function withEarlier(view: View, { messages, earlier }: Requests["history"]["data"]): View {
  return { ...view, items: [...messages, ...view.items], earlier, prepended: view.prepended + messages.length };
}

export function advanceView(before: View, frame: ServerFrame): View {
  const view = { ...before, live: advanceLive(before.live, frame) };
  switch (frame.type) {
    case "control":
      return { ...view, control: { writing: frame.writing, writer: frame.writer } };
    case "snapshot":
      return load(frame, view, view);
    case "state":
      return { ...view, sessionState: frame.sessionState, stats: frame.stats };
    case "shell_end":
      return withItem(view, frame.message);
    case "event": {
      const item = frame.payload.type === "response" ? undefined : itemOf(frame.payload);
      return item ? withItem(view, item) : view;
    }
    case "extension_ui_request":
      if (frame.method === "set_editor_text") return { ...view, editorText: { text: frame.text } };
      return frame.method === "notify" ? withItem(view, notice(frame.notifyType ?? "info", frame.message)) : view;
    case "error":
      if (frame.code !== "PI_PROCESS_ERROR") return withItem(view, notice("warning", frame.message));
      return withItem(
        { ...view, live: idleLive(), connection: "restarting" },
        { ...notice("error", frame.message), crash: true },
      );
    default:
      return view;
  }
}
