import { plural } from "../../base/plural.ts";
import type { Remote } from "../client/remote.ts";

/** Gives the text that has come back to the draft, for the terminal's own editor. Pictures stay, and are named. */
export function takeReturned(remote: Remote): string {
  const { text, images } = remote.prompts.read();
  if (text === "") return "";
  remote.prompts.edit({ text: "" });
  if (images.length > 0) remote.notify("info", `${plural(images.length, "picture")} will go with your next prompt.`);
  return text;
}
