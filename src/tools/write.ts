import { createArgumentReader } from "../base/arguments.ts";
import { plural } from "../base/plural.ts";
import { ToolError, throwIfAborted } from "../base/tool-error.ts";
import type { Snapshot } from "../edit/ledger.ts";
import { Locator } from "../edit/locator.ts";
import { assertNoClipMarker, stripAnchors } from "../edit/new-text.ts";
import { refuseOverwrite } from "../edit/overwrite.ts";
import { assertFits } from "../edit/splice.ts";
import { MAX_FILE_BYTES, statPath } from "../text/disk.ts";
import { encodeText, UTF8 } from "../text/encoding.ts";
import { exists, type FilePath } from "../text/paths.ts";
import { anchoredLine, indexesOf } from "../text/rows.ts";
import { assertWritable, safeWrite } from "../text/safe-write.ts";
import { TextFile } from "../text/text-file.ts";
import { reviewFile } from "./change-review.ts";
import type { ToolResult, Warning, WriteValue } from "./values.ts";
import { formatWarnings, joinLines } from "./warnings.ts";
import type { Call, Workspace } from "./workspace.ts";

/** Sessions store the value, and each line's entry is several times its size. */
const MAX_LINES_IN_VALUE = 20_000;

function usesCrlf(file: TextFile): boolean {
  let lead = 0;
  for (let index = 0; index < file.lineCount; index++) lead += { "\r\n": 1, "\n": -1, "": 0 }[file.ending(index)];
  return lead > 0;
}

/** `content` in the encoding, byte order mark and line endings of the file that it replaces. */
function encodeLike(content: string, old: TextFile | undefined): TextFile {
  const encoding = old?.encoding ?? UTF8;
  const marked = encoding.bom > 0 || content.startsWith("\ufeff");
  const body = content.replace(/^\ufeff/, "");
  const text = old && !body.includes("\r\n") && usesCrlf(old) ? body.replaceAll("\n", "\r\n") : body;
  const bytes = encodeText(marked ? `\ufeff${text}` : text, encoding);
  assertFits(bytes.length);
  return new TextFile(bytes, { name: encoding.name, bom: marked ? encoding.bom || 3 : 0 });
}

function checkAgainstOld(
  content: string,
  snapshot: Snapshot,
  path: FilePath,
  workspace: Workspace,
  { issuedAt }: Call,
): Warning[] {
  const { file, record } = snapshot;
  const missed = record.versionMissedAt(issuedAt);
  const context = { snapshot, shown: path.shown, ledger: workspace.ledger, issuedAt };
  if (missed) throw refuseOverwrite(context, missed, !workspace.strict);
  const hint = "Use a replace edit for a part of a long line, or read it whole through charOffset.";
  if (record.hasClippedLines) assertNoClipMarker(content, file, hint);
  const locator = new Locator(snapshot, { issuedAt, trustHashes: false });
  if (stripAnchors(content, (anchor) => locator.knows(anchor)) === content) return [];
  return [
    {
      code: "anchors-in-content",
      message: "The content holds LINE:HASH| prefixes of the old file; they were written as given.",
    },
  ];
}

async function write(
  path: FilePath,
  content: string,
  workspace: Workspace,
  call: Call,
): Promise<ToolResult<WriteValue>> {
  const { ledger, strict } = workspace;
  throwIfAborted(call.signal);
  let stats = exists(path.real) ? statPath(path) : undefined;
  let snapshot: Snapshot | undefined;
  if (stats) assertWritable(path, stats);
  if (stats && stats.size <= MAX_FILE_BYTES) ({ stats, snapshot } = workspace.load(path));

  const next = encodeLike(content, snapshot?.file);
  const unchanged = snapshot?.file.bytes.equals(next.bytes) ?? false;
  const warnings = snapshot && !unchanged ? checkAgainstOld(content, snapshot, path, workspace, call) : [];
  if (!unchanged) safeWrite(path, next.bytes, stats);

  const written = ledger.restart(path.real, next);
  written.record.awaitsRead = strict;
  const lines = indexesOf({ start: 0, end: strict ? 0 : Math.min(next.lineCount, MAX_LINES_IN_VALUE) }).map((index) =>
    anchoredLine(next, index),
  );
  ledger.show(written, lines, "read", call.issuedAt);

  if (!unchanged) warnings.push(...(await reviewFile(path, snapshot?.file, next, workspace, call.signal)).warnings);
  const facts = [
    plural(next.lineCount, "line"),
    ...(next.encoding.name === "utf-8" ? [] : [next.encoding.name]),
    ...(next.ending(0) === "\r\n" && !content.includes("\r\n") ? ["CRLF kept"] : []),
    ...(unchanged ? ["no change"] : []),
  ];
  const text = joinLines(
    `${stats ? "Wrote" : "Created"} ${path.shown} (${facts.join(", ")})`,
    ...formatWarnings(warnings),
  );
  return { text, value: { tool: "write", ok: true, path: path.absolute, lines, warnings } };
}

export async function run(input: unknown, workspace: Workspace, call: Call): Promise<ToolResult<WriteValue>> {
  const args = createArgumentReader(input);
  const [given, content] = [args.required("path"), args.text("content")];
  const path = workspace.resolve(given, "write");
  if (given.endsWith("/"))
    throw new ToolError("path-is-directory", `${path.shown}/ names a folder.`, { hint: "Name a file." });
  return workspace.queue(path.real, () => write(path, content, workspace, call));
}
