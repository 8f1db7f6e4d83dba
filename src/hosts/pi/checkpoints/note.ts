// The line that tells the model which files have changed.
import { join, resolve } from "node:path";
import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { splitStatus } from "../../../base/pi-text.ts";
import { listSome } from "../../../base/quote.ts";
import type { ChangedFile, TreeChanges } from "../../../checkpoint/changes.ts";
import type { Store } from "../../../checkpoint/store.ts";
import { escapeLine } from "../../../text/escape.ts";
import { exists, realPathOf } from "../../../text/paths.ts";
import type { UndoScene } from "./scene.ts";

const MAX_PATH_CHARS = 120;
const NAMES_AFTER_A_COMMAND = 8;
const LABELS = { changed: "changed", added: "new", deleted: "deleted", moved: "moved" };

const shorten = (path: string) => (path.length > MAX_PATH_CHARS ? `…${path.slice(-MAX_PATH_CHARS)}` : path);

export const nameOfChange = ({ path, oldPath }: Pick<ChangedFile, "path" | "oldPath">) =>
  escapeLine(oldPath === undefined ? shorten(path) : `${shorten(oldPath)} → ${shorten(path)}`).toWellFormed();

/** "changed: a, b; new: c", with about `most` names. */
export function summarise(files: ChangedFile[], most: number): string {
  const groups = Map.groupBy(files, ({ kind }) => kind as string);
  const share = files.length <= most ? most : Math.ceil(most / groups.size);
  return Object.entries(LABELS)
    .flatMap(([kind, label]) => {
      const names = groups.get(kind)?.map(nameOfChange);
      return names ? `${label}: ${listSome(names, share)}` : [];
    })
    .join("; ");
}

/** The model is told of these moves, and takes its anchors along. */
export async function followMoves({ state, context, keeper }: UndoScene, files: ChangedFile[]): Promise<void> {
  const root = realPathOf(keeper.store.root);
  const moves = files.flatMap(({ path, oldPath }) =>
    oldPath === undefined ? [] : { from: resolve(root, oldPath), to: resolve(root, path) },
  );
  if (moves.length > 0) (await state.openWorkspace(context)).followOutsideMoves(moves);
}

export function withChanges(
  { content, structuredContent, isError }: ToolResultEvent,
  store: Store,
  { files, uncovered }: TreeChanges,
): ToolResultEventResult | undefined {
  // What git ignores changes with every build, and is no news.
  const others = uncovered
    .filter(({ why }) => why !== "ignored" && why !== "repository")
    .map(({ path }): ChangedFile => ({ path, kind: exists(join(store.root, path)) ? "changed" : "deleted" }));
  const [first, ...rest] = content;
  if (files.length + others.length === 0 || first?.type !== "text") return undefined;
  const note = `[Files ${summarise([...files, ...others], NAMES_AFTER_A_COMMAND)}]`;
  // Other programs look for a failed command's status at the end.
  const { output, status } = isError ? splitStatus(first.text) : { output: first.text, status: "" };
  const text = [output.trimEnd(), note, status].filter(Boolean).join("\n\n");
  // Pi drops `structuredContent` when the content is replaced without it.
  return { content: [{ ...first, text }, ...rest], structuredContent };
}
