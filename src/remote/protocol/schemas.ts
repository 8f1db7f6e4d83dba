// What a client may send. The types in frames.ts are derived from these.
import { atLeast, boolean, integer, listOf, object, oneOf, type Schema, text } from "../../base/schema.ts";
import { LIMITS } from "./limits.ts";

const PATH_LENGTH = 4096;

export interface Narrowed<T = unknown> extends Schema<T> {
  accepts?(value: T): boolean;
}

function where<T>(schema: Schema<T>, expects: string, accepts: (value: T) => boolean): Narrowed<T> {
  return { ...schema, expects, accepts };
}

export const isUuid = (value: string) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value);
const isName = ({ length }: string) => length > 0 && length <= LIMITS.idLength;
const isPath = (value: string) => value.length <= PATH_LENGTH && !value.includes("\0");
const isCount = (value: number) => value >= 1 && value <= LIMITS.pageMessages;

export const name = where(text, `a string of 1 to ${LIMITS.idLength} characters`, isName);
export const path = where(text, `a path of at most ${PATH_LENGTH} characters`, isPath);
export const count = where(integer, `a whole number from 1 to ${LIMITS.pageMessages}`, isCount);
const content = where(text, "an id that the changes request gave", (value) => /^[\da-f]{40}$/.test(value));
const title = where(text, `${name.expects}, not all blank`, (value) => isName(value) && /\S/.test(value));

export const HELLO = object(
  { clientId: name },
  {
    /** `rw` by default. */
    mode: oneOf("rw", "ro"),
    /** The last `seq` received, to resume after it. */
    lastSeq: atLeast(0),
    /** The server that `lastSeq` came from. */
    serverId: name,
    auth: object({ type: oneOf("token"), token: text }),
    /** Displace the `rw` client, if there is one. */
    takeover: boolean,
    /** Also send the `UpdateFrame` types. */
    updates: boolean,
    /** The session to attach to, by Pi's `sessionId`. */
    session: name,
    /** Start no Pi for a stored session until a command needs one. With `cwd`, an empty one that is gone begins again. */
    lazy: boolean,
    /** Also send `fate` frames. */
    fates: boolean,
    /** Nobody is looking at this client, so notices go out. See `presence`. */
    away: boolean,
    /** Without `session`: this folder's latest session, or a new one if it has none. The server's own folder by default. */
    cwd: path,
    /** Without `session`: start a new session in `cwd`. When reconnecting, name it by `session` instead. */
    fresh: boolean,
    /** Attach to no session. The answer is `sessions`, not `welcome`, and it comes again at every change. */
    lobby: boolean,
    /** Put only about this many of the last messages in a snapshot. `history` fetches the rest. */
    tail: count,
    /** For `rw`: watch while another client writes, instead of being refused or closed. See `Control`. */
    share: boolean,
    /** What other clients call this one, such as "iPhone". */
    clientName: name,
  },
);

export const NOTHING = object({});

/** What the server itself answers. `Replies` has the `data` that comes back. */
export const REQUEST_FIELDS = {
  list: NOTHING,
  rename: object({ session: name, name: title }),
  /** Stops the session's Pi, and closes its clients with `SESSION_STOPPED`. The session stays stored. */
  stop: object({ session: name }),
  /** The folders directly in `path`, which is a root or below one, as full paths. */
  folders: object({ path }),
  /** The messages before a cursor, oldest first. A page never parts a tool call from its result. Needs a session. */
  history: object({ before: name }, { limit: count }),
  /** Paths for `@file`, best first, relative to the session's folder. A folder ends in `/`. Needs a session. */
  files: object({ query: path }),
  /** The files that differ since a prompt: by default, the last that changed any. These three need a session. */
  changes: object({}, { prompt: atLeast(1) }),
  /** Between two contents of a file, as `changes` named them. */
  diff: object({}, { before: content, after: content }),
  /** A file or folder in the session's folder. */
  file: object({ path }),
  /** The sessions whose name, folder and prompts hold every word. */
  search: object({ query: path }),
  /** Stores what came before the prompt `entryId` as `session`, a new UUID, and gives that prompt. Needs a session. */
  fork: object({ entryId: name, session: where(text, "a UUID", isUuid) }),
  /** What became of a prompt, or of the answer to the dialog of that id. One that is `returned` can no longer arrive. */
  fate: object({ session: name, promptId: name }),
  presence: object({ away: boolean }),
  /** Revokes the link that this connection came by. */
  unpair: NOTHING,
  /** Both need a session and `share`. */
  take_over: NOTHING,
  hand_back: NOTHING,
};

const images = listOf(object({ type: oneOf("image"), data: text, mimeType: text }));
const QUEUE_MODE = object({ mode: oneOf("all", "one-at-a-time") });

/** Pi checks no argument, and stores some of them. A command that is not listed goes through for Pi to judge. */
export const ARGUMENTS: Record<string, Schema> = {
  prompt: object({ message: text }, { images, streamingBehavior: oneOf("steer", "followUp") }),
  steer: object({ message: text }, { images }),
  follow_up: object({ message: text }, { images }),
  clear_queue: object({}, { own: listOf(text) }),
  new_session: object({}, { parentSession: text }),
  set_model: object({ provider: text, modelId: text }),
  set_thinking_level: object({ level: name }),
  set_steering_mode: QUEUE_MODE,
  set_follow_up_mode: QUEUE_MODE,
  compact: object({}, { customInstructions: text }),
  set_auto_compaction: object({ enabled: boolean }),
  set_auto_retry: object({ enabled: boolean }),
  bash: object({ command: text }, { excludeFromContext: boolean }),
  export_html: object({}, { outputPath: text }),
  switch_session: object({ sessionPath: text }),
  fork: object({ entryId: text }),
  get_entries: object({}, { since: name }),
  set_session_name: object({ name: text }),
};
