// Whether an edit means a notebook's cells or its JSON. The two number their lines apart, so this is never a guess.
import { ToolError } from "../../base/tool-error.ts";
import { Locator } from "../../ledger/locator.ts";
import { meaningsOf } from "../../ledger/meanings.ts";
import { exists, type FilePath } from "../../text/paths.ts";
import { asCells, type NotebookForm, usualForm } from "../../workspace/notebooks.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { parseAnchor } from "./operations.ts";

/** What a call says of one file. */
export interface Clues {
  form?: NotebookForm | undefined;
  anchors: string[];
  oldTexts: string[];
}

export function chooseForm(json: FilePath, { form, anchors, oldTexts }: Clues, context: ToolContext): FilePath {
  const { files, policy } = context;
  const cells = form === "json" ? json : asCells(json, files);
  if (typeof cells === "string") {
    if (!form) return json;
    throw new ToolError("invalid-argument", `${json.shown} has no cells: ${cells}.`, { hint: "Mend its JSON first." });
  }
  if (form) return cells;
  const [usual, other] = usualForm(context.turn) === "cells" ? [cells, json] : [json, cells];
  if (!exists(json.real)) return usual;

  function weigh(path: FilePath) {
    const { file } = files.load(path).version;
    const seen = context.seen(path);
    const locator = new Locator(file, seen, policy);
    const known = anchors.filter((given) => {
      const anchor = parseAnchor(given, locator, policy);
      if (!anchor) return false;
      if (policy.remembers) return meaningsOf(anchor, seen, file).length > 0;
      return anchor.line <= file.lineCount && file.hash(anchor.line - 1) === anchor.hash;
    });
    const text = oldTexts.length > 0 ? file.decode() : "";
    return { known: known.length, holdsTexts: oldTexts.every((one) => text.includes(one)), wasShown: !seen.isEmpty };
  }
  const [first, second] = [weigh(usual), weigh(other)];
  if (first.known !== second.known) return first.known > second.known ? usual : other;
  if (first.known === 0) return second.wasShown && second.holdsTexts && !first.holdsTexts ? other : usual;
  throw new ToolError(
    "invalid-anchor",
    `These anchors were shown both in the cells and in the JSON of ${json.shown}.`,
    {
      hint: 'Add each row\'s first word, or give notebook: "cells" or "json".',
    },
  );
}
