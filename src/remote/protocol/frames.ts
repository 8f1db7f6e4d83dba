// The wire protocol, published as `pi-hashline/protocol`. Fields may be added; none may change.
import type { ImageContent } from "@earendil-works/pi-ai";
import type {
  JsonAgentSessionEvent,
  RpcCommand,
  RpcExtensionUIRequest,
  RpcExtensionUIResponse,
  RpcResponse,
  RpcSessionState,
  SessionStats,
} from "@earendil-works/pi-coding-agent";
import type { RunningJob } from "../../base/jobs.ts";
import type { Static } from "../../base/schema.ts";
import type { ReviewReplies } from "./review.ts";
import type { HELLO, REQUEST_FIELDS } from "./schemas.ts";

export const PROTOCOL_VERSION = 1;

export type PiEvent =
  | JsonAgentSessionEvent
  | { type: "extension_error"; extensionPath: string; event: string; error: string };

/** A user's message keeps the `promptId` that it was sent with. */
export type Message = Extract<PiEvent, { type: "message_end" }>["message"] & { promptId?: string };

/** What a person wrote. */
export interface Writing {
  text: string;
  images: ImageContent[];
}

/** Pi's command, with the fields that the server reads. */
export type Command = RpcCommand & {
  /** For `prompt` and `bash`: a name that no other has, by which its `Fate` is told. */
  promptId?: string;
  /** For `clear_queue`: the prompts that this client has kept. The response's `others` holds the rest, for it to keep. */
  own?: string[];
};

/** `held` and `queued` are with the server. The others are final: it has a new owner, or is its sender's again. */
export type Fate = "held" | "queued" | "taken" | "returned";

export interface HelloFrame extends Static<typeof HELLO> {
  type: "hello";
  protocolVersion: typeof PROTOCOL_VERSION;
}

/** `waiting`: a dialog is open. `stored`: no Pi runs. */
export type SessionActivity = "working" | "waiting" | "idle" | "stored";

export interface SessionSummary {
  /** Pi's `sessionId`. After Pi's `new_session`, `fork` or `switch_session`, an attachment is on another id. */
  id: string;
  cwd: string;
  /** Pi's session file, which exists from the first prompt on. */
  file?: string;
  name?: string;
  /** The start of the first prompt, to stand in for a name. */
  preview?: string;
  /** It was forked from another. */
  forked?: boolean;
  /** `provider/id`. */
  model?: string;
  state: SessionActivity;
  /** In dollars. */
  cost: number;
  messageCount: number;
  /** Milliseconds since 1970. */
  updatedAt: number;
  clients: number;
  /** How many background jobs run, if any do. */
  jobs?: number;
  /** Its Pi runs in a terminal. */
  terminal?: true;
}

/** `view` is a read-only link: one session, and no request that changes or shows more. */
export type Access = "full" | "view";

export interface SessionList {
  /** The latest first. */
  sessions: SessionSummary[];
  /** Sessions may be started in and below these folders. None under `pi-server serve`, or for a read-only link. */
  roots: string[];
  access: Access;
}

/** Who may write. When the writer hands back or leaves, the turn goes to the `share` client that last lost it. */
export interface Control {
  /** Whether this client does. If not, it is answered as a viewer is. */
  writing: boolean;
  /** The `clientName` of the one that does, or null if none does. */
  writer: string | null;
}

/** The part of the history that was left out. */
export interface Earlier {
  count: number;
  /** Give it to `history` as `before`. */
  cursor: string;
}

/** The `data` of the replies that have any. */
interface Replies extends ReviewReplies {
  list: SessionList;
  folders: { folders: string[]; more: boolean };
  history: { messages: Message[]; earlier?: Earlier };
  files: { paths: string[]; more: boolean };
  search: { sessions: string[] };
  fork: Writing;
  fate: { fate: Fate };
}

/** What the server itself answers: the fields of each request, and the `data` of its reply. */
export type Requests = {
  [Method in keyof typeof REQUEST_FIELDS]: {
    fields: Static<(typeof REQUEST_FIELDS)[Method]>;
    data: Method extends keyof Replies ? Replies[Method] : object;
  };
};

/** Answered by a `reply`, or by an `error`, with the same `id`. Neither is replayed. */
export type RequestFrame = {
  [Method in keyof Requests]: { type: "request"; id: string; method: Method } & Requests[Method]["fields"];
}[keyof Requests];

export type ReplyFrame = {
  [Method in keyof Requests]: { type: "reply"; id: string; method: Method; data: Requests[Method]["data"] };
}[keyof Requests];

export type ClientFrame =
  | HelloFrame
  | { type: "command"; payload: Command }
  | RpcExtensionUIResponse
  | RequestFrame
  | { type: "ping" };

export type UiRequestFrame = RpcExtensionUIRequest & { seq: number };
export type DialogFrame = Extract<UiRequestFrame, { method: "select" | "confirm" | "input" | "editor" }>;
export type DecorationFrame = Extract<UiRequestFrame, { method: "setStatus" | "setWidget" | "setTitle" }>;

