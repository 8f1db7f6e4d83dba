import { plural } from "../../base/plural.ts";
import { ToolError } from "../../base/tool-error.ts";
import { ChangeSet, type Hunk } from "../../change/change-set.ts";
import { formatDiff, hunksWithin } from "../../change/diff.ts";
import { assertFits } from "../../change/splice.ts";
import { ABSENT, UNREAD, type Version, versionOf } from "../../change/version.ts";
import { witnessedChanges } from "../../change/witness.ts";
import { jsonOfSpan } from "../../ledger/events.ts";
import { Locator } from "../../ledger/locator.ts";
import { isMarker } from "../../notebook/notebook.ts";
import { note, type Objection } from "../../report/blocks.ts";
import { MAX_FILE_BYTES, statPath } from "../../text/disk.ts";
import { encodeText } from "../../text/encoding.ts";
import { exists, type FilePath, isNotebook } from "../../text/paths.ts";
import { anchoredLine, indexesOf, lineOf } from "../../text/rows.ts";
import { assertWritable } from "../../text/safe-write.ts";
import { emptyFile, TextFile } from "../../text/text-file.ts";
import { cellsIn } from "../../workspace/cells.ts";
import type { Files, OpenFile } from "../../workspace/files.ts";
import { asCells, inForm } from "../../workspace/notebooks.ts";
import type { Outcome, ToolContext } from "../../workspace/tool.ts";
import { mayKeep } from "../../workspace/versions/keepable.ts";
import type { FieldsOf, InputOf } from "../define.ts";
import { reviewFile } from "../shared/change-review.ts";
import { garblingIn } from "../shared/garbling.ts";
import { assertNoClipMarker, assertNoNul, looksLabelled, objectToLabels, stripLabels } from "../shared/typed-text.ts";
import type { write } from "./declaration.ts";
import { objectToOverwrite } from "./overwrite.ts";

/** Sessions store the value, and each line's entry is several times its size. */
const MAX_LINES_IN_VALUE = 20_000;

function usesCrlf(file: TextFile): boolean {
  let lead = 0;
  for (let index = 0; index < file.lineCount; index++) lead += { "\r\n": 1, "\n": -1, "": 0 }[file.ending(index)];
  return lead > 0;
}

/** `content` in the encoding, byte order mark and line endings of the file that it replaces. */
function encodeLike(content: string, old: TextFile): TextFile {
  const { encoding } = old;
  const marked = encoding.bom > 0 || content.startsWith("\ufeff");
  const body = content.replace(/^\ufeff/, "");
  const text = !body.includes("\r\n") && usesCrlf(old) ? body.replaceAll("\n", "\r\n") : body;
  const bytes = encodeText(marked ? `\ufeff${text}` : text, encoding);
  assertFits(bytes.length);
  return new TextFile(bytes, { ...encoding, bom: marked ? encodeText("\ufeff", encoding).length : 0 });
}

function openTarget(path: FilePath, files: Files): OpenFile {
  const stats = exists(path.real) ? statPath(path) : undefined;
  if (stats) assertWritable(path, stats);
  return stats && stats.size > MAX_FILE_BYTES
    ? { path, stats, version: UNREAD, isBinary: true }
    : files.loadOrAbsent(path);
}

/** Content that starts with a cell's header is a notebook's cells. Saved as it is, it would ruin the file. */
function formOf(path: FilePath, content: string, files: Files): FilePath {
  if (!isNotebook(path.absolute) || !isMarker(content.trimStart())) return path;
  const cells = asCells(path, files);
  if (typeof cells !== "string") return cells;
  throw new ToolError("invalid-argument", `${path.shown} cannot take cells: ${cells}.`, { hint: "Write its JSON." });
}

const hunksOf = (before: Version, after: Version, changes = witnessedChanges(before, after)) =>
  hunksWithin(before.file, after.file, changes.hunks());

