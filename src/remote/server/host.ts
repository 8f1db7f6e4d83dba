import type { SessionSummary } from "../protocol/frames.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Client } from "./session/client.ts";
import type { Session } from "./session/session.ts";
import { appendName } from "./store/session-file.ts";
import type { Store } from "./store/store.ts";

/** What holds a server's sessions: one under `serve`, and many under `start`. */
export interface Host {
  roots: string[];
  /** `ended` rejects if the host cannot go on. */
  start(): Promise<{ ended: Promise<void> }>;
  stop(): Promise<void>;
  isReady(): boolean;
  /** Finds or starts the session that the client's `hello` asks for. Nothing can stop it before `use` has run. */
  open(client: Client, use: (session: Session) => void): Promise<void>;
  list(): Promise<SessionSummary[]>;
  rename(id: string, name: string): Promise<void>;
  stopSession(id: string): Promise<void>;
  piPid(id?: string): number | undefined;
}

export const notFound = (id: string) =>
  new Refusal("SESSION_NOT_FOUND", `There is no session ${id} in the server's folders. List them, and choose another.`);

/** Names a session through its Pi if one has it open, and else in its file. */
export async function renameSession(
  store: Store,
  { id, file }: { id: string; file?: string },
  holder: () => Session | undefined,
  name: string,
): Promise<void> {
  const digest = file === undefined ? undefined : await store.digest(file);
  const session = holder();
  if (session) {
    const response = await session.ask({ type: "set_session_name", name });
    if (!response.success) throw new Refusal("PI_PROCESS_ERROR", response.error);
    // Its state has been asked for by now, and the answer comes before this one.
    await session.ask({ type: "get_state" });
  } else if (file !== undefined && digest) appendName(file, digest, name);
  else throw notFound(id);
}