/** A tool call that has started, and whose result is not yet in the history. */
export interface LiveTool {
  toolCallId: string;
  toolName: string;
  args: unknown;
  parentToolCallId?: string;
  /** The latest partial result, or the final one once `isError` is set. */
  result?: unknown;
  isError?: boolean;
}

/** A running `bash` command of a client. */
export interface LiveShell {
  id?: string;
  command: string;
  excludeFromContext?: boolean;
  /** The end of its output so far. */
  output: string;
}

/** All that is going on in the session and is not in its history. */
export interface Live {
  /** True from the start of a run to `agent_settled`. */
  running: boolean;
  /** The message in flight. A tool call that is still streaming holds its arguments in `partialJson`. */
  message?: Message;
  tools: LiveTool[];
  shells: LiveShell[];
  queue: { steering: readonly string[]; followUp: readonly string[] };
  compaction?: Extract<PiEvent, { type: "compaction_start" }>;
  retry?: Extract<PiEvent, { type: "auto_retry_start" | "summarization_retry_scheduled" }>;
  dialogs: DialogFrame[];
  decorations: DecorationFrame[];
  /** Commands that go on in the background. */
  jobs?: RunningJob[];
  /** Set while its Pi runs in a terminal. `question` names a dialog that can only be answered there. */
  terminal?: { question?: string };
}

/** The session as of `currentSeq`. */
export interface Snapshot {
  sessionState: RpcSessionState;
  stats?: SessionStats;
  messages: Message[];
  /** Set if `tail` cut the history. */
  earlier?: Earlier;
  live: Live;
  currentSeq: number;
}

export interface WelcomeFrame extends Snapshot {
  type: "welcome";
  protocolVersion: typeof PROTOCOL_VERSION;
  serverId: string;
  cwd: string;
  /** The frames after `lastSeq` follow: keep what you have, and do not load the snapshot. */
  resumed: boolean;
  /** For a `clientId` seen before: the `id` of its last command that arrived, and those that Pi has yet to answer. */
  commands?: { last: string | null; unanswered: string[] };
  access: Access;
  control: Control;
  /** As in `SessionList`. With none, the server holds one session, and Pi's `switch_session` changes it. */
  roots: string[];
}

export type ErrorCode =
  | "CLIENT_ALREADY_CONNECTED"
  | "DIALOG_CLOSED"
  | "EXTENSION_UI_TIMEOUT"
  | "FILE_UNAVAILABLE"
  | "FORBIDDEN_FOLDER"
  | "FORBIDDEN_ORIGIN"
  | "FRAME_TOO_LARGE"
  | "HELLO_TIMEOUT"
  | "INCOMPATIBLE_PROTOCOL"
  | "INTERNAL_ERROR"
  | "INVALID_COMMAND"
  | "INVALID_FRAME"
  | "INVALID_HELLO"
  | "NO_CHECKPOINT"
  | "PI_PROCESS_ERROR"
  | "READ_ONLY"
  | "REPLACED"
  | "SESSION_IN_USE"
  | "SESSION_MOVED"
  | "SESSION_NOT_FOUND"
  | "SESSION_STOPPED"
  | "SLOW_CLIENT"
  | "TAKEN_OVER"
  | "TOO_MANY_ATTEMPTS"
  | "TOO_MANY_COMMANDS"
  | "TOO_MANY_CONNECTIONS"
  | "TOO_MANY_SESSIONS"
  | "UNAUTHORIZED";

export interface ErrorFrame {
  type: "error";
  code: ErrorCode;
  message: string;
  /** The command, request or dialog that this is about. */
  id?: string;
  /** The protocol version that the server speaks. */
  serverVersion?: number;
}

/** What Pi's events leave unsaid. Sent only to a client whose `hello` asked for `updates`. */
export type UpdateFrame =
  | ({ type: "state" } & Pick<Snapshot, "sessionState" | "stats"> & Pick<Live, "jobs" | "terminal">)
  | ({ type: "snapshot" } & Snapshot)
  | { type: "dialog_closed"; id: string }
  | ({ type: "shell_start"; seq: number } & Omit<LiveShell, "output">)
  | { type: "shell_end"; seq: number; id?: string; message: Extract<Message, { role: "bashExecution" }> };

export type ServerFrame =
  | WelcomeFrame
  | { type: "event"; seq: number; payload: PiEvent | RpcResponse }
  | UiRequestFrame
  | UpdateFrame
  | ReplyFrame
  /** To `lobby` clients. */
  | ({ type: "sessions" } & SessionList)
  /** To `share` clients, when the writer changes. */
  | ({ type: "control" } & Control)
  /** To `fates` clients. It is not replayed: ask after a new connection. */
  | { type: "fate"; promptId: string; fate: Fate }
  | ErrorFrame
  | { type: "pong" };
