// Each session's draft and unsettled prompts. They are read from the browser each time, so all its tabs have the same.
import type { Shelf } from "../../client/prompts.ts";
import type { SessionSummary } from "../../protocol/frames.ts";
import { dropPictures, keep, keysOf, type Picture, packPicture, recall, unpackPicture } from "./storage.ts";

const listAt = (key: string) => JSON.parse(recall(key) ?? "[]");
const jsonOf = (list: object[]) => (list.length > 0 ? JSON.stringify(list) : "");

function picturesOf(session: string): string[] {
  const { images, sent } = shelf.read(session);
  return [...images, ...sent.flatMap((prompt) => prompt.images)].flatMap(({ key }: Picture) => key ?? []);
}

export const shelf: Shelf = {
  unpack: unpackPicture,
  read: (session) => ({
    text: recall(`draft ${session}`) ?? "",
    images: listAt(`pictures ${session}`),
    sent: listAt(`sent ${session}`),
  }),

  write(session, { text, images, sent }) {
    const before = picturesOf(session);
    // What is emptied goes first, so that no other tab sees a prompt in two places.
    if (text === "") keep(`draft ${session}`, "");
    if (images?.length === 0) keep(`pictures ${session}`, "");
    if (sent) keep(`sent ${session}`, jsonOf(sent));
    if (text) keep(`draft ${session}`, text);
    if (images?.length) keep(`pictures ${session}`, jsonOf(images.map(packPicture)));
    const unused = before.filter((key) => !picturesOf(session).includes(key));
    if (unused.length > 0) void dropPictures(unused);
  },
};

/** The server forgets an empty session. With its folder, the page can begin it again. */
export const noteFolder = (session: string, cwd: string) => keep(`folder ${session}`, cwd);
export const folderOf = (session: string) => recall(`folder ${session}`);

/** The empty sessions that something was written for, so that it stays within reach. */
export function draftedSessions(listed: SessionSummary[]): SessionSummary[] {
  const ids = keysOf().flatMap((key) => /^folder (.*)/.exec(key)?.[1] ?? []);
  return ids.flatMap((id) => {
    const { text, images, sent } = shelf.read(id);
    if (listed.some((one) => one.id === id) || text.length + images.length + sent.length === 0) return [];
    const facts = { cost: 0, messageCount: 0, updatedAt: Date.now(), clients: 0 };
    return {
      id,
      cwd: folderOf(id) ?? "",
      preview: `Draft: ${text || (sent[0]?.text ?? "")}`,
      state: "stored",
      ...facts,
    };
  });
}
