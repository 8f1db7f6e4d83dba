// A notebook has two forms, each with its own versions and its own record in the ledger: its JSON, and its cells.
import { lazy } from "../base/lazy.ts";
import { assertFits } from "../change/splice.ts";
import { versionOf } from "../change/version.ts";
import { witnessedChanges } from "../change/witness.ts";
import type { Turn } from "../ledger/events.ts";
import { encodeText } from "../text/encoding.ts";
import { type FilePath, isNotebook } from "../text/paths.ts";
import { overtakenError } from "../text/safe-write.ts";
import { TextFile } from "../text/text-file.ts";
import { asJson, cellsIn } from "./cells.ts";
import type { Files } from "./files.ts";
import type { FileChange } from "./tool.ts";

export type NotebookForm = "cells" | "json";

const loadSaver = lazy(() => import("../notebook/save.ts"));

/** Scripts and the command line were written against the JSON. */
export const usualForm = ({ audience }: Turn): NotebookForm => (audience === "model" ? "cells" : "json");

/** The path that stands for a notebook's cells, or why it has none. */
export function asCells(path: FilePath, files: Files): FilePath | string {
  const open = files.loadOrAbsent(asJson(path));
  const cells = open.isBinary ? "it is binary" : cellsIn(open.version);
  return typeof cells === "string" ? cells : { ...path, cells: { ending: cells.notebook.ending } };
}

/** A notebook in that form, if it has it. Any other file as it is. */
export function inForm(path: FilePath, form: NotebookForm, files: Files): FilePath {
  const cells = form === "cells" && isNotebook(path.absolute) ? asCells(path, files) : path;
  return typeof cells === "string" ? path : cells;
}

/** A change to a notebook's cells, with the change to its JSON that saves it. Any other stays as it is. */
export async function withStoredForm(change: FileChange, files: Files): Promise<FileChange> {
  if (!change.path.cells || change.stored) return change;
  const { version: before } = files.loadOrAbsent(asJson(change.path));
  const cells = cellsIn(before);
  if (typeof cells === "string" || cells.view.id !== change.before.id) throw overtakenError(change.path);
  const back = change.changes.invert();
  const originOf = (row: number) => back.keptWithin({ start: row, end: row + 1 })[0]?.to;
  const json = (await loadSaver()).saveView(cells.notebook, change.after.file.decode(), originOf);
  const { bytes, encoding } = before.file;
  const saved = Buffer.concat([bytes.subarray(0, encoding.bom), encodeText(json, encoding)]);
  assertFits(saved.length);
  const after = versionOf(new TextFile(saved, encoding));
  return { ...change, stored: { before, after, changes: witnessedChanges(before, after) } };
}

/** What a saved change did to a notebook's cells, whichever form it was made in. */
export function changeOfCells(change: FileChange): Pick<FileChange, "before" | "after" | "changes"> | undefined {
  if (change.path.cells) return change;
  const [before, after] = [cellsIn(change.before), cellsIn(change.after)];
  if (typeof before === "string" || typeof after === "string") return undefined;
  return { before: before.view, after: after.view, changes: witnessedChanges(before.view, after.view) };
}
