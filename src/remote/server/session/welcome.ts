import { PROTOCOL_VERSION, type Snapshot, type WelcomeFrame } from "../../protocol/frames.ts";
import { accessOf, type Client } from "./client.ts";
import { lastPage } from "./history.ts";
import type { Journal } from "./journal.ts";

export type Picture = Omit<Snapshot, "currentSeq">;
type Facts = Pick<WelcomeFrame, "serverId" | "cwd" | "control" | "roots" | "commands">;

/** As much of the picture as the client asked for. */
export function pictureFor({ hello }: Client, picture: Picture): Picture {
  return hello.tail === undefined ? picture : { ...picture, ...lastPage(picture.messages, hello.tail) };
}

/** Where a client left off, if the journal reaches that far. */
export function resumePoint({ hello }: Client, journal: Journal, serverId: string): number | undefined {
  const { lastSeq, serverId: known = serverId } = hello;
  return known === serverId && lastSeq !== undefined && journal.canResume(lastSeq) ? lastSeq : undefined;
}

/** Starts a client's stream: at its `resumePoint`, or else at `picture`. */
export function welcome(client: Client, picture: Picture, journal: Journal, facts: Facts): void {
  const { hello, key } = client;
  const from = resumePoint(client, journal, facts.serverId);
  const resumed = from !== undefined;
  const cursor = from ?? journal.newest();
  const access = accessOf(client);
  const frame: WelcomeFrame = {
    type: "welcome",
    protocolVersion: PROTOCOL_VERSION,
    ...facts,
    ...(resumed && hello.updates ? { ...picture, messages: [] } : pictureFor(client, picture)),
    currentSeq: journal.newest(),
    resumed,
    access,
    roots: access === "full" ? facts.roots : [],
  };
  // A client that wants no updates may not know `live`, so it gets what still stands as frames.
  const standing = hello.updates ? [] : [...picture.live.dialogs, ...(resumed ? [] : picture.live.decorations)];
  client.open([frame, ...standing.filter(({ seq }) => seq <= cursor).sort((a, b) => a.seq - b.seq)], {
    journal,
    cursor,
    wants: ({ to, update }) => (to === undefined || to === key) && (!update || hello.updates === true),
  });
}
