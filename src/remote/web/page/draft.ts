// What the user has written and Pi has not yet taken. It is kept in the browser, for each session.
import type { ImageContent } from "@earendil-works/pi-ai";
import { useCallback, useState } from "preact/hooks";
import { isCommand } from "../../client/input.ts";
import type { Remote } from "../../client/remote.ts";
import { keep, recall } from "./storage.ts";

interface Contents {
  text: string;
  pictures: ImageContent[];
  /** Prompts that are on their way. After a reload they are in the draft again. */
  sending: string[];
}

export interface Draft extends Pick<Contents, "text" | "pictures"> {
  /** False if the browser had no room for the pictures. */
  picturesKept: boolean;
  setText(text: string): void;
  changePictures(change: (pictures: ImageContent[]) => ImageContent[]): void;
  /** Puts text before what is there. */
  restore(text: string): void;
  /** Empties the draft, and hands it to `deliver`. The pictures come back if that fails. */
  send(deliver: (text: string, pictures: ImageContent[]) => Promise<boolean>): Promise<void>;
}

const drafts = new Map<string, Contents>();
const unkept = new WeakSet<ImageContent[]>();
const joined = (...texts: string[]) => texts.filter(Boolean).join("\n\n");

function contentsOf(session: string): Contents {
  const contents = drafts.get(session) ?? {
    text: recall(`draft ${session}`) ?? "",
    pictures: JSON.parse(recall(`pictures ${session}`) ?? "[]"),
    sending: [],
  };
  drafts.set(session, contents);
  return contents;
}

export function useDraft(remote: Remote, session: string): Draft {
  const [, setChanges] = useState(0);
  const change = useCallback((id: string, fieldsOf: (contents: Contents) => Partial<Contents>) => {
    const fields = fieldsOf(contentsOf(id));
    const next = { ...contentsOf(id), ...fields };
    drafts.set(id, next);
    keep(`draft ${id}`, joined(...next.sending, next.text));
    const { pictures } = fields;
    if (pictures && !keep(`pictures ${id}`, pictures.length > 0 ? JSON.stringify(pictures) : "")) unkept.add(pictures);
    setChanges((count) => count + 1);
  }, []);
  // To the session that is attached by then: a fork gives its prompt back in the new one.
  const restore = useCallback(
    (given: string) => change(remote.view().sessionState.sessionId, ({ text }) => ({ text: joined(given, text) })),
    [remote, change],
  );
  const { text, pictures } = contentsOf(session);

  return {
    text,
    pictures,
    picturesKept: !unkept.has(pictures),
    restore,
    setText: (typed) => change(session, () => ({ text: typed })),
    changePictures: (apply) => change(session, (contents) => ({ pictures: apply(contents.pictures) })),
    async send(deliver) {
      const taken = contentsOf(session);
      // A command is answered only when it is over, which may be long after it arrived.
      const own = isCommand(taken.text) ? [] : [taken.text];
      change(session, ({ sending }) => ({ text: "", pictures: [], sending: [...sending, ...own] }));
      const worked = await deliver(taken.text, taken.pictures);
      change(session, ({ sending, pictures }) => ({
        sending: sending.filter((prompt) => !own.includes(prompt)),
        ...(!worked && { pictures: [...taken.pictures, ...pictures] }),
      }));
    },
  };
}
