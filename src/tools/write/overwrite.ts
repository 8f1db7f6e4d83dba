import { plural } from "../../base/plural.ts";
import { hunksBetween } from "../../change/diff.ts";
import type { Version } from "../../change/version.ts";
import { type Block, note, Refusal } from "../../report/blocks.ts";
import { anchoredLine, edgesOf, NEVER_CLIPPED_CHARS } from "../../text/rows.ts";
import type { Span, TextFile } from "../../text/text-file.ts";
import type { OpenFile } from "../../workspace/files.ts";

const MAX_HUNKS = 20;
const EDGE_ROWS = 10;

const rowsOf = (file: TextFile, span: Span) =>
  edgesOf(span, EDGE_ROWS).map((index) => anchoredLine(file, index, { from: 0, width: NEVER_CLIPPED_CHARS }));

/** Shows the outside changes that an overwrite would lose. Once that is delivered, the same write succeeds. */
export function refuseOverwrite(source: OpenFile, lastSeen: Version | undefined, withAnchors: boolean): Refusal {
  const { file } = source.version;
  const hunks = lastSeen ? hunksBetween(lastSeen.file, file) : [];
  const blocks: Block[] = [{ kind: "rows", source, as: "refusal", rows: [], asked: { overwrite: true } }];
  for (const { old, fresh } of hunks.slice(0, MAX_HUNKS)) {
    const [removed, added] = [rowsOf(lastSeen?.file ?? file, old), rowsOf(file, fresh)];
    const unlabelled = withAnchors ? [] : added.map(({ line, display }) => `>>> ${line}|${display}`);
    blocks.push({
      kind: "list",
      lines: [...removed.map(({ line, display }) => `was ${line}|${display}`), ...unlabelled],
    });
    if (withAnchors)
      blocks.push({
        kind: "rows",
        source,
        as: "refusal",
        rows: added.map((row) => ({ ...row, marked: true, offered: true })),
      });
    const hidden = old.end - old.start + fresh.end - fresh.start - removed.length - added.length;
    if (hidden > 0) blocks.push(note(`(${plural(hidden, "line")} of this change not shown)`));
  }
  if (hunks.length > MAX_HUNKS) blocks.push(note(`(and ${plural(hunks.length - MAX_HUNKS, "more change")})`));
  if (!lastSeen) blocks.push(note("What you saw is no longer kept, so look at the file to find them."));
  const cause = `${source.path.shown} was changed by something else since you saw it:`;
  return new Refusal(
    "file-changed",
    cause,
    blocks,
    "Keep these changes in your content if they matter, then send it again.",
  );
}
