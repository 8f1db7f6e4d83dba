import { plural } from "../../base/plural.ts";
import type { Remote } from "../client/remote.ts";

const named = new WeakSet<object>();

/** Gives the text that has come back to the draft, for the terminal's own editor. Pictures stay, and are named. */
export function takeReturned(remote: Remote): string {
  const { text, images } = remote.prompts.read();
  const hasNewPictures = images.some((image) => !named.has(image));
  for (const image of images) named.add(image);
  if (text) remote.prompts.edit({ text: "" });
  if (hasNewPictures) remote.notify("info", `${plural(images.length, "picture")} will go with your next prompt.`);
  return text;
}
