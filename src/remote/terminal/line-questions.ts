import type { Remote } from "../client/remote.ts";
import type { DialogFrame } from "../protocol/frames.ts";

export const CANCEL = "/cancel";

export interface LineQuestion {
  text: string;
  /** False if the line is no answer to it. */
  take(line: string): boolean;
}

export function choice(title: string, options: string[], onChosen: (index: number | undefined) => void): LineQuestion {
  return {
    text: [title, ...options.map((option, index) => `  ${index + 1}. ${option}`), `Type a number, or ${CANCEL}.`].join(
      "\n",
    ),
    take(line) {
      const index = /^\d+$/.test(line) && options[Number(line) - 1] ? Number(line) - 1 : options.indexOf(line);
      if (index < 0 && line !== CANCEL) return false;
      onChosen(index < 0 ? undefined : index);
      return true;
    },
  };
}

export function questionFor(dialog: DialogFrame, remote: Remote): LineQuestion {
  const give = (value: string | undefined) =>
    remote.answer(dialog.id, value === undefined ? { cancelled: true } : { value });
  if (dialog.method === "select")
    return choice(dialog.title, dialog.options, (index) => give(dialog.options[index ?? -1]));
  if (dialog.method === "confirm") {
    return {
      text: `${dialog.title}\n${dialog.message}\nType y or n.`,
      take(line) {
        if (!/^(y|yes|n|no)$/i.test(line) && line !== CANCEL) return false;
        remote.answer(dialog.id, { confirmed: /^y/i.test(line) });
        return true;
      },
    };
  }
  const lines: string[] = [];
  const multiline = dialog.method === "editor";
  const how = multiline ? 'Type the text, then "." on a line of its own' : "Type the answer";
  return {
    text: [dialog.title, multiline ? dialog.prefill : dialog.placeholder, `${how}, or ${CANCEL}.`]
      .filter(Boolean)
      .join("\n"),
    take(line) {
      if (line === CANCEL) give(undefined);
      else if (!multiline) give(line);
      else if (line === ".") give(lines.length > 0 ? lines.join("\n") : (dialog.prefill ?? ""));
      else lines.push(line);
      return true;
    },
  };
}
