// The wire protocol, published as `pi-hashline/protocol`. Fields may be added; none may change.
import type {
  JsonAgentSessionEvent,
  RpcCommand,
  RpcExtensionUIRequest,
  RpcExtensionUIResponse,
  RpcResponse,
  RpcSessionState,
  SessionStats,
} from "@earendil-works/pi-coding-agent";

export const PROTOCOL_VERSION = 1;

export type PiEvent =
  | JsonAgentSessionEvent
  | { type: "extension_error"; extensionPath: string; event: string; error: string };

export type Message = Extract<PiEvent, { type: "message_end" }>["message"];

export interface HelloFrame {
  type: "hello";
  protocolVersion: typeof PROTOCOL_VERSION;
  clientId: string;
  /** `rw` by default. */
  mode?: "rw" | "ro";
  /** The last `seq` received, to resume after it. */
  lastSeq?: number;
  /** The server that `lastSeq` came from. */
  serverId?: string;
  auth?: { type: "token"; token: string };
  /** Displace the `rw` client, if there is one. */
  takeover?: boolean;
  /** Also send the `UpdateFrame` types, which older clients do not know. */
  updates?: boolean;
}

export type ClientFrame =
  | HelloFrame
  | { type: "command"; payload: RpcCommand }
  | RpcExtensionUIResponse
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
}

/** The session as of `currentSeq`. */
export interface Snapshot {
  sessionState: RpcSessionState;
  stats?: SessionStats;
  messages: Message[];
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
}

export type ErrorCode =
  | "CLIENT_ALREADY_CONNECTED"
  | "DIALOG_CLOSED"
  | "EXTENSION_UI_TIMEOUT"
  | "FORBIDDEN_ORIGIN"
  | "FRAME_TOO_LARGE"
  | "HELLO_TIMEOUT"
  | "INCOMPATIBLE_PROTOCOL"
  | "INTERNAL_ERROR"
  | "INVALID_COMMAND"
  | "INVALID_FRAME"
  | "INVALID_HELLO"
  | "PI_PROCESS_ERROR"
  | "READ_ONLY"
  | "REPLACED"
  | "SESSION_NOT_FOUND"
  | "SLOW_CLIENT"
  | "TAKEN_OVER"
  | "TOO_MANY_ATTEMPTS"
  | "TOO_MANY_COMMANDS"
  | "TOO_MANY_CONNECTIONS"
  | "UNAUTHORIZED";

export interface ErrorFrame {
  type: "error";
  code: ErrorCode;
  message: string;
  /** The command or dialog that this is about. */
  id?: string;
  /** The protocol version that the server speaks. */
  serverVersion?: number;
}

/** What Pi's events leave unsaid. Sent only to a client whose `hello` asked for `updates`. */
export type UpdateFrame =
  | { type: "state"; sessionState: RpcSessionState; stats?: SessionStats }
  | ({ type: "snapshot" } & Snapshot)
  | { type: "dialog_closed"; id: string }
  | ({ type: "shell_start"; seq: number } & Omit<LiveShell, "output">)
  | { type: "shell_end"; seq: number; id?: string; message: Extract<Message, { role: "bashExecution" }> };

export type ServerFrame =
  | WelcomeFrame
  | { type: "event"; seq: number; payload: PiEvent | RpcResponse }
  | UiRequestFrame
  | UpdateFrame
  | ErrorFrame
  | { type: "pong" };
