// What a client shows of the session, as a pure function of the frames that it was sent. The full screen, line mode and
// the page all draw from it.
import { plural } from "../../base/plural.ts";
import { messageIn } from "../protocol/entries.ts";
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
  /** Empty if the server holds one session. */
  roots: string[];
  /** The transcript. It only grows, until `epoch` changes. */
  items: readonly Item[];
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
    case "entry_appended":
      return messageIn(event.entry);
    case "compaction_end": {
      // An extension may cancel one that Pi began, having made room in another way.
      if (event.aborted) return event.reason === "manual" ? notice("info", "Compaction was stopped.") : undefined;
      // The command's response reports a manual one's failure.
      if (!event.result)
        return event.reason === "manual" ? undefined : notice("error", event.errorMessage ?? "Compaction failed.");
      const { summary, tokensBefore } = event.result;
      return { role: "compactionSummary", summary, tokensBefore, timestamp: 0 };
    }
    case "auto_retry_end":
      if (event.finalError === "Retry cancelled") return notice("info", "Stopped.");
      return event.success
        ? undefined
        : notice("error", `Gave up after ${plural(event.attempt, "retry", "retries")}: ${event.finalError}`);
    case "extension_error":
      return notice("error", `Extension ${event.extensionPath} failed: ${event.error}`);
    default:
      return undefined;
  }
}

type Standing = Pick<View, "cwd" | "access" | "control" | "roots">;

/** The same for a message however often it is sent. */
export const markOf = (item: Item) => (item.role === "notice" ? item.role : `${item.role} ${item.timestamp}`);

/** The pages that were loaded before the snapshot's first message stay, if they still lead up to it. */
function transcriptOf({ messages, earlier }: Snapshot, before: View | undefined): Pick<View, "items" | "earlier"> {
  const known = before?.items.filter(({ role }) => role !== "notice") ?? [];
  const at = (earlier?.count ?? 0) - (before?.earlier?.count ?? 0);
  const [old, fresh] = [known[at], messages[0]];
  if (!earlier || !old || !fresh || markOf(old) !== markOf(fresh)) return { items: messages, earlier };
  return { items: [...known.slice(0, at), ...messages], earlier: before?.earlier };
}

function load(snapshot: Snapshot, { cwd, access, control, roots }: Standing, before?: View): View {
  const { sessionState, stats, live } = snapshot;
  const { items, earlier } = transcriptOf(snapshot, before);
  const crashes = before?.connection === "restarting" ? before.items.filter((item) => "crash" in item).slice(-1) : [];
  const transcript = { items: [...items, ...crashes], earlier, epoch: (before?.epoch ?? 0) + 1 };
  return { cwd, access, control, roots, sessionState, stats, live, ...transcript, connection: "connected" };
}

export function welcomed(view: View | undefined, frame: WelcomeFrame, readOnly: boolean): View {
  const standing = {
    cwd: frame.cwd,
    access: readOnly ? "view" : frame.access,
    control: frame.control,
    roots: frame.roots,
  };
  if (!view || !frame.resumed) return load(frame, standing, view);
  // The replay brings the rest up to date; these are never replayed.
  const { dialogs, jobs, terminal } = frame.live;
  const live = { ...view.live, dialogs, jobs, terminal };
  return { ...view, ...standing, sessionState: frame.sessionState, stats: frame.stats, live, connection: "connected" };
}

export function withEarlier(view: View, { messages, earlier }: Requests["history"]["data"]): View {
  return { ...view, items: [...messages, ...view.items], earlier };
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
