import { plural } from "../base/plural.ts";
import { ToolError } from "../base/tool-error.ts";
import { anchoredLine, edgesOf, formatRow } from "../text/rows.ts";
import type { TextFile } from "../text/text-file.ts";
import { changesBetween } from "./diff.ts";
import type { RefusalContext } from "./refusal.ts";

const MAX_CHANGES = 20;
const EDGE_ROWS = 10;
const ROW_WINDOW = { from: 0, width: 400 };

/** Shows the outside changes that an overwrite would lose. It counts them as seen, so the same write then succeeds. */
export function refuseOverwrite(context: RefusalContext, lastSeen: TextFile, withAnchors: boolean): ToolError {
  const { snapshot, ledger, issuedAt, shown } = context;
  const { file, record } = snapshot;
  const changes = changesBetween(lastSeen, file);
  const listed = changes.slice(0, MAX_CHANGES).map(({ old, fresh }) => ({
    removed: edgesOf(old, EDGE_ROWS).map((index) => anchoredLine(lastSeen, index, ROW_WINDOW)),
    added: edgesOf(fresh, EDGE_ROWS).map((index) => anchoredLine(file, index, ROW_WINDOW)),
    size: old.end - old.start + fresh.end - fresh.start,
  }));
  const text = listed.flatMap(({ removed, added, size }) => [
    ...removed.map(({ line, display }) => `was ${line}|${display}`),
    ...added.map((row) => `>>> ${withAnchors ? formatRow(row) : `${row.line}|${row.display}`}`),
    ...(size > removed.length + added.length
      ? [`(${plural(size - removed.length - added.length, "line")} of this change not shown)`]
      : []),
  ]);
  if (changes.length > MAX_CHANGES) text.push(`(and ${plural(changes.length - MAX_CHANGES, "more change")})`);

  const updatedAnchors = withAnchors ? listed.flatMap(({ added }) => added) : [];
  ledger.show(snapshot, updatedAnchors, "refusal", issuedAt);
  record.catchUp();
  return new ToolError("file-changed", `${shown} was changed by something else since you saw it:\n${text.join("\n")}`, {
    hint: "Keep these changes in your content if they matter, then send it again.",
    details: withAnchors ? { updatedAnchors } : undefined,
  });
}
