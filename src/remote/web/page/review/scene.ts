import { escapeLine } from "../../../../text/escape.ts";
import type { Input } from "../../../client/input.ts";
import type { Remote } from "../../../client/remote.ts";
import type { View } from "../../../client/view.ts";
import type { Line, Quoting } from "../code/listing.tsx";

export interface ReviewScene {
  remote: Remote;
  view: View;
  input: Input;
  /** It is another whenever the files may have changed. */
  stamp: string;
}

export const quotesIn = ({ prompts }: Remote) => prompts.read().text.match(/^> .*/gm) ?? [];

/** A tap adds the line to the end of the draft, and another takes it out again. */
export function quotingOf(remote: Remote, path: string): Quoting {
  const { prompts } = remote;
  const quoteOf = ({ number, sign, text }: Line) =>
    `> ${escapeLine(path)}:${number}${sign === "-" ? " (removed)" : ""}: ${text.trim()}`.trimEnd();
  const quoted = new Set<string>(quotesIn(remote));
  return {
    has: (line) => quoted.has(quoteOf(line)),
    toggle(line) {
      // The end of a drag that selects text is no tap.
      if (getSelection()?.isCollapsed === false && getSelection()?.anchorNode?.parentElement?.closest(".row")) return;
      const [lines, quote] = [prompts.read().text.split("\n"), quoteOf(line)];
      const before = lines.at(-1) === "" ? lines.slice(0, -1) : lines;
      prompts.edit({
        text: (lines.includes(quote) ? lines.filter((one) => one !== quote) : [...before, quote, ""]).join("\n"),
      });
    },
  };
}