/** A notebook may have been shown in its other form, and then the write is judged in that one. */
function objectToLoss(old: OpenFile, after: Version, hunks: Hunk[], context: ToolContext): Objection[] {
  const own = objectToOverwrite(old, hunks, context);
  const path = old.path.cells ? old.path : inForm(old.path, "cells", context.files);
  if (path === old.path || context.seen(path).isEmpty) return own;
  const [cells, next] = [context.files.load(path), cellsIn(after)];
  const ofCells = objectToOverwrite(
    cells,
    hunksOf(cells.version, typeof next === "string" ? ABSENT : next.view),
    context,
  );
  // The JSON has the outputs too, which the cells do not show.
  return ofCells.length > 0 ? ofCells : own;
}

function objectToContent(content: string, { path }: OpenFile, file: TextFile, context: ToolContext): Objection[] {
  const { policy } = context;
  const seen = context.seen(path);
  const hint = "Use a replace edit for a part of a long line, or read it whole through charOffset.";
  if (seen.hasClippedLines) assertNoClipMarker(content, file, hint);
  const numbered = policy.rows === "numbered";
  const isLabelled =
    stripLabels(content, new Locator(file, seen, policy), numbered) !== content ||
    looksLabelled(content, file, numbered);
  return isLabelled ? [objectToLabels()] : [];
}

export async function run(
  input: InputOf<typeof write>,
  context: ToolContext,
): Promise<Outcome<FieldsOf<typeof write>>> {
  const { content } = input;
  if (input.retry && content === "")
    throw new ToolError("invalid-argument", "No refused write of this path is kept to retry.", {
      hint: "Send its content, without retry.",
    });
  const path = formOf(context.files.resolve(input.path), content, context.files);
  if (input.path.endsWith("/"))
    throw new ToolError("path-is-directory", `${path.shown}/ names a folder.`, { hint: "Name a file." });
  const old = openTarget(path, context.files);
  const { stats, version: before } = old;
  const isText = stats !== undefined && !old.isBinary;
  assertNoNul(content, before.file, "invalid-argument");
  const base = isText ? before.file : emptyFile(context.files.encodingOf(path.absolute));
  const after = versionOf(encodeLike(content, base));
  const unchanged = after.id === before.id;
  const isRewritten = isText && !unchanged;
  const changes = isRewritten ? witnessedChanges(before, after) : new ChangeSet(before, after);
  const hunks = isRewritten
    ? hunksOf(before, after, changes)
    : [{ old: { start: 0, end: 0 }, fresh: { start: 0, end: after.lineCount } }];
  const warnings = unchanged
    ? []
    : [
        ...objectToLoss(old, after, hunks, context),
        ...objectToContent(content, old, base, context),
        ...garblingIn(path, base, after.file, hunks),
        ...(await reviewFile(path, isText ? before : UNREAD, after, context)).warnings,
      ];
  const knowledge =
    context.turn.audience === "model" ? { typed: [jsonOfSpan({ start: 0, end: after.lineCount })] } : {};

  const { file } = after;
  // The session stores the diff, and must not be left with the old lines of a secret.
  const diff = async () =>
    isRewritten && (await mayKeep(path.real, before.file.bytes))
      ? formatDiff(path.shown, before.file, file, hunks).diff
      : undefined;
  const end = context.policy.lenient ? Math.min(file.lineCount, MAX_LINES_IN_VALUE) : 0;
  // The model typed every line whole, so none counts as clipped.
  const lines = indexesOf({ start: 0, end }).map((index) => lineOf(anchoredLine(file, index)));
  const facts = [
    plural(file.lineCount, "line"),
    ...(file.encoding.name === "utf-8" ? [] : [file.encoding.name]),
    ...(file.ending(0) === "\r\n" && !content.includes("\r\n") ? ["CRLF kept"] : []),
    ...(unchanged ? ["no change"] : []),
  ];
  return {
    blocks: [note(`${stats ? "Wrote" : "Created"} ${path.shown} (${facts.join(", ")})`), ...warnings],
    changes: unchanged ? [] : [{ path, stats, before, after, changes, by: "write", named: true, knowledge, diff }],
    unprinted: [{ path, version: after, rows: lines, as: "read" }],
    value: () => ({ path: path.absolute, lines }),
  };
}
