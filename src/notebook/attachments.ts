// A pasted picture is stored in the cell that shows it, and no row stands for it. So it follows the line that names it.
import { unescape as decodeUrl } from "node:querystring";
import { isRecord } from "../base/guards.ts";
import { type CellDraft, refusal } from "./drafts.ts";
import type { Cell, Notebook } from "./notebook.ts";

/** In a Markdown link, a link's definition or an HTML tag. */
const REFERENCE =
  /(?:\]\(|\]: *)(?:<attachment:([^>]+)|attachment:((?:[^\s()]|\([^\s()]*\))+))|=["']attachment:([^"']+)/g;
const CODE = /^ *(```|~~~)[\s\S]*?^ *\1|`[^`\n]+`/gm;
export const USE_JSON = 'Make this change with notebook: "json", where the cell\'s "attachments" can go with it.';

const picturesOf = (cell: Cell | undefined) => (isRecord(cell?.value.attachments) ? cell.value.attachments : {});

/** The names of the pictures that each line shows. */
function namesByLine(source: string[]): string[][] {
  const prose = source.join("").replace(CODE, (code) => code.replace(/[^\n]/g, ""));
  return prose.split("\n").map((line) => [...line.matchAll(REFERENCE)].map(([, a, b, c]) => a ?? b ?? c ?? ""));
}

export const showsPicture = (text: string) => namesByLine([text]).flat().length > 0;

/** Gives, for a cell, each picture that it shows and lacks: its name, and the old cell that holds it. */
export function createPictureFinder({ cells }: Notebook): (draft: CellDraft) => Map<string, number> {
  /** By a name with what is known of its place, the old cells that hold it: one for each different picture. */
  let holders: Map<string, Map<string, number>> | undefined;
  const pictureIn = (cell: number, name: string) => JSON.stringify(picturesOf(cells[cell])[name]);
  const cluesOf = (name: string, source: string[], line: string) =>
    [source.join("").trimEnd(), line.trimEnd(), ""].map((text, rank) => `${rank}${name}\0${text}`);

  function indexHolders(): NonNullable<typeof holders> {
    const index: NonNullable<typeof holders> = new Map();
    for (const [at, cell] of cells.entries()) {
      for (const name of Object.keys(picturesOf(cell))) {
        const picture = pictureIn(at, name);
        const lines = cell.source.filter((line) => line.includes("attachment:"));
        for (const clue of new Set(["", ...lines].flatMap((line) => cluesOf(name, cell.source, line))))
          index.set(clue, (index.get(clue) ?? new Map()).set(picture, at));
      }
    }
    return index;
  }

  /** Editors call every pasted picture image.png, so the name alone is the last clue. */
  function holderOfCopy(name: string, { source, row }: CellDraft, at: number): number | undefined {
    holders ??= indexHolders();
    const found = cluesOf(name, source, source[at] ?? "").flatMap((clue) => holders?.get(clue) ?? [])[0];
    if (found && found.size > 1) throw refusal(row + 1 + at, `shows ${name}, the name of several pictures`, USE_JSON);
    return found?.values().next().value;
  }

  return (draft) => {
    const [lacking, old] = [new Map<string, number>(), cells[draft.was ?? -1]];
    if (draft.kind === "code") return lacking;
    const shownBefore = new Set(namesByLine(old?.source ?? []).flat());
    const has = (cell: number | undefined, name: string) => Object.hasOwn(picturesOf(cells[cell ?? -1]), name);
    for (const [at, names] of namesByLine(draft.source).entries()) {
      for (const written of names) {
        const from = draft.from[at];
        if (from === undefined && shownBefore.has(written)) continue;
        const [found] = [written, decodeUrl(written)].flatMap((name) => {
          const cell = from ?? (has(draft.was, name) ? draft.was : holderOfCopy(name, draft, at));
          return cell !== undefined && has(cell, name) ? [{ name, cell }] : [];
        });
        const row = draft.row + 1 + at;
        // A line that showed nothing where it stood has nothing to lose.
        if (!found && from !== undefined) continue;
        if (!found) throw refusal(row, `shows ${written}, a picture that this notebook does not hold`, USE_JSON);
        const { name, cell } = found;
        const rival = has(draft.was, name) ? draft.was : lacking.get(name);
        if (rival === undefined) lacking.set(name, cell);
        else if (pictureIn(rival, name) !== pictureIn(cell, name))
          throw refusal(row, `shows ${name}, but its cell has another picture of that name`, USE_JSON);
      }
    }
    return lacking;
  };
}
